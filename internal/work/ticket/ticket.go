// Package ticket is what a team asks for, in one envelope, wherever it is kept.
package ticket

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// ErrNotFound is something that a source lacks. A source that cannot be seen
// at all is another error, so that it is not taken for an empty one.
var ErrNotFound = errors.New("not found")

// ErrNotWritten is a write that a source took without complaint, and then does not show.
var ErrNotWritten = errors.New("the write was not carried out")

// Source is where a repository's tickets are kept. Lists have the oldest first, and labels match in any letter case.
type Source interface {
	// Account returns the name under which the source shows our writes.
	Account(ctx context.Context) (string, error)
	// Issues returns the open tickets that have any of some labels. Most sources read all open tickets for it, so ask once for all labels.
	Issues(ctx context.Context, labels ...string) ([]Ticket, error)
	// Opened returns the open tickets that were made at or after a time.
	Opened(ctx context.Context, since time.Time) ([]Ticket, error)
	// Issue returns a ticket, open or closed.
	Issue(ctx context.Context, id string) (Ticket, error)
	// Timeline returns who labelled, edited and commented on a ticket.
	Timeline(ctx context.Context, id string) ([]Entry, error)
	// AddLabel and RemoveLabel succeed if there is nothing to do.
	AddLabel(ctx context.Context, id, name string) error
	RemoveLabel(ctx context.Context, id, name string) error
	// Comment takes Markdown. An HTML comment at its end must come back in the timeline.
	Comment(ctx context.Context, id, body string) error
}

// Ticket is an issue, and never a pull request.
type Ticket struct {
	ID        string // fit for the name of a branch or a file
	Title     string
	Body      string
	Author    string // empty if the source does not say
	URL       string
	Open      bool
	Labels    []string
	CreatedAt time.Time
}

// Spellings returns those of the ticket's labels that are one of some names in any letter case, or nil.
func (t Ticket) Spellings(names ...string) (labels []string) {
	for _, label := range t.Labels {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(label, name) }) {
			labels = append(labels, label)
		}
	}
	return labels
}

// EntryKind is what happened in a timeline.
type EntryKind string

// The kinds. A timeline leaves out all others.
const (
	Labelled   EntryKind = "labelled"
	Unlabelled EntryKind = "unlabelled"
	Commented  EntryKind = "commented"
	Edited     EntryKind = "edited" // the title or the body
)

// Entry is an event of a ticket or a pull request.
type Entry struct {
	ID    string // unique among the timeline's entries of its kind
	Kind  EntryKind
	Actor string // empty if the source does not say
	At    time.Time
	Label string // its name
	Body  string

	TitleOnly bool // the edit is known to have left the body alone
}
