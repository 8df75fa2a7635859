package sandboxtest

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

func (m *machine) serveWrite(w http.ResponseWriter, r *http.Request) error {
	if err := wantType(r, "application/gzip"); err != nil {
		return err
	}
	into := r.Header.Get("X-Cwd")
	if !filepath.IsAbs(into) {
		return errors.New("x-cwd is not an absolute path")
	}
	unzipped, err := gzip.NewReader(r.Body)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); ; {
		entry, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return reply(w, object{})
		case err != nil:
			return err
		case entry.Typeflag != tar.TypeReg || !filepath.IsLocal(entry.Name):
			return fmt.Errorf("%q is not a regular file below x-cwd", entry.Name)
		}
		if err := m.extract(filepath.Join(into, entry.Name), entry.FileInfo().Mode().Perm(), archive); err != nil {
			return err
		}
	}
}

func (m *machine) extract(path string, mode fs.FileMode, content io.Reader) error {
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return m.at(path, func(root *os.Root, name string) error {
		if err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, data, mode)); err != nil {
			return refusal{http.StatusBadRequest, "bad_request", err.Error()}
		}
		return nil
	})
}

func (m *machine) serveRead(w http.ResponseWriter, r *http.Request) error {
	var order struct{ Path, Cwd string }
	if err := decode(r, &order); err != nil {
		return err
	}
	if !filepath.IsAbs(order.Path) {
		order.Path = filepath.Join(cmp.Or(order.Cwd, m.cwd()), order.Path)
	}
	return m.at(order.Path, func(root *os.Root, name string) error {
		info, err := root.Stat(name)
		if err != nil {
			return errNotFound
		}
		if !info.Mode().IsRegular() {
			return errors.New("the SDK does not say what reading anything but a regular file does")
		}
		data, err := root.ReadFile(name)
		if err != nil {
			return errNotFound
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(data) // fails only if the client has gone
		return nil
	})
}

// at keeps the use of an absolute path within the machine's folder, since the rest of this disk is real.
func (m *machine) at(path string, use func(root *os.Root, name string) error) error {
	name, inside := strings.CutPrefix(filepath.Clean(path), m.dir+"/")
	if !inside {
		return fmt.Errorf("%s is outside the sandbox's folder", path)
	}
	root, err := os.OpenRoot(m.dir)
	if err != nil {
		return errStopped
	}
	defer root.Close()
	return use(root, name)
}
