package sandbox

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

func (b *vercelBox) Write(ctx context.Context, name string, content io.Reader) error {
	if err := cmp.Or(b.usable(ctx), checkPaths(name)); err != nil {
		return err
	}
	if err := b.upload(ctx, b.path("work", name), content); err != nil {
		return fmt.Errorf("write %s in the sandbox: %w", name, err)
	}
	return nil
}

// upload makes a file at an absolute path. The content is held in memory, since an archive gives its size first.
func (b *vercelBox) upload(ctx context.Context, name string, content io.Reader) error {
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	if err := archive.WriteHeader(&tar.Header{Name: name[1:], Size: int64(len(data)), Mode: 0o644, ModTime: time.Now()}); err != nil {
		return err
	}
	_, err = archive.Write(data)
	if err := cmp.Or(err, archive.Close(), zipped.Close()); err != nil {
		return err
	}
	return b.api.call(ctx, vercelRequest{
		method: http.MethodPost, path: b.session + "/fs/write", body: packed.Bytes(),
		header: http.Header{"Content-Type": {"application/gzip"}, "X-Cwd": {"/"}},
	}, nil)
}

func (b *vercelBox) Read(ctx context.Context, name string) (content io.ReadCloser, err error) {
	if err := cmp.Or(b.usable(ctx), checkPaths(name)); err != nil {
		return nil, err
	}
	// Vercel does not say what it makes of a folder, or of a FIFO.
	if _, err = b.script(ctx, `test -f "$1"`, b.path("work", name)); err == nil {
		request := post(b.session+"/fs/read", map[string]string{"path": b.path("work", name)})
		if content, err = b.api.open(ctx, request.expecting("application/octet-stream")); hasStatus(err, http.StatusNotFound) {
			err = fs.ErrNotExist
		}
	} else if _, irregular := errors.AsType[scriptFailure](err); irregular {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, fmt.Errorf("read %s in the sandbox: %w", name, err)
	}
	return content, nil
}

// listScript takes no offence at exit code 1, which find gives for a folder that is not there.
const listScript = `cd "$1" && shift && { find "$@" -mindepth 1 -type f -printf '%s %p\0' || test $? = 1; }`

func (b *vercelBox) List(ctx context.Context, folders ...string) ([]File, error) {
	if err := cmp.Or(b.usable(ctx), checkPaths(folders...)); err != nil || len(folders) == 0 {
		return nil, err
	}
	args := []string{b.path("work")}
	for _, folder := range folders {
		args = append(args, "./"+folder) // or a name could be taken for an option
	}
	listing, err := b.script(ctx, listScript, args...)
	if err != nil {
		return nil, fmt.Errorf("list %s in the sandbox: %w", strings.Join(folders, ", "), err)
	}
	var found []File
	for entry := range strings.SplitSeq(listing, "\x00") {
		digits, name, _ := strings.Cut(entry, " ")
		if size, err := strconv.ParseInt(digits, 10, 64); err == nil {
			found = append(found, File{Path: path.Clean(name), Size: size})
		}
	}
	return byPath(found), nil
}
