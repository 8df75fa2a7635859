package score

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/queries"
)

// Record scores a run that q's transaction has just completed or failed.
func Record(ctx context.Context, q *queries.Queries, run queries.Run, scoring registry.Scoring) error {
	steps, err := Steps(ctx, q, run)
	if err != nil {
		return err
	}
	result := Compute(Run{
		Machine:     skill.MachineOf(run.StateMachine),
		MaxDuration: time.Duration(run.MaxDurationS) * time.Second,
		Failed:      run.Status == queries.RunFailed,
		Steps:       steps,
	}, scoring)

	values := map[registry.Metric]*float64{}
	for _, part := range result.Parts {
		values[part.Metric] = &part.Value
	}
	weights, err := json.Marshal(scoring.Weights)
	if err != nil {
		return err
	}
	breakdown, err := json.Marshal(result.Parts)
	if err != nil {
		return err
	}
	source := queries.ScoreReported
	if run.Scripted {
		source = queries.ScoreScripted
	} else if run.Supervised {
		source = queries.ScoreVerified
	}
	if err := q.ScoreCreate(ctx, queries.ScoreCreateParams{
		RunID: run.RunID, Source: source, Score: result.Score, Tier: result.Tier,
		EvidenceCompliance: values[registry.EvidenceCompliance], DiffMinimality: values[registry.DiffMinimality],
		CIPassRate: values[registry.CIPassRate], TimeToGreenS: values[registry.TimeToGreen],
		Weights: weights, Breakdown: breakdown,
	}); err != nil {
		return fmt.Errorf("score run %s: %w", run.RunID, err)
	}
	return nil
}

// Steps returns a run's accepted steps, in order.
func Steps(ctx context.Context, q *queries.Queries, run queries.Run) ([]Step, error) {
	rows, err := q.EventListSteps(ctx, run.RunID)
	if err != nil {
		return nil, fmt.Errorf("list the steps of run %s: %w", run.RunID, err)
	}
	steps := make([]Step, len(rows))
	for i, row := range rows {
		steps[i] = Step{
			State: skill.State(row.Step), Elapsed: row.OccurredAt.Sub(run.StartedAt),
			Outcome: skill.Outcome(row.Outcome), HasDetail: row.HasDetail,
		}
		if row.HasChangedLines {
			steps[i].ChangedLines = &row.ChangedLines
		}
	}
	return steps, nil
}

// Explain returns a stored score with the weights that it was scored by.
func Explain(stored queries.Score) (Result, error) {
	result := Result{Score: stored.Score, Tier: stored.Tier}
	if err := json.Unmarshal(stored.Breakdown, &result.Parts); err != nil {
		return Result{}, fmt.Errorf("read the score of run %s: %w", stored.RunID, err)
	}
	return result, nil
}
