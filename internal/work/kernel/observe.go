package kernel

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/board"
	"github.com/runloft/runloft/internal/work/forge"
	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/internal/work/history"
	"github.com/runloft/runloft/internal/work/lane"
	"github.com/runloft/runloft/internal/work/ticket"
	"github.com/runloft/runloft/queries"
)

// Facts is what git, the host and the reviewers say of an issue.
type Facts struct {
	lane.Case
	Admission lane.Admission
	Pull      forge.Pull // its ID is empty if there is none

	gates     []repository.Gate // for documents
	base      string
	now       time.Time
	runIsOpen bool
	mayTriage bool

	head      string // empty if there is no branch, or it has been merged
	commits   []commit
	hasCode   bool // the branch changes more than the issue's documents
	documents []forge.File
	reviews   map[repository.Gate]queries.Review // of the documents and the diff as they are
	requests  []forge.Request                    // of trusted people, that no commit answers
	checks    forge.Checks
	conflict  bool
}

// Observe gathers an issue's facts. It changes nothing, and needs no clone.
func (k *Kernel) Observe(ctx context.Context, id string) (f Facts, err error) {
	if f, err = k.observeTicket(ctx, id); err != nil || f.Start.ID == "" {
		return f, err
	}
	var merged []string
	if f.Pull, merged, err = k.Match(ctx, f.Issue); err != nil || !f.Issue.Open {
		return f, err
	}
	if err := k.observeBranch(ctx, &f, merged); err != nil || !f.Pull.Open {
		return f, err
	}
	return f, k.observePull(ctx, &f)
}

func (k *Kernel) observeTicket(ctx context.Context, id string) (f Facts, err error) {
	f = Facts{Case: lane.Case{Declared: k.Repo}, base: k.Base, now: k.Journals.Now(), reviews: map[repository.Gate]queries.Review{}}
	if f.Issue, err = k.Tickets.Issue(ctx, id); err != nil {
		return f, err
	}
	ends, err := k.DB.WorkGetLooseEnds(ctx, k.Repo.Name, id)
	if err != nil {
		return f, err
	}
	f.RetriedBy, f.runIsOpen = ends.RetriedBy, ends.RunIsOpen
	if f.History, err = history.Load(ctx, k.DB.Queries, k.Repo, f.Issue, k.Tickets, id); err != nil {
		return f, err
	}
	if f.Routing, err = board.RoutingOf(ctx, k.DB.Queries, k.Repo.Name, id); err == nil && f.Routing.Result == lane.Offered {
		f.Offer, err = k.Gates.Standing(ctx, repository.Downgrade, f.Subject(), f.Routing.Hash())
	}
	f.Admission = f.Admit()
	f.gates = f.Admission.Gates(k.Repo)
	f.mayTriage = k.TriageSince != nil && (f.Routing.Result != "" || !f.Issue.CreatedAt.Before(*k.TriageSince)) || f.RetriedBy != ""
	return f, err
}

// Retry makes the facts those of an issue that somebody has asked to have tried again.
func (f *Facts) Retry(by string) {
	f.RetriedBy, f.mayTriage = by, true
	f.Admission = f.Admit()
}

// Subject returns what the inbox calls the issue.
func (f Facts) Subject() string { return gate.Subject(f.Declared.Name, f.Issue.ID) }

// Match finds an issue's pull request: an open one, above all one that has strayed to another base, or else the newest.
// It passes over one that merged only documents. It also returns the commits that have been merged.
func (k *Kernel) Match(ctx context.Context, issue ticket.Ticket) (found forge.Pull, merged []string, err error) {
	pulls, err := k.Host.Pulls(ctx, Branch(issue.ID), issue.CreatedAt)
	for _, pull := range slices.DeleteFunc(pulls, func(p forge.Pull) bool { return !IsOurs(p) }) {
		if pull.Merged && pull.Base == k.Base {
			merged = append(merged, pull.Commit)
			paths, err := k.Host.PullPaths(ctx, pull.ID)
			if err != nil {
				return found, nil, err
			}
			if !holdsCode(paths, issue.ID) {
				continue
			}
		}
		if found.ID == "" || pull.Open && (!found.Open || pull.Base != k.Base) {
			found = pull
		}
	}
	return found, merged, err
}

func holdsCode(paths []string, issue string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return !isDocument(path, issue, documents...) })
}

func (k *Kernel) observeBranch(ctx context.Context, f *Facts, merged []string) error {
	head, err := k.Host.Head(ctx, Branch(f.Issue.ID))
	if err == nil && !slices.Contains(merged, head) {
		var changed forge.Comparison
		changed, err = k.Host.Compare(ctx, k.Base, head)
		f.head, f.hasCode = head, holdsCode(changed.Paths, f.Issue.ID)
		for _, message := range changed.Messages {
			f.commits = append(f.commits, readCommit(message))
		}
	}
	if err != nil && !errors.Is(err, forge.ErrNotFound) {
		return err
	}
	if f.documents, err = k.Host.Files(ctx, cmp.Or(f.head, k.Base), f.folders()...); err != nil {
		return err
	}
	if f.hasCode && f.HITL.Late && !k.Repo.HasGate(repository.Plan) { // it is too late to ask for a plan
		f.gates = slices.DeleteFunc(f.gates, func(g repository.Gate) bool { return g == repository.Plan })
	}
	gates := f.gates
	if f.hasCode && (f.Admission.Lane == lane.Human || f.Admission.Downgraded) {
		gates = append(slices.Clone(gates), repository.Diff)
	}
	for _, g := range gates {
		if f.reviews[g], err = k.Gates.Standing(ctx, g, f.Subject(), f.hash(g)); err != nil {
			return err
		}
	}
	return nil
}

// folders returns those in which the issue may have documents.
func (f Facts) folders() []string {
	if f.hasGate(repository.ADR) {
		return []string{spec.folder, plan.folder, record.folder}
	}
	return []string{spec.folder, plan.folder}
}

func (f Facts) hasGate(g repository.Gate) bool { return slices.Contains(f.gates, g) }

func (k *Kernel) observePull(ctx context.Context, f *Facts) (err error) {
	if f.Pull, err = k.Host.Pull(ctx, f.Pull.ID); err != nil {
		return err
	}
	f.conflict = f.Pull.MayConflict && !f.Pull.Draft // Gitea calls every draft unmergeable
	if f.checks, err = k.Host.Checks(ctx, f.Pull.Commit); err != nil {
		return err
	}
	f.requests, err = k.Host.Requests(ctx, f.Pull.ID)
	f.requests = slices.DeleteFunc(f.requests, func(r forge.Request) bool { return !k.Repo.Trusts(r.Author) || f.answers(requestOf(r)) })
	return err
}

func (f Facts) isCode(path string) bool { return !isDocument(path, f.Issue.ID, documents...) }

// find returns the issue's documents of some kinds.
func (f Facts) find(kinds ...document) []forge.File {
	return slices.DeleteFunc(slices.Clone(f.documents), func(file forge.File) bool { return !isDocument(file.Path, f.Issue.ID, kinds...) })
}

// hash names what an approval at a gate would hold for.
func (f Facts) hash(g repository.Gate) string {
	if g == repository.Diff {
		return hashOf([]forge.File{{Blob: f.head}})
	}
	return hashOf(append(f.find(covered[g]...), forge.File{Blob: string(f.Routing.Pin)})) // a ticket that is routed again is approved again
}

// lacks reports whether the document that a gate is for has not been written.
func (f Facts) lacks(g repository.Gate) bool { return len(f.find(covered[g][len(covered[g])-1])) == 0 }

// approver returns the trusted person whose label approves the content that is at a gate now.
func (f Facts) approver(g repository.Gate) string {
	if a := f.Approved[g.Approval()]; a.Hash == f.hash(g) && slices.Contains(f.States, g.Approval()) {
		return a.By
	}
	return ""
}

func (f Facts) answers(what string) bool {
	return slices.ContainsFunc(f.commits, func(c commit) bool { return slices.Contains(c.answers, what) })
}
