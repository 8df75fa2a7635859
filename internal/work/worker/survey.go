package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/convert"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/internal/work/kernel"
	"github.com/runloft/runloft/internal/work/lane"
	"github.com/runloft/runloft/internal/work/phase"
	"github.com/runloft/runloft/internal/work/ticket"
	"github.com/runloft/runloft/queries"
)

// Sighting is where an issue stands, as a worker sees it without a claim.
type Sighting struct {
	Repo  string      `json:"repo"`
	Issue string      `json:"issue"`
	Title string      `json:"title"`
	URL   string      `json:"issue_url"`
	PRURL string      `json:"pr_url,omitempty"`
	Phase phase.Phase `json:"phase"`
	Why   string      `json:"why"`
	Due   bool        `json:"due"`            // a worker has something to do
	Held  string      `json:"held,omitempty"` // why it may not do so now

	Lane    lane.Lane `json:"lane,omitempty"`
	LaneWhy string    `json:"lane_why,omitempty"`

	missing, hasPull, retried bool
}

// Labels by which an issue is found. The first ask something of a worker; the others are of issues that wait.
var (
	calling = []repository.Label{repository.InProgress, repository.SpecApproved, repository.PlanApproved, repository.Ready, repository.Auto}
	waiting = []repository.Label{repository.Done, repository.ADRReview, repository.SpecReview, repository.PlanReview, repository.DiffReview}
)

// candidate is an issue to look at.
type candidate struct {
	id     string
	seen   string // its text and labels, if it is one of those that each poll lists
	urgent bool   // a person has acted on it in Runloft
}

// candidates returns the issues that have some labels, those that may be due for triage, and those that are on the Work page, the oldest first.
func (w *Worker) candidates(ctx context.Context, k *kernel.Kernel, labels []repository.Label) ([]candidate, error) {
	followed, err := w.DB.WorkListFollowed(ctx, queries.WorkListFollowedParams{Repo: k.Repo.Name, Settled: phase.Settled, Gates: gate.Kinds})
	if err != nil {
		return nil, fmt.Errorf("list the issues of %s: %w", k.Repo.Name, err)
	}
	found := map[string]candidate{}
	for _, row := range followed {
		found[row.Issue] = candidate{id: row.Issue, urgent: row.Urgent}
	}
	note := func(issue ticket.Ticket, eachPoll bool) {
		c := found[issue.ID]
		c.id = issue.ID
		if eachPoll {
			c.seen = fmt.Sprint(issue.Pin(), slices.Sorted(slices.Values(issue.Labels)))
		}
		found[issue.ID] = c
	}
	has := func(issue ticket.Ticket, labels ...repository.Label) bool {
		return issue.Spellings(convert.Each(labels, k.Repo.NameOf)...) != nil
	}
	listed := labels
	if slices.ContainsFunc(followed, func(row queries.WorkListFollowedRow) bool { return row.Phase == string(phase.HITL) }) {
		listed = append(slices.Clone(labels), repository.HITL) // only so that a change to one that is followed shows
	}
	labelled, err := k.Tickets.Issues(ctx, convert.Each(listed, k.Repo.NameOf)...)
	if err != nil {
		return nil, err
	}
	for _, issue := range labelled {
		if _, isFollowed := found[issue.ID]; isFollowed || has(issue, labels...) {
			note(issue, has(issue, calling...) || isFollowed && has(issue, repository.HITL))
		}
	}
	if k.TriageSince != nil {
		issues, err := k.Tickets.Opened(ctx, *k.TriageSince)
		if err != nil {
			return nil, err
		}
		for _, issue := range issues {
			note(issue, true)
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b candidate) int { return cmp.Or(len(a.id)-len(b.id), strings.Compare(a.id, b.id)) }), nil
}

// sight only reads.
func sight(ctx context.Context, k *kernel.Kernel, id string) (Sighting, error) {
	facts, err := k.Observe(ctx, id)
	if errors.Is(err, ticket.ErrNotFound) && facts.Issue.ID == "" {
		return Sighting{Repo: k.Repo.Name, Issue: id, Phase: phase.Closed, Why: "The host has no such issue.", missing: true}, nil
	}
	if err != nil {
		return Sighting{}, fmt.Errorf("%s: %w", gate.Subject(k.Repo.Name, id), err)
	}
	standing := facts.Derive()
	o := facts.Describe(standing)
	return Sighting{
		Repo: o.Repo, Issue: o.Issue, Title: o.Title, URL: o.IssueURL, PRURL: o.PRURL, Phase: o.Phase, Why: o.Why, Due: standing.Due,
		Lane: o.Lane, LaneWhy: o.LaneWhy, hasPull: facts.Pull.Open, retried: facts.RetriedBy != "",
	}, nil
}

// show puts a sighting on the Work page, and takes what nobody need decide any more out of the inbox.
func (w *Worker) show(ctx context.Context, s Sighting) error {
	if s.missing {
		if err := w.DB.WorkForget(ctx, s.Repo, s.Issue); err != nil {
			return err
		}
	} else if err := w.DB.WorkShow(ctx, queries.WorkShowParams{
		Repo: s.Repo, Issue: s.Issue, Title: s.Title, URL: s.URL, PRURL: s.PRURL, Phase: string(s.Phase), Why: strings.TrimSpace(s.Why + " " + s.Held),
		Lane: string(s.Lane), LaneWhy: s.LaneWhy, KeepWhy: s.Phase == phase.NeedsInfo, DropRetry: s.retried && !s.Due, Now: w.Now(),
	}); err != nil {
		return fmt.Errorf("update the Work page: %w", err)
	}
	if slices.Contains(phase.Settled, string(s.Phase)) {
		return w.Gates.Drop(ctx, gate.Subject(s.Repo, s.Issue), s.Why)
	}
	return nil
}

// holder returns who has claimed an issue. Its Worker is empty if nobody has.
func (w *Worker) holder(ctx context.Context, s Sighting) (queries.ClaimGetHolderRow, error) {
	holder, err := w.DB.ClaimGetHolder(ctx, s.Repo, s.Issue)
	if db.IsNoRows(err) {
		return holder, nil
	}
	return holder, err
}
