package session

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/audit"
	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/ledger/search"
	"github.com/runloft/runloft/queries"
)

// PurgeRun erases a run of any kind, with its subagents, and returns how many runs that was.
func (s *Service) PurgeRun(ctx context.Context, actor auth.Actor, id uuid.UUID) (int, error) {
	return s.purge(ctx, actor, "run "+id.String(), id, "")
}

// PurgePerson erases all of a person's runs and machines, and returns how many runs there were.
func (s *Service) PurgePerson(ctx context.Context, actor auth.Actor, person string) (int, error) {
	if person == "" && actor.Can(auth.PurgeRuns) {
		return 0, fault.Invalid.New("person is required.").In("person")
	}
	return s.purge(ctx, actor, "the runs of "+person, uuid.Nil, person)
}

// purge keeps only hashes of the sessions' ids, by which a later import knows to leave them out.
func (s *Service) purge(ctx context.Context, actor auth.Actor, subject string, id uuid.UUID, person string) (purged int, err error) {
	logged := audit.Entry{At: s.now(), By: actor.Signature(), Action: audit.Purge, Subject: subject}
	if err := actor.Require(auth.PurgeRuns); err != nil {
		return 0, audit.Refused(ctx, s.db.Queries, logged, err)
	}
	err = s.db.InTx(ctx, func(q *queries.Queries) error {
		if err := q.SessionLockAll(ctx); err != nil {
			return err
		}
		doomed, err := q.PurgeListRuns(ctx, []uuid.UUID{id}, person)
		if err != nil {
			return err
		}
		purged = len(doomed)
		if purged == 0 {
			return fault.NotFound.New("There is nothing to purge: no run matches.")
		}
		if err := erase(ctx, q, doomed); err != nil {
			return err
		}
		if err := q.MachineDeleteByPerson(ctx, person); err != nil {
			return err
		}
		logged.Detail = fmt.Sprintf("Runs erased, with subagents: %d.", purged)
		return audit.Record(ctx, q, logged)
	})
	if err != nil {
		return 0, fmt.Errorf("purge %s: %w", subject, err)
	}
	return purged, nil
}

// purgeUnstored keeps sessions from ever being stored, and erases their subagents that came first.
func purgeUnstored(ctx context.Context, q *queries.Queries, keys []uuid.UUID) error {
	if err := q.PurgeRemember(ctx, keys, nil); err != nil {
		return err
	}
	children, err := q.SessionListChildren(ctx, keys)
	if err != nil {
		return err
	}
	// One that did not name its parent at first has a run of its own, whose id is its key.
	doomed, err := q.PurgeListRuns(ctx, append(children, keys...), "")
	if err != nil || len(doomed) == 0 {
		return err
	}
	return erase(ctx, q, doomed)
}

func erase(ctx context.Context, q *queries.Queries, doomed []queries.PurgeListRunsRow) error {
	var runs, claimed, parents []uuid.UUID
	for _, r := range doomed {
		runs = append(runs, r.RunID)
		if r.SessionID != "" {
			claimed = append(claimed, keyOf(r.Project, r.SessionID)) // its transcript may be yet to come
		}
		if r.ParentRunID != nil {
			parents = append(parents, *r.ParentRunID)
		}
	}
	if err := q.PurgeRemember(ctx, claimed, runs); err != nil {
		return err
	}
	if err := q.ExposureDelete(ctx, runs); err != nil {
		return err
	}
	groups, err := deleteRuns(ctx, q, runs...)
	if err != nil {
		return err
	}
	if err := q.UsageTotalSubagents(ctx, parents); err != nil {
		return err
	}
	// A group's title, and a filter's value, are the runs' words too.
	if err := q.GroupDeleteEmpty(ctx, groups); err != nil {
		return err
	}
	return q.FacetDeleteUnused(ctx)
}

// deleteRuns returns the failure groups that the runs had occurrences in.
func deleteRuns(ctx context.Context, q *queries.Queries, runs ...uuid.UUID) (groups []string, err error) {
	if err := search.Forget(ctx, q, runs...); err != nil {
		return nil, err
	}
	return q.RunDelete(ctx, runs)
}
