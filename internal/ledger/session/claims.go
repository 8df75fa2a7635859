package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/ledger/usage"
	"github.com/runloft/runloft/queries"
)

var claims = map[Claim]queries.Claim{Own: queries.ClaimOwn, Shared: queries.ClaimShared, Borrowed: queries.ClaimBorrowed}

// holder is a run that has a response.
type holder struct {
	run   uuid.UUID
	claim queries.Claim
}

func (h holder) borrows() bool { return h.claim == queries.ClaimBorrowed }

// claimResponses sees to it that each response counts once. It takes from
// targets those that another run has, with their events, and returns the rest
// as usage. It also returns the runs that have had to give a borrowed one back.
func (w *writer) claimResponses(ctx context.Context, targets []*target) (items []usage.Item, lenders []uuid.UUID, err error) {
	for _, t := range targets {
		t.Responses = distinct(t.Responses, func(r Response) string { return r.ID }, func(old, r Response) bool { return r.Output >= old.Output })
	}
	holders, err := w.holders(ctx, targets)
	if err != nil {
		return nil, nil, err
	}

	returned := map[uuid.UUID]bool{}
	for _, t := range targets {
		copied := map[string]bool{}
		for _, r := range t.Responses {
			key, claimant := w.responseKey(t, r.ID), holder{t.run, claims[r.Claim]}
			if claimant.yieldsTo(holders[key]) {
				if copied[r.ID] = true; r.Claim != Borrowed {
					t.origin = cmp.Or(t.origin, holders[key][0].run)
				}
				continue
			}
			if !claimant.borrows() && slices.ContainsFunc(holders[key], holder.borrows) {
				returned[key] = true
			}
			holders[key], items = append(holders[key], claimant), append(items, itemOf(r, t.run, key))
		}
		t.Responses = slices.DeleteFunc(t.Responses, func(r Response) bool { return copied[r.ID] })
		t.Events = slices.DeleteFunc(t.Events, func(e Event) bool { return copied[e.Response] })
		t.disown(func(id string) bool {
			all := holders[w.responseKey(t, id)]
			return len(all) > 0 && !slices.ContainsFunc(all, func(h holder) bool { return h.run == t.run })
		})
	}

	items = slices.DeleteFunc(items, func(u usage.Item) bool { return u.Claim == queries.ClaimBorrowed && returned[u.Response] })
	if lenders, err = w.q.UsageDeleteBorrowed(ctx, slices.Collect(maps.Keys(returned))); err != nil {
		return nil, nil, fmt.Errorf("give back borrowed usage: %w", err)
	}
	return items, lenders, nil
}

func (w *writer) responseKey(t *target, id string) uuid.UUID {
	return responseKey(w.project, t.Agent, id)
}

// holders returns who has each response that targets speak of. A purged one counts as held, so that no fork brings its events back.
func (w *writer) holders(ctx context.Context, targets []*target) (map[uuid.UUID][]holder, error) {
	var keys []uuid.UUID
	for _, t := range targets {
		keys = append(keys, w.responseKey(t, t.RestsOn.Title), w.responseKey(t, t.RestsOn.PRURL), w.responseKey(t, t.RestsOn.Outcome))
		for _, r := range t.Responses {
			keys = append(keys, w.responseKey(t, r.ID))
		}
	}
	stored, err := w.q.UsageListClaims(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("look for copied responses: %w", err)
	}
	purged, err := w.q.PurgeList(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("look for purged responses: %w", err)
	}
	holders := map[uuid.UUID][]holder{}
	for _, row := range stored {
		holders[row.Response] = append(holders[row.Response], holder{row.RunID, row.Claim})
	}
	for _, key := range purged {
		holders[key] = append(holders[key], holder{uuid.Nil, queries.ClaimShared})
	}
	return holders, nil
}

// yieldsTo reports whether h's is only a copy of the response that others hold.
func (h holder) yieldsTo(others []holder) bool {
	if slices.Contains(others, h) {
		return false // it is being sent again
	}
	return slices.ContainsFunc(others, func(other holder) bool {
		switch {
		case h.borrows():
			return true
		case other.borrows() || other.run == h.run:
			return false
		default:
			// Two sessions that are each sure of a response merely use the same id.
			return h.claim == queries.ClaimShared || other.claim == queries.ClaimShared
		}
	})
}

// disown drops what s inferred from responses that are another session's.
func (s *Session) disown(isAnothers func(response string) bool) {
	if isAnothers(s.RestsOn.Title) {
		s.Title = ""
	}
	if isAnothers(s.RestsOn.PRURL) {
		s.PRURL = ""
	}
	if isAnothers(s.RestsOn.Outcome) {
		s.Outcome, s.Basis = "", "It is a fork, and has no test run, commit or pull request of its own to judge by."
	}
}

func itemOf(r Response, run, key uuid.UUID) usage.Item {
	return usage.Item{
		RunID: run, Response: key, OccurredAt: r.At, Model: r.Model, Claim: claims[r.Claim],
		InputTokens: r.Input, OutputTokens: r.Output, CacheReadTokens: r.CacheRead, CacheWriteTokens: r.CacheWrite,
		CacheWrite1hTokens: min(r.CacheWrite1h, r.CacheWrite), CostUSD: r.CostUSD, CostIsStated: r.CostUSD != nil,
		Fast: r.Fast, Summed: r.Summed, Partial: r.Partial,
	}
}

// distinct keeps one item for each id, at the place of the first: the last that is better than the one before.
func distinct[Item any](items []Item, id func(Item) string, better func(old, next Item) bool) []Item {
	kept, positions := items[:0], make(map[string]int, len(items))
	for _, item := range items {
		if i, seen := positions[id(item)]; !seen {
			positions[id(item)], kept = len(kept), append(kept, item)
		} else if better(kept[i], item) {
			kept[i] = item
		}
	}
	return kept
}
