package forge

import (
	"cmp"
	"context"
	"slices"
)

type review struct {
	ID        id      `json:"id"`
	User      account `json:"user"`
	Body      string  `json:"body"`
	State     string  `json:"state"`
	Dismissed bool    `json:"dismissed"` // Gitea; on GitHub it is a state
}

func (r review) key() string { return r.ID.String() }

type note struct {
	ID           id     `json:"id"`
	Review       id     `json:"pull_request_review_id"`
	Path         string `json:"path"`
	Body         string `json:"body"`
	Line         int    `json:"line"`          // GitHub; null once the line has changed
	OriginalLine int    `json:"original_line"` // GitHub
	Position     int    `json:"position"`      // the line on Gitea, but a place in the diff on GitHub
}

func (n note) key() string { return n.ID.String() }

// Requests returns the standing requests for changes to a pull request, the
// oldest first. To dismiss an author's latest sets all of theirs aside.
func (h *Host) Requests(ctx context.Context, pullID string) ([]Request, error) {
	operation := "read the reviews of pull request #" + pullID
	reviews, err := list[review](ctx, h, h.pullURL(pullID)+"/reviews")
	if err != nil {
		return nil, h.wrap(err, operation)
	}
	reviews = standing(reviews)
	notes, err := h.notes(ctx, pullID, reviews)
	if err != nil {
		return nil, h.wrap(err, operation)
	}
	var requests []Request
	for _, r := range reviews {
		request := Request{ID: r.key(), Author: r.User.Login, Body: r.Body}
		for _, n := range notes {
			if n.Review != r.ID {
				continue
			}
			line := n.Position
			if h.github {
				line = cmp.Or(n.Line, n.OriginalLine)
			}
			request.Notes = append(request.Notes, Note{Path: n.Path, Line: line, Body: n.Body})
		}
		requests = append(requests, request)
	}
	return requests, nil
}

// standing keeps each author's requests since they last approved, unless the
// latest was dismissed. Gitea marks a request as dismissed as soon as its author
// makes another, so there the mark on an earlier one says nothing.
func standing(reviews []review) []review {
	var kept []review
	dismissed := map[account]bool{}
	for _, r := range reviews {
		switch r.State {
		case "APPROVED", "DISMISSED":
			kept = slices.DeleteFunc(kept, func(earlier review) bool { return earlier.User == r.User })
		case "CHANGES_REQUESTED", "REQUEST_CHANGES":
			kept, dismissed[r.User] = append(kept, r), r.Dismissed
		}
	}
	return slices.DeleteFunc(kept, func(r review) bool { return dismissed[r.User] })
}

// notes returns at least the line notes of some reviews, in the order of their writing.
func (h *Host) notes(ctx context.Context, pullID string, reviews []review) ([]note, error) {
	if h.github && len(reviews) > 0 { // a review's own list need not give lines
		return list[note](ctx, h, h.pullURL(pullID)+"/comments")
	}
	var all []note
	for _, r := range reviews {
		var notes []note
		if err := h.get(ctx, h.pullURL(pullID)+"/reviews/"+r.key()+"/comments", &notes); err != nil {
			return nil, err
		}
		all = append(all, notes...)
	}
	slices.SortFunc(all, func(a, b note) int { return cmp.Compare(a.ID, b.ID) })
	return all, nil
}
