package distribute

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/client"
	"github.com/runloft/runloft/internal/base/jsonfile"
)

// Source has the rules: a database, or a server.
type Source interface {
	Catalog(ctx context.Context) (Catalog, error)
	Record(ctx context.Context, a Application) error
}

// Local is a database, used as an actor.
type Local struct {
	Service *Service
	Actor   auth.Actor
}

// Catalog implements Source.
func (l Local) Catalog(ctx context.Context) (Catalog, error) { return l.Service.Catalog(ctx, l.Actor) }

// Record implements Source.
func (l Local) Record(ctx context.Context, a Application) error {
	return l.Service.Record(ctx, l.Actor, a)
}

// Remote is a team's server.
type Remote struct{ *client.Client }

// Catalog implements Source.
func (r Remote) Catalog(ctx context.Context) (Catalog, error) {
	return client.Read[Catalog](r.GetRules(ctx))
}

// Record implements Source.
func (r Remote) Record(ctx context.Context, a Application) error {
	_, err := client.Read[json.RawMessage](r.RecordApplicationWithBody(ctx, client.JSON, bytes.NewReader(jsonfile.Encode(a))))
	return err
}
