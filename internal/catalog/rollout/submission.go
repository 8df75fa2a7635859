package rollout

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/registry"
)

// Format is the version of Submission that this program writes, and the newest that it reads.
const Format = 1

// MaxBytes bounds a registry's files together.
const MaxBytes = 32 << 20

// Submission is a team's registry, as sync sends it.
type Submission struct {
	Format  int            `json:"format"`
	Files   registry.Files `json:"files"`
	Propose bool           `json:"propose,omitempty"` // ask for reviews, and make nothing live
	Force   bool           `json:"force,omitempty"`   // take it although it looks like a mistake

	Commit *Commit `json:"commit,omitempty"`
	Edits  []Edit  `json:"edits,omitempty"` // newest first
	Ref    string  `json:"ref,omitempty"`
	Author string  `json:"author,omitempty"` // of the whole, such as a pull request's
	Reason string  `json:"reason,omitempty"`
	URL    string  `json:"url,omitempty"`
}

// Check refuses a submission that no server would take, whatever its files say.
func (s Submission) Check() error {
	size := 0
	for path, content := range s.Files {
		if size += len(content); redact.Storable(path) != path {
			return fault.Invalid.New("The path %q is not text.", path).In("files")
		}
	}
	switch {
	case s.Format != Format:
		return fault.Invalid.New("format is %d, and this server reads %d. Upgrade whichever Runloft is older.", s.Format, Format).In("format")
	case size > MaxBytes:
		return fault.TooLarge.New("The registry's files come to %d MiB, and the limit is %d.", size>>20, MaxBytes>>20)
	case s.URL != "" && !strings.HasPrefix(s.URL, "https://") && !strings.HasPrefix(s.URL, "http://"):
		return fault.Invalid.New("url must begin with https:// or http://.").In("url")
	}
	return nil
}

// place says where a submission comes from, for the record.
func (s Submission) place() string {
	at := s.Ref
	if s.Commit != nil {
		at = strings.TrimSpace(fmt.Sprintf("%s %.12s", s.Ref, s.Commit.SHA))
	}
	if len(s.Edits) > 0 && s.Edits[0].SHA == "" {
		at += ", with changes that are not committed"
	}
	return strings.TrimSuffix("the registry at "+redact.Text(at), " at ")
}

// Result is what became of a change.
type Result string

// The results. The last four are the states of the change's review.
const (
	Live      Result = "live"
	Retired   Result = "retired"
	Retires   Result = "retires" // once the proposal is merged
	Pending   Result = "pending"
	Approved  Result = "approved" // and waits for its merge
	Rejected  Result = "rejected"
	Withdrawn Result = "withdrawn"
)

// Change is an entry that a submission has otherwise than what was live.
type Change struct {
	Kind     registry.Kind `json:"kind"`
	Name     string        `json:"name"`
	Hash     string        `json:"hash,omitempty"`
	Result   Result        `json:"result"`
	ReviewID int64         `json:"review_id,omitempty"`
}

// Outcome is what a submission did.
type Outcome struct {
	Stale   bool     `json:"stale"` // it was from an older commit, and changed nothing
	Changes []Change `json:"changes"`
}

func (o *Outcome) add(n entry, result Result, reviewID int64) {
	o.Changes = append(o.Changes, Change{Kind: n.Kind, Name: n.Name, Hash: n.Hash, Result: result, ReviewID: reviewID})
}

func resultOfGoingLive(n entry) Result {
	if n.Hash == "" || n.Retires {
		return Retired
	}
	return Live
}

// Summary says in a line what happened.
func (o Outcome) Summary() string {
	const named = 5
	if o.Stale {
		return "It is from an older commit than the last that was sent, so nothing has changed."
	}
	var parts []string
	for _, change := range o.Changes[:min(len(o.Changes), named)] {
		parts = append(parts, fmt.Sprintf("%s: %s", registry.Key{Kind: change.Kind, Name: change.Name}, change.Result))
	}
	if more := len(o.Changes) - named; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return cmp.Or(strings.Join(parts, "; "), "Nothing has changed") + "."
}
