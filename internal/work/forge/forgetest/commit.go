package forgetest

import (
	"fmt"
	"strings"
)

// Files gives the content of each path, or one of the values below.
type Files map[string]string

// What a path can be, other than a plain file.
const (
	Deleted   = "\x00deleted"
	Symlink   = "\x00symlink" // to README.md
	Submodule = "\x00submodule"
)

// Commit pushes a commit to a branch, which it makes from main if it is new, and returns the commit.
func (p *Person) Commit(branch, message string, files Files) string {
	p.site.t.Helper()
	remote, _ := p.Remote()
	return p.commit(remote, branch, message, files)
}

func (p *Person) commit(remote, branch, message string, files Files) string {
	s := p.site
	s.t.Helper()
	_, authorization := p.Remote()
	header, clone, ref := "http.extraHeader=Authorization: "+authorization, s.t.TempDir(), "refs/heads/"+branch
	s.git(clone, "init", "--bare", "--template=")
	s.git(clone, "-c", header, "fetch", remote, "refs/heads/*:refs/heads/*")
	parent, err := runGit(clone, nil, "rev-parse", "--verify", ref)
	if err != nil {
		parent = s.git(clone, "rev-parse", "refs/heads/main")
	}
	s.check(importCommit(clone, ref, strings.TrimSpace(parent), message, files))
	s.git(clone, "-c", header, "push", remote, ref)
	return s.git(clone, "rev-parse", ref)
}

// importCommit makes a commit with no working tree. A first commit has no parent.
func importCommit(bare, ref, parent, message string, files Files) error {
	var stream strings.Builder
	data := func(text string) { fmt.Fprintf(&stream, "data %d\n%s\n", len(text), text) }
	fmt.Fprintf(&stream, "commit %s\ncommitter A Person <person@example.test> now\n", ref)
	data(message + "\n")
	if parent != "" {
		fmt.Fprintf(&stream, "from %s\n", parent)
	}
	for path, content := range files {
		switch content {
		case Deleted:
			fmt.Fprintf(&stream, "D %s\n", path)
		case Submodule:
			fmt.Fprintf(&stream, "M 160000 %s %s\n", strings.Repeat("1", 40), path)
		case Symlink:
			fmt.Fprintf(&stream, "M 120000 inline %s\n", path)
			data("README.md")
		default:
			fmt.Fprintf(&stream, "M 100644 inline %s\n", path)
			data(content)
		}
	}
	_, err := runGit(bare, strings.NewReader(stream.String()), "fast-import", "--quiet", "--date-format=now")
	return err
}
