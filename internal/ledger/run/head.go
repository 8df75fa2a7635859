package run

import (
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/queries"
)

// head is all that must be known of a running run to append to it. A stale one
// does no harm: whatever changes a run also adds an event, and appending
// succeeds only if the count of events is still the head's.
type head struct {
	Progress
	id       uuid.UUID
	project  string
	events   int
	deadline time.Time
}

func headOf(r queries.Run) head {
	return head{Progress: ProgressOf(r), id: r.RunID, project: r.Project, events: r.EventCount, deadline: Deadline(r)}
}

// Deadline is when a run of a skill times out.
func Deadline(r queries.Run) time.Time {
	return r.StartedAt.Add(time.Duration(r.MaxDurationS) * time.Second)
}

func (s *Service) remember(r queries.Run) {
	if r.Status == queries.RunRunning && !r.Supervised {
		s.heads.Put(r.RunID, headOf(r))
	} else {
		s.heads.Delete(r.RunID)
	}
}
