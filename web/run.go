package web

import (
	"context"
	"fmt"
	"strconv"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/score"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/views"
)

const (
	runGroupRows = 10  // failure groups that head a run's page
	outlineRows  = 200 // prompts, and subagents, beside it
)

func (s *server) requestedRun(c echo.Context) (run.Run, error) {
	id, err := uuid.Parse(c.Param("id"))
	if err != nil {
		return run.Run{}, fault.NotFound.New("There is no such run.")
	}
	return s.Runs.Get(c.Request().Context(), actor(c), id)
}

func (s *server) showRun(c echo.Context) error {
	found, err := s.requestedRun(c)
	if err != nil {
		return err
	}
	r := found.Run
	page := views.RunPage{Run: found}
	if page.From, err = firstEvent(c, r); err != nil {
		return err
	}
	err = gather(c,
		func(ctx context.Context) error {
			events, err := s.Runs.Events(ctx, actor(c), r.RunID, listing.Paging{Limit: views.EventsPerPage, Cursor: listing.Cursor(page.From - 1)})
			page.Events = events.Rows
			return err
		},
		func(ctx context.Context) error {
			steps, err := score.Steps(ctx, s.DB.Queries, r)
			page.Phases = run.Phases(skill.MachineOf(r.StateMachine), steps, views.Elapsed(r, s.Now()))
			return err
		},
		func(ctx context.Context) (err error) {
			page.Groups, err = s.DB.OccurrenceListByRun(ctx, r.RunID, runGroupRows)
			return err
		},
		func(ctx context.Context) (err error) {
			page.Memories, err = s.DB.MemoryCountByRun(ctx, &r.RunID, s.Now())
			return err
		},
		func(ctx context.Context) (err error) {
			page.Prompts, err = s.DB.EventListPrompts(ctx, r.RunID, outlineRows)
			return err
		},
		func(ctx context.Context) (err error) {
			page.Subagents, err = s.DB.RunListChildren(ctx, r.RunID, outlineRows)
			return err
		},
		func(ctx context.Context) error { return s.findSuccessor(ctx, &page) },
		func(ctx context.Context) error { return s.explainScore(ctx, &page) },
	)
	if err != nil {
		return err
	}
	return s.show(c, views.Run(page))
}

// firstEvent is where the timeline's page begins: by default at the start,
// or for a run that goes on, near enough to its end to follow it.
func firstEvent(c echo.Context, r queries.Run) (int, error) {
	if from := c.QueryParam("from"); from != "" {
		seq, err := strconv.ParseInt(from, 10, 32)
		if err != nil || seq < 1 {
			return 0, fault.Invalid.New("from must be the number of an event.").In("from")
		}
		return int(seq), nil
	}
	if r.Status == queries.RunRunning {
		return max(1, r.EventCount-views.EventsPerPage+1), nil
	}
	return 1, nil
}

func (s *server) findSuccessor(ctx context.Context, page *views.RunPage) error {
	if page.Run.Run.Kind != queries.KindAgent {
		return nil
	}
	id, err := s.DB.WorkGetSuccessor(ctx, page.Run.Run.RunID)
	if db.IsNoRows(err) {
		return nil
	}
	page.Successor = &id
	return err
}

func (s *server) explainScore(ctx context.Context, page *views.RunPage) error {
	if page.Run.Score == nil {
		return nil
	}
	stored, err := s.DB.ScoreGet(ctx, page.Run.Run.RunID)
	if err != nil {
		return fmt.Errorf("read the score: %w", err)
	}
	live, err := s.Registry.Live(ctx, s.DB.Queries)
	if err != nil {
		return err
	}
	result, err := score.Explain(stored)
	page.Score, page.Scoring = &result, live.Scoring
	return err
}

func (s *server) showEvent(c echo.Context) error {
	found, err := s.requestedRun(c)
	if err != nil {
		return err
	}
	seq, _ := strconv.ParseInt(c.Param("seq"), 10, 32) // anything else is 0, which no event has
	event, err := s.DB.EventGet(c.Request().Context(), found.Run.RunID, int(seq))
	if db.IsNoRows(err) {
		return fault.NotFound.New("This run has no such event.")
	}
	if err != nil {
		return fmt.Errorf("read event %d: %w", seq, err)
	}
	return s.show(c, views.Event(found.Run, event))
}

func (s *server) showInput(c echo.Context) error {
	found, err := s.requestedRun(c)
	if err != nil {
		return err
	}
	return s.show(c, views.Payload(found.Run, "Input", found.Input))
}

func (s *server) showOutput(c echo.Context) error {
	found, err := s.requestedRun(c)
	if err != nil {
		return err
	}
	return s.show(c, views.Payload(found.Run, "Output", found.Output))
}
