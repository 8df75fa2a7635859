package workspace

import (
	"context"
	"strings"
)

// Draft is the one commit that is next to be pushed to the branch. Each amendment
// replaces it, so no failed try, and no secret that was taken out again, reaches the host.
type Draft struct {
	Commit    string   // the work so far; where the branch is, until it is amended
	Message   string   // that the branch's last commit, or the one set aside, had when it was taken up
	Conflicts []string // files in which the branch conflicts with the base, until their merge is pushed

	w       *Workspace
	parents []string
}

// Draft begins one on the branch, or else on the base.
func (w *Workspace) Draft(ctx context.Context, onBranch bool) (d *Draft, err error) {
	d = &Draft{w: w, Commit: w.Base}
	if onBranch {
		d.Commit, d.Message = w.Head, w.message(ctx, w.Head)
		_, d.Conflicts, err = w.Merge(ctx, w.Head)
	}
	d.parents = []string{d.Commit}
	return d, err
}

// Amend adds some changes.
func (d *Draft) Amend(ctx context.Context, message string, changes []Change) error {
	tree, err := d.w.Apply(ctx, d.Commit, changes)
	if err != nil {
		return err
	}
	d.Commit, err = d.w.Commit(ctx, tree, message, d.parents...)
	return err
}

// MergeBase merges a base that conflicts into the draft, with git's markers, unless that has been done.
func (d *Draft) MergeBase(ctx context.Context, message string) error {
	if len(d.Conflicts) == 0 || len(d.parents) > 1 {
		return nil
	}
	tree, _, err := d.w.Merge(ctx, d.Commit)
	if err != nil {
		return err
	}
	d.parents = append(d.parents, d.w.Base)
	d.Commit, err = d.w.Commit(ctx, tree, message, d.parents...)
	return err
}

// Push moves the branch to the draft, unless someone else has moved it since it was fetched.
func (d *Draft) Push(ctx context.Context) error {
	w, ref := d.w, "refs/heads/"+d.w.branch
	if _, err := w.git(ctx, "push", "--quiet", "--force-with-lease="+ref+":"+w.Head, w.remote.URL, d.Commit+":"+ref); err != nil {
		return err
	}
	if len(d.parents) > 1 {
		d.Conflicts = nil
	}
	w.Head, d.parents = d.Commit, []string{d.Commit}
	_, err := w.git(ctx, "update-ref", "-d", d.asideRef())
	return err
}

func (d *Draft) asideRef() string { return "refs/aside/" + d.w.branch }

// SetAside keeps a draft that may not be pushed yet, for a later claim on this machine.
func (d *Draft) SetAside(ctx context.Context) error { return d.w.setRef(ctx, d.asideRef(), d.Commit) }

// Aside returns the draft that was set aside, if it builds on the branch as that now is. It keeps its own parents, though the base may have moved.
func (d *Draft) Aside(ctx context.Context) (_ *Draft, ok bool) {
	w, commit := d.w, d.w.resolve(ctx, d.asideRef())
	listed, _ := w.git(ctx, "rev-parse", commit+"^@")
	parents := strings.Fields(listed)
	if commit == "" || commit == w.Head || len(parents) == 0 {
		return nil, false
	}
	ok = parents[0] == d.Commit
	if d.Commit == w.Base {
		_, err := w.git(ctx, "merge-base", "--is-ancestor", parents[0], w.Base)
		ok = err == nil
	}
	return &Draft{w: w, Commit: commit, Message: w.message(ctx, commit), Conflicts: d.Conflicts, parents: parents}, ok
}
