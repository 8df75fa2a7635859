package bench

import (
	"context"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/client"
	"github.com/runloft/runloft/internal/ledger/trial"
)

// Store is a database or a server, as `bench` uses it.
type Store interface {
	Subjects(ctx context.Context, choice trial.Choice) ([]trial.Subject, error)
	Put(ctx context.Context, record trial.Record) (Score, error)
	Compare(ctx context.Context, before, after string) ([]trial.Comparison, error)
}

// Score is what the ledger makes of a trial.
type Score struct {
	Score   *float64 `json:"score"`
	Tier    *string  `json:"tier"`
	CostUSD *float64 `json:"cost_usd"`
}

// Local is a database, written to as an actor.
type Local struct {
	Trials *trial.Service
	Actor  auth.Actor
}

// Subjects implements Store.
func (l Local) Subjects(ctx context.Context, choice trial.Choice) ([]trial.Subject, error) {
	return l.Trials.Subjects(ctx, l.Actor, choice)
}

// Put implements Store.
func (l Local) Put(ctx context.Context, record trial.Record) (Score, error) {
	stored, _, err := l.Trials.Store(ctx, l.Actor, record)
	return Score{Score: stored.Score, Tier: stored.Tier, CostUSD: stored.Run.CostUSD}, err
}

// Compare implements Store.
func (l Local) Compare(ctx context.Context, before, after string) ([]trial.Comparison, error) {
	return l.Trials.Comparisons(ctx, l.Actor, before, after)
}

// Remote is a team's server.
type Remote struct{ Client *client.Client }

// Subjects implements Store.
func (r Remote) Subjects(ctx context.Context, choice trial.Choice) ([]trial.Subject, error) {
	var params client.ListSubjectsParams
	if choice.Revision != "" {
		params.Revision = &choice.Revision
	} else if choice.Review != 0 {
		params.Review = new(int(choice.Review))
	}
	list, err := client.Read[struct{ Subjects []trial.Subject }](r.Client.ListSubjects(ctx, &params))
	return list.Subjects, err
}

// Put implements Store.
func (r Remote) Put(ctx context.Context, record trial.Record) (Score, error) {
	body, packed := client.Pack(record)
	return client.Read[Score](r.Client.StoreTrialWithBody(ctx, client.JSON, body, packed))
}

// Compare implements Store.
func (r Remote) Compare(ctx context.Context, before, after string) ([]trial.Comparison, error) {
	list, err := client.Read[struct{ Comparisons []trial.Comparison }](r.Client.CompareTrials(ctx, &client.CompareTrialsParams{Before: before, After: after}))
	return list.Comparisons, err
}
