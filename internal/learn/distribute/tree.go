package distribute

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"
)

const (
	maxFileSize = 4 << 20
	maxLinks    = 16
)

// tree reads a checkout. It keeps its first fault, after which what it gives is not to be acted on.
type tree struct {
	fs.FS
	linked map[string]bool // the files that links lead to
	err    error
}

func newTree(files fs.FS) *tree { return &tree{FS: files, linked: map[string]bool{}} }

func (t *tree) fail(name string, err error) {
	if t.err == nil {
		t.err = fmt.Errorf("%s: %w", name, err)
	}
}

// real returns the path that a name leads to, with no link in it. Teams often link CLAUDE.md to AGENTS.md.
func (t *tree) real(name string) string {
	done, rest := ".", name
	for links := 0; rest != ""; {
		var next string
		next, rest, _ = strings.Cut(rest, "/")
		target, err := fs.ReadLink(t.FS, path.Join(done, next))
		if err != nil { // it is no link, or is not there yet
			done = path.Join(done, next)
			continue
		}
		led := path.Join(done, target, rest)
		if links++; links > maxLinks || path.IsAbs(target) || !fs.ValidPath(led) || strings.HasPrefix(led+"/", ".git/") {
			t.fail(name, errors.New("it is behind a link that is absolute, or leads out of the checkout's files: make that a relative link or a plain file"))
			return name
		}
		done, rest, t.linked[led] = ".", led, t.linked[led] || rest == ""
	}
	return done
}

// text returns a file's text, which is empty if there is no such file.
func (t *tree) text(name string) string {
	name = t.real(name)
	if info, err := fs.Stat(t.FS, name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		t.fail(name, fmt.Errorf("it is not a file of under %d MiB", maxFileSize>>20))
		return ""
	}
	content, err := fs.ReadFile(t.FS, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		t.fail(name, err)
	case !utf8.Valid(content) || strings.Contains(string(content), "\x00"):
		t.fail(name, errors.New("it is not UTF-8, which agents expect: save it as UTF-8"))
	}
	return string(content)
}

// block returns a file of the team's, around its block.
func (t *tree) block(name string) parted {
	p, err := part(t.text(name))
	if err != nil {
		t.fail(name, err)
	}
	return p
}

// theirs returns what the team itself has written in a file.
func (t *tree) theirs(name string) string { return t.block(name).theirs() }
