package run

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/ledger/failure"
	"github.com/runloft/runloft/internal/ledger/failure/cause"
	"github.com/runloft/runloft/internal/ledger/search"
	"github.com/runloft/runloft/queries"
)

// writer changes one run, whose row its transaction has locked.
type writer struct {
	q        *queries.Queries
	registry *registry.Store
	run      queries.Run // kept up to date
	now      time.Time
}

// locked calls change with a run locked, after timing the run out if that is
// due. A fault from change is returned, but what was written is still
// committed: a refusal and a time-out belong on the record. So change must
// raise any other fault before it writes.
func (s *Service) locked(ctx context.Context, actor auth.Actor, id uuid.UUID, change func(*writer) error) error {
	var w *writer
	var refusal error
	err := s.db.InTx(ctx, func(q *queries.Queries) error {
		row, err := q.RunLock(ctx, id)
		if err != nil {
			return missing(id, err)
		}
		if _, err := actor.RequireIn(auth.WriteRuns, row.Project); err != nil {
			return err
		}
		if row.Supervised && actor.Token != uuid.Nil {
			return fault.Forbidden.New("A worker supervises this run, and only it writes to it.")
		}
		w = &writer{q: q, registry: s.registry, run: row, now: s.now()}
		if err := w.timeOutIfDue(ctx); err != nil {
			return err
		}
		if err = change(w); fault.CodeOf(err) != "" {
			refusal, err = err, nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("write to run %s: %w", id, err)
	}
	s.remember(w.run)
	return refusal
}

func (w *writer) requireRunning() error {
	switch {
	case w.run.Kind == queries.KindSession:
		return fault.RunEnded.New("This run is an imported session, which only its transcript adds to.")
	case w.run.TimedOut:
		return fault.RunEnded.New("This run passed its time limit of %d s, and has failed. Start a new run.", w.run.MaxDurationS)
	case w.run.Status != queries.RunRunning:
		return fault.RunEnded.New("This run has ended as %s. Start a new run.", w.run.Status)
	}
	return nil
}

// unseen returns the records that the run lacks, and the positions of the
// others by id. It refuses an id that was used for other content.
func (w *writer) unseen(ctx context.Context, records []record) (fresh []record, seqs map[string]int, err error) {
	var ids []string
	for _, r := range records {
		if r.id != "" {
			ids = append(ids, r.id)
		}
	}
	if ids == nil {
		return records, nil, nil
	}
	stored, err := w.q.EventListByID(ctx, w.run.RunID, ids)
	if err != nil {
		return nil, nil, fmt.Errorf("look up event ids: %w", err)
	}
	digests, seqs := map[string][]byte{}, map[string]int{}
	for _, event := range stored {
		digests[event.EventID], seqs[event.EventID] = event.Digest, event.Seq
	}
	for _, r := range records {
		digest, seen := digests[r.id]
		if !seen || r.id == "" {
			digests[r.id], fresh = r.digest, append(fresh, r)
		} else if !bytes.Equal(digest, r.digest) {
			return nil, nil, fault.Conflict.New("event_id %q was already used in this run for other content.", r.id).In("event_id")
		}
	}
	return fresh, seqs, nil
}

func (w *writer) append(ctx context.Context, at time.Time, to Progress, records ...record) error {
	m := move{from: headOf(w.run), to: to, at: at, records: records}
	made, err := makeMoves(ctx, w.q, m)
	if err != nil {
		return fmt.Errorf("append events: %w", err)
	}
	if !made[0] {
		return errors.New("append events: the run changed although it was locked")
	}
	w.run.EventCount, w.run.State, w.run.Verified, w.run.VerifiedCommit = m.head().events, string(to.State), to.Verified, to.Commit
	return nil
}

// appendError adds an error to the timeline, and to its failure group.
func (w *writer) appendError(ctx context.Context, at time.Time, r record, mode string) (failure.Group, error) {
	live, err := w.registry.Live(ctx, w.q)
	if err != nil {
		return failure.Group{}, err
	}
	if mode != "" {
		if err := failure.CheckMode(live, mode); err != nil {
			return failure.Group{}, err
		}
	}
	r.kind, r.level = queries.EventError, queries.LevelError
	if err := w.append(ctx, at, ProgressOf(w.run), r); err != nil {
		return failure.Group{}, err
	}
	groups, err := failure.Record(ctx, w.q, live, failure.Occurrence{
		Error: cause.Error{Message: r.message, Tool: r.tool, Command: r.command},
		Mode:  mode, RunID: w.run.RunID, Seq: w.run.EventCount, At: at, Refusal: r.refused,
	})
	if err != nil {
		return failure.Group{}, err
	}
	return groups[0], search.Enqueue(ctx, w.q, map[uuid.UUID]int{w.run.RunID: w.run.EventCount})
}

// refuse records a refusal, and returns it. A refused write does not use up
// its event_id, since it may be in order later; its digest, if it has one,
// keeps a retry from being counted again.
func (w *writer) refuse(ctx context.Context, refusal *Refusal, digest []byte) error {
	if digest != nil {
		digest = digestOf([][]byte{digest, []byte(refusal.Error())})
		known, err := w.q.EventRefusalExists(ctx, w.run.RunID, digest)
		if err != nil {
			return fmt.Errorf("look up a refusal: %w", err)
		}
		if known {
			return refusal
		}
	}
	detail, err := json.Marshal(refusal)
	if err != nil {
		return err
	}
	r := record{refused: true, message: refusal.Error(), detail: detail, digest: digest}
	if _, err := w.appendError(ctx, w.now, r, string(fault.StateMachineSkip)); err != nil {
		return err
	}
	return refusal
}
