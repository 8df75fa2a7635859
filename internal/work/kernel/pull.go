package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/forge"
	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/internal/work/outcome"
	"github.com/runloft/runloft/queries"
)

// push stops for a person first, if the commit steers CI or holds a secret.
func (a *attempt) push(ctx context.Context) error {
	if a.commit == a.head || a.commit == a.workspace.Base {
		return nil
	}
	if issue, err := a.Host.Issue(ctx, a.Issue.ID); err != nil || !issue.Open {
		return cmp.Or(err, errClosed)
	}
	held, err := a.screen(ctx, a.commit)
	if err != nil {
		return err
	}
	if len(held.Concerns) > 0 {
		review, err := a.ask(ctx, held)
		if err != nil || review.State != queries.ReviewApproved {
			a.at, a.out.Detail = repository.Diff, strings.Join(held.Concerns, "\n")
			return cmp.Or(err, a.workspace.SetAside(ctx, a.commit), errHeld)
		}
	}
	if err := a.claim.write(ctx, func() error { return a.workspace.Push(ctx, a.commit) }); err != nil {
		return err
	}
	if len(a.parents) > 1 {
		a.conflicts = nil
	}
	a.head, a.parents, a.answered, a.requests = a.commit, []string{a.commit}, nil, nil
	return nil
}

func (a *attempt) screen(ctx context.Context, commit string) (gate.Request, error) {
	concerns, err := a.workspace.Screen(ctx, commit, a.Secrets)
	r := gate.Request{Gate: repository.Diff}
	var files []forge.File
	for _, c := range concerns {
		files = append(files, forge.File{Blob: c.Mode + c.Blob + c.Path})
		r.Files, r.Concerns = append(r.Files, gate.File{Path: c.Path, Text: c.Patch}), append(r.Concerns, c.Path+" "+c.Reason+".")
	}
	r.Hash = hashOf(files)
	return r, err
}

// resumeHeld takes up the commit that an earlier run set aside, if a reviewer has approved it. Otherwise the agent begins anew.
func (a *attempt) resumeHeld(ctx context.Context) (bool, error) {
	aside := a.workspace.Aside(ctx, a.head != "")
	if aside == "" {
		return false, a.recall(ctx)
	}
	held, err := a.screen(ctx, aside)
	if err != nil {
		return false, err
	}
	review, err := a.Gates.Standing(ctx, repository.Diff, a.subject(), held.Hash)
	if err != nil || review.State != queries.ReviewApproved {
		a.rejection = review.Rationale
		return false, err
	}
	a.commit = aside
	return true, cmp.Or(a.readDocuments(ctx), a.recall(ctx))
}

// recall finds the agent's summary, for a run in which it has no turn.
func (a *attempt) recall(ctx context.Context) error {
	if a.commit == a.workspace.Base {
		return nil
	}
	message, err := a.workspace.Message(ctx, a.commit)
	a.out.Summary = readCommit(message).body
	return err
}

// present puts the documents before a person, in a draft and in the inbox.
func (a *attempt) present(ctx context.Context, g repository.Gate) (s Standing, err error) {
	if err := a.push(ctx); err != nil {
		return s, err
	}
	if a.at = g; a.head != "" { // or else they have been merged
		if err := a.propose(ctx, true); err != nil {
			return s, err
		}
	}
	r := gate.Request{Gate: g, Hash: a.hash(g)}
	for _, file := range a.find(covered[g]...) {
		text, err := a.workspace.Read(ctx, file.Blob)
		if err != nil {
			return s, err
		}
		r.Files = append(r.Files, gate.File{Path: file.Path, Text: a.Secrets.Text(text)})
	}
	_, err = a.ask(ctx, r)
	return standing(waitsAt[g], false, "The %s waits for approval.", g), err
}

func (a *attempt) ask(ctx context.Context, r gate.Request) (queries.Review, error) {
	r.Subject, r.Title, r.IssueURL = a.subject(), a.out.Title, a.Issue.URL
	r.Reason, r.Ref, r.Commit, r.URL = a.out.Summary, Branch(a.Issue.ID), a.commit, a.Pull.URL
	review, err := a.Gates.Ask(ctx, r)
	if review.State == queries.ReviewPending {
		a.out.ReviewURL = a.journal.ReviewURL(review.ReviewID)
	}
	return review, err
}

// propose sees to it that the branch has one pull request, as a draft or as ready. What a person has written in theirs stays.
func (a *attempt) propose(ctx context.Context, draft bool) (err error) {
	a.out.RunURL = a.journal.URL()
	wanted := outcome.Posting{Outcome: a.out, Repo: a.Repo, Gate: a.at}.Proposal(draft)
	wanted.Body += "\n\n" + pullMarker
	if !a.Pull.Open {
		err := a.claim.write(ctx, func() (err error) {
			a.Pull, err = a.Host.CreatePull(ctx, Branch(a.Issue.ID), a.Base, wanted)
			return err
		})
		if err != nil { // it may be there all the same
			if a.Pull, _, _ = a.match(ctx, a.Issue); !a.Pull.Open {
				return err
			}
		}
	}
	if err := a.readBack(ctx); err != nil {
		return err
	}
	if !strings.Contains(a.Pull.Body, pullMarker) {
		wanted.Title, wanted.Body = a.Pull.Title, a.Pull.Body
	}
	if wanted.Body == a.Pull.Body && draft == a.Pull.Draft {
		return nil
	}
	if err := a.edit(ctx, wanted); err != nil {
		return err
	}
	if err = a.readBack(ctx); err == nil && a.Pull.Draft != draft {
		return errors.New("the host has not changed whether the pull request is a draft")
	}
	return err
}

func (a *attempt) edit(ctx context.Context, wanted forge.Proposal) error {
	return a.claim.write(ctx, func() error { return a.Host.EditPull(ctx, a.Pull, wanted) })
}

// readBack returns an error unless the host has the pull request open, on our base, at the verified commit.
func (a *attempt) readBack(ctx context.Context) (err error) {
	for began := time.Now(); err == nil; err = Sleep(ctx, pollEvery) { // a host takes a moment to see a push
		pull, err := a.Host.Pull(ctx, a.Pull.ID)
		if err != nil {
			return err
		}
		switch a.Pull, a.out.PRURL = pull, pull.URL; {
		case !pull.Open || pull.Base != a.Base:
			return errOvertaken
		case pull.Commit == a.commit:
			return nil
		case time.Since(began) > checksGrace:
			return fmt.Errorf("the pull request is at commit %s, and not at %s", pull.Commit, a.commit)
		}
	}
	return err
}
