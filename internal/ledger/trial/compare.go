package trial

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/ledger/score"
	"github.com/runloft/runloft/queries"
)

const (
	minPairs = 3
	// minEffect is the least difference, in points, that gets a verdict. A few seconds on every task is a sure one, and no reason to stop a change.
	minEffect = 1
)

// Verdict is what a comparison shows.
type Verdict string

// The verdicts.
const (
	TooFew      Verdict = "too_few_tasks"
	Unclear     Verdict = "no_clear_difference"
	Improvement Verdict = "improvement"
	Regression  Verdict = "regression"
)

// Result is one revision's runs of one task.
type Result struct {
	Score  float64   `json:"score"` // their mean
	Runs   int       `json:"runs"`
	Passes int       `json:"passes"`
	RunID  uuid.UUID `json:"run_id"` // the latest
}

// Pair is a task that both revisions have run.
type Pair struct {
	Task   string `json:"task"`
	Before Result `json:"before"`
	After  Result `json:"after"`
}

// Difference is in points.
func (p Pair) Difference() float64 { return p.After.Score - p.Before.Score }

// Comparison is two revisions on the same tasks, with the same providers and models.
type Comparison struct {
	Setup      string          `json:"setup"`
	Scripted   bool            `json:"scripted"`
	Pairs      []Pair          `json:"pairs"`
	Difference float64         `json:"difference"` // the mean of the pairs'
	Interval   *score.Interval `json:"interval"`   // 95%; nil for too few
	Verdict    Verdict         `json:"verdict"`
}

// Compare returns a comparison for each setup with which both of a skill's revisions have run some task, the real ones first.
func Compare(ctx context.Context, q *queries.Queries, skillID, before, after string) ([]Comparison, error) {
	old, err := q.TrialListByTask(ctx, skillID, before)
	if err != nil {
		return nil, fmt.Errorf("list the trials of %s: %w", skillID, err)
	}
	changed, err := q.TrialListByTask(ctx, skillID, after)
	if err != nil {
		return nil, fmt.Errorf("list the trials of %s: %w", skillID, err)
	}
	comparisons := []Comparison{}
	for _, a := range changed {
		i := slices.IndexFunc(old, func(b queries.TrialListByTaskRow) bool {
			return b.Setup == a.Setup && b.Scripted == a.Scripted && b.TaskHash == a.TaskHash
		})
		if i < 0 {
			continue
		}
		if n := len(comparisons); n == 0 || comparisons[n-1].Setup != a.Setup || comparisons[n-1].Scripted != a.Scripted {
			comparisons = append(comparisons, Comparison{Setup: a.Setup, Scripted: a.Scripted})
		}
		c := &comparisons[len(comparisons)-1]
		c.Pairs = append(c.Pairs, Pair{Task: a.Task, Before: resultOf(old[i]), After: resultOf(a)})
	}
	for i := range comparisons {
		comparisons[i].judge()
	}
	return comparisons, nil
}

func resultOf(row queries.TrialListByTaskRow) Result {
	return Result{Score: row.Score, Runs: row.Runs, Passes: row.Passes, RunID: row.LatestRunID}
}

// judge takes each task for one observation, however often it was run, and gives Student's interval of their mean.
func (c *Comparison) judge() {
	var sum, squares float64
	for _, p := range c.Pairs {
		sum, squares = sum+p.Difference(), squares+p.Difference()*p.Difference()
	}
	n := float64(len(c.Pairs))
	if c.Difference, c.Verdict = sum/n, TooFew; len(c.Pairs) < minPairs {
		return
	}
	margin := score.Margin(len(c.Pairs), sum, squares)
	c.Interval = &score.Interval{Low: max(c.Difference-margin, -100), High: min(c.Difference+margin, 100)}
	switch {
	case math.Abs(c.Difference) < max(margin, minEffect):
		c.Verdict = Unclear
	case c.Difference < 0:
		c.Verdict = Regression
	default:
		c.Verdict = Improvement
	}
}

// Broken returns the tasks that have passed before the change, and never with it.
func (c Comparison) Broken() (tasks []string) {
	for _, p := range c.Pairs {
		if p.Before.Passes > 0 && p.After.Passes == 0 {
			tasks = append(tasks, p.Task)
		}
	}
	return tasks
}

// String is a whole sentence.
func (c Comparison) String() string {
	verdict := map[Verdict]string{TooFew: "Too few tasks for a verdict", Unclear: "No clear difference", Improvement: "An improvement", Regression: "A regression"}[c.Verdict]
	text := fmt.Sprintf("%s: %+.1f points", verdict, c.Difference)
	if c.Interval != nil {
		text += fmt.Sprintf(" (95%% interval %+.1f to %+.1f)", c.Interval.Low, c.Interval.High)
	}
	if text += fmt.Sprintf(", with %s. Tasks: %d.", c.Setup, len(c.Pairs)); c.Scripted {
		text += " The model was scripted."
	}
	return text
}
