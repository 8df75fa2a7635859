// Package journal records a worker's attempt at an issue: in the ledger, on the Work page, on the console and in a log.
//
// Nothing that it stores decides what a worker does next.
package journal

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/outcome"
	"github.com/runloft/runloft/internal/work/phase"
	"github.com/runloft/runloft/queries"
)

// Actor is who a worker is to the ledger.
var Actor = auth.Actor{Name: "worker", Role: queries.RoleAdmin}

// Service begins journals.
type Service struct {
	DB       *db.DB
	Runs     *run.Service
	Sessions *session.Service
	Now      func() time.Time
	Pages    string // the server's address
	LogDir   string
	Console  io.Writer
}

// Start is an attempt that begins.
type Start struct {
	outcome.Outcome // where the issue stands
	Repo            repository.Repo
	Branch          string
	Claim           uuid.UUID
	After           *uuid.UUID // the issue's last run
	WithRun         bool       // false if the host has only to be told that work is over
}

// Journal is one attempt's.
type Journal struct {
	Run     queries.Run    // as it began; zero if there is none
	Phase   phase.Phase    // the last that it has shown
	Earlier string         // how the last run ended, if it was for a person to answer
	Log     io.WriteCloser // for what is too much for the console

	s     Service
	start Start
	steps steps
}

// Begin starts a run if there is to be one, and ends the one that a dead worker has left.
func (s Service) Begin(ctx context.Context, start Start) (j *Journal, err error) {
	j = &Journal{s: s, start: start, Phase: start.Phase}
	if start.After != nil {
		if j.Earlier, err = s.closeEarlier(ctx, *start.After); err != nil {
			return nil, err
		}
	}
	begin := queries.ClaimBeginParams{Repo: start.Repo.Name, Issue: start.Issue, Claim: start.Claim}
	if start.WithRun {
		begin.RunID = new(uuid.Must(uuid.NewV7()))
		if j.Log, err = OpenLog(s.LogDir, *begin.RunID, s.Now()); err != nil {
			return nil, err
		}
		started, _, err := s.Runs.Start(ctx, Actor, run.Start{
			RunID: begin.RunID, SessionID: begin.RunID.String(), SkillID: start.Repo.Skill, Agent: string(start.Repo.Agent),
			Title: start.Title, Repo: start.Repo.Name, Ref: start.Branch, TaskID: start.Issue, Supervised: true, ResumedFrom: start.After,
			Input: mustJSON(input{IssueURL: start.IssueURL, Phase: start.Phase, Why: start.Why}),
		})
		if err != nil {
			_ = j.Log.Close()
			return nil, err
		}
		j.Run = started.Run
		j.say("%s#%s %s", start.Repo.Name, start.Issue, start.Title)
		j.say("  Run  %s\n  Log  %s", j.URL(), LogPath(s.LogDir, j.Run.RunID))
	}
	return j, s.DB.ClaimBegin(ctx, begin)
}

type input struct {
	IssueURL string      `json:"issue_url"`
	Phase    phase.Phase `json:"phase"`
	Why      string      `json:"why"`
}

// closeEarlier cancels a run that is still running, which under our claim is a dead worker's.
func (s Service) closeEarlier(ctx context.Context, id uuid.UUID) (account string, err error) {
	earlier, err := s.Runs.Get(ctx, Actor, id)
	if err != nil {
		return "", err
	}
	if earlier.Run.Status == queries.RunRunning {
		if _, err := s.Runs.Append(ctx, Actor, id, []run.Event{{Level: queries.LevelWarn, Message: "Its worker stopped answering, and the issue was taken up again."}}); err != nil {
			return "", err
		}
		_, err = s.Runs.Finish(ctx, Actor, id, run.Finish{Status: queries.RunCancelled})
		return "", err
	}
	var o outcome.Outcome
	if json.Unmarshal(earlier.Output, &o) == nil && o.Phase == phase.NeedsInfo { // it has none if it timed out alone
		account = o.Account()
	}
	return account, nil
}

func (j *Journal) hasRun() bool { return j.start.WithRun }

// URL returns the run's page.
func (j *Journal) URL() string { return j.s.Pages + "/runs/" + j.Run.RunID.String() }

// ReviewURL returns a review's page.
func (j *Journal) ReviewURL(id int64) string { return fmt.Sprintf("%s/reviews/%d", j.s.Pages, id) }

// Total gives an outcome its run, and what that has cost.
func (j *Journal) Total(ctx context.Context, o *outcome.Outcome) {
	if !j.hasRun() {
		o.Status = ""
		return
	}
	o.RunID, o.RunURL = &j.Run.RunID, j.URL()
	o.CostUSD, o.UnpricedTokens, _ = j.cost(ctx) // then it is unknown, and End fails too
}

// End stores the outcome.
func (j *Journal) End(ctx context.Context, o outcome.Outcome) error {
	if j.hasRun() {
		defer j.Log.Close()
		for _, failure := range o.PublicationErrors {
			if err := j.Fail(ctx, Failure{Mode: Unpublished, Why: failure}); err != nil {
				return err
			}
		}
		if _, err := j.s.Runs.Finish(ctx, Actor, j.Run.RunID, run.Finish{Status: o.Status, Output: mustJSON(o), PRURL: o.PRURL}); err != nil {
			return fmt.Errorf("end the run: %w", err)
		}
	}
	return j.show(ctx, o)
}

func (j *Journal) show(ctx context.Context, o outcome.Outcome) error {
	j.Phase = o.Phase
	if err := j.s.DB.WorkShow(ctx, queries.WorkShowParams{
		Repo: o.Repo, Issue: o.Issue, Title: o.Title, URL: o.IssueURL, PRURL: o.PRURL, Phase: string(o.Phase), Why: o.Why, Now: j.s.Now(), Claim: &j.start.Claim,
	}); err != nil {
		return fmt.Errorf("update the Work page: %w", err)
	}
	return nil
}

func mustJSON[T any](value T) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // only this package's own structs are given
	}
	return encoded
}
