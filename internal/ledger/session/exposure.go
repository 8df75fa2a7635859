package session

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/runloft/runloft/queries"
)

// Mark stands for a revision of a pattern, in the text that agents are given.
type Mark string

const markLength = 12

// MarkOf returns the mark of a revision's hash.
func MarkOf(hash string) Mark { return Mark(hash[:min(len(hash), markLength)]) }

// Tag is m as it is written.
func (m Mark) Tag() string { return "[runloft:" + string(m) + "]" }

var tag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`runloft:([0-9a-f]{12})\b`) })

// MarksIn returns the marks whose tags a text holds.
func MarksIn(text []byte) (marks []Mark) {
	for _, match := range tag().FindAllSubmatch(text, -1) {
		if mark := Mark(match[1]); !slices.Contains(marks, mark) {
			marks = append(marks, mark)
		}
	}
	return marks
}

// Start is all the patterns that were in place, or held out, as a session began.
type Start struct {
	Session   string     `json:"session_id"`
	Exposures []Exposure `json:"exposures,omitempty"`
}

// Exposure is how a session came by a revision of a pattern.
type Exposure struct {
	Mark    Mark    `json:"mark"`
	Channel Channel `json:"channel"`
}

// Channel is where a pattern was seen.
type Channel string

// The channels.
const (
	InFile       Channel = "file"     // that the agent loads from its checkout
	InBriefing   Channel = "briefing" // by the hook, or over MCP
	InTranscript Channel = "transcript"
	HeldOut      Channel = "held_out" // the session was drawn not to get it
)

// RecordStarts stores what was in place at the start of runs or sessions, by their ids or keys. Only the first word on each counts.
func RecordStarts(ctx context.Context, q *queries.Queries, starts map[uuid.UUID][]Exposure) error {
	if len(starts) == 0 {
		return nil
	}
	var keys []uuid.UUID
	for key := range starts {
		keys = append(keys, key)
	}
	fresh, err := q.StartCreate(ctx, keys)
	if err != nil {
		return fmt.Errorf("record starts: %w", err)
	}
	var all exposures
	for _, key := range fresh {
		all.add(key, starts[key]...)
	}
	return all.put(ctx, q)
}

func startsByKey(project string, starts []Start) map[uuid.UUID][]Exposure {
	byKey := map[uuid.UUID][]Exposure{}
	for _, start := range slices.Backward(starts) {
		byKey[keyOf(project, Identifier(start.Session))] = start.Exposures
	}
	return byKey
}

// putMarks stores what the transcripts themselves show. That is never known to be all.
func (w *writer) putMarks(ctx context.Context, targets []*target) error {
	var all exposures
	for _, t := range targets {
		for _, mark := range t.Marks {
			all.add(t.key, Exposure{mark, InTranscript})
		}
	}
	return all.put(ctx, w.q)
}

type exposures queries.ExposurePutParams

func (all *exposures) add(key uuid.UUID, some ...Exposure) {
	for _, e := range some {
		all.Keys, all.Marks, all.Channels = append(all.Keys, key), append(all.Marks, string(e.Mark)), append(all.Channels, string(e.Channel))
	}
}

func (all *exposures) put(ctx context.Context, q *queries.Queries) error {
	if len(all.Keys) == 0 {
		return nil
	}
	if err := q.ExposurePut(ctx, queries.ExposurePutParams(*all)); err != nil {
		return fmt.Errorf("record exposures: %w", err)
	}
	return nil
}
