// Package workspace keeps the commits of an issue in a bare repository of the worker's own, and lends clones to boxes.
//
// Only bundles pass between the two. So no hook, configuration or attribute of a
// clone is ever read outside its box, and no box sees the host's credential.
package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
)

// Remote is a repository on its host.
type Remote struct {
	URL           string
	Authorization string // the value of that header
}

// Workspace is one claim's view of a repository. Others may share its folder.
type Workspace struct {
	Base string // the commit that the base branch had when it was fetched
	Head string // the commit that the branch has on the host; empty if there is none

	dir          string
	remote       Remote
	base, branch string
	refs         string // the prefix of those that are this claim's alone, so that no other's crash leaves them locked
}

// Open fetches a base branch into the bare repository in dir, and an issue's branch if the host has it.
func Open(ctx context.Context, dir string, remote Remote, base, branch string) (*Workspace, error) {
	w := &Workspace{dir: dir, remote: remote, base: base, branch: branch, refs: claimRefs + uuid.Must(uuid.NewV7()).String() + "/"}
	if err := w.create(ctx); err != nil {
		return nil, fmt.Errorf("make the workspace: %w", err)
	}
	w.sweep(ctx)
	// A pattern, unlike a name, may match nothing.
	if _, err := w.git(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", remote.URL,
		"refs/heads/"+base+":"+w.refs+"base", "refs/heads/"+branch+"*:"+w.refs+"head*"); err != nil {
		return nil, err
	}
	w.Base, w.Head = w.resolve(ctx, w.refs+"base"), w.resolve(ctx, w.refs+"head")
	_ = w.setRef(ctx, "refs/heads/base", w.Base) // only so that the next fetch is short
	return w, nil
}

func (w *Workspace) create(ctx context.Context) error {
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(w.dir, "runloft.lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	_, err := w.git(ctx, "init", "--quiet", "--bare", "--template=")
	return errors.Join(err, lock.Unlock())
}

const (
	claimRefs = "refs/claims/"
	claimLife = 31 * 24 * time.Hour // longer than any skill may run
)

// sweep deletes what workers that were killed have left. The next claim tries again if that fails.
func (w *Workspace) sweep(ctx context.Context) {
	refs, _ := w.git(ctx, "for-each-ref", "--format=%(refname)", claimRefs)
	for ref := range strings.FieldsSeq(refs) {
		if claim, err := uuid.Parse(path.Base(path.Dir(ref))); err == nil && time.Since(time.Unix(claim.Time().UnixTime())) > claimLife {
			_, _ = w.git(ctx, "update-ref", "-d", ref)
		}
	}
	entries, _ := os.ReadDir(w.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), scratchPrefix) && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(w.dir, entry.Name()))
		}
	}
}

// scratchPrefix begins the name of what is needed for one step only.
const scratchPrefix = "scratch-"

// CheckPush returns an error unless the host would take a push. It sends none.
func (w *Workspace) CheckPush(ctx context.Context) error {
	_, err := w.git(ctx, "push", "--quiet", "--dry-run", "--force", w.remote.URL, w.Base+":refs/heads/"+w.branch)
	return err
}

// Close forgets the commits that were neither pushed nor set aside.
func (w *Workspace) Close(ctx context.Context) error {
	deletions, err := w.git(ctx, "for-each-ref", "--format=delete %(refname)%0a", w.refs)
	if err == nil && deletions != "" {
		_, err = w.run(ctx, call{stdin: strings.ReplaceAll(deletions, "\n\n", "\n")}, "update-ref", "--stdin")
	}
	return err
}

// resolve returns the object that a name stands for, or "" if there is none.
func (w *Workspace) resolve(ctx context.Context, name string) string {
	id, _ := w.git(ctx, "rev-parse", "--quiet", "--verify", name)
	return id
}

func (w *Workspace) setRef(ctx context.Context, ref, commit string) error {
	_, err := w.git(ctx, "update-ref", ref, commit)
	return err
}

// inherited is what git may need of the worker's environment to reach a host.
var inherited = []string{"PATH", "HTTPS_PROXY", "https_proxy", "http_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"}

// identity signs every commit.
var identity = []string{"GIT_AUTHOR_NAME=Runloft", "GIT_AUTHOR_EMAIL=runloft@localhost", "GIT_COMMITTER_NAME=Runloft", "GIT_COMMITTER_EMAIL=runloft@localhost"}

type call struct {
	stdin, index string
	whole        bool // the output keeps its last newline
}

func (w *Workspace) git(ctx context.Context, args ...string) (string, error) {
	return w.run(ctx, call{}, args...)
}

// run returns what git prints, less the last newline, even if it fails. It reads no configuration of the machine's.
func (w *Workspace) run(ctx context.Context, c call, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Stdin, command.Stderr, command.WaitDelay = strings.NewReader(c.stdin), &stderr, time.Second
	command.Env = append([]string{
		"GIT_DIR=" + w.dir, "GIT_INDEX_FILE=" + cmp.Or(c.index, filepath.Join(w.dir, "index")), "LC_ALL=C",
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "GIT_CONFIG_COUNT=3",
		"GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: " + w.remote.Authorization,
		"GIT_CONFIG_KEY_1=http.followRedirects", "GIT_CONFIG_VALUE_1=false", // the header would go along
		"GIT_CONFIG_KEY_2=gc.autoDetach", "GIT_CONFIG_VALUE_2=false",
	}, identity...)
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	output, err := command.Output()
	if err != nil {
		err = cmp.Or(context.Cause(ctx), fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes())))
	}
	if !c.whole {
		output = bytes.TrimSuffix(output, []byte("\n"))
	}
	return string(output), err
}

// CheckGit returns an error unless this machine's git can merge without a checkout.
func CheckGit(ctx context.Context) error {
	version, err := exec.CommandContext(ctx, "git", "version").Output()
	var major, minor int
	if _, _ = fmt.Sscanf(string(version), "git version %d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < 38 {
		return errors.New("git is missing or too old: install git 2.38 or newer")
	}
	return nil
}
