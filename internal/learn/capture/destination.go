package capture

import (
	"context"
	"encoding/json"
	"io"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/client"
	"github.com/runloft/runloft/internal/ledger/session"
)

// Local is a database, written to as an actor.
type Local struct {
	Sessions *session.Service
	Actor    auth.Actor
}

// Checkpoints implements Destination.
func (l Local) Checkpoints(ctx context.Context, project, machine, file string) ([]session.Checkpoint, error) {
	return l.Sessions.Checkpoints(ctx, l.Actor, project, machine, file)
}

// Send implements Destination.
func (l Local) Send(ctx context.Context, batch session.Batch) (session.Receipt, error) {
	return l.Sessions.Import(ctx, l.Actor, batch)
}

// BatchBytes implements Destination.
func (Local) BatchBytes() int { return 3 << 20 }

// Remote is a team's server.
type Remote struct{ *client.Client }

// Checkpoints implements Destination.
func (r Remote) Checkpoints(ctx context.Context, project, machine, file string) ([]session.Checkpoint, error) {
	type list struct {
		Checkpoints []session.Checkpoint `json:"checkpoints"`
	}
	stored, err := client.Read[list](r.ListCheckpoints(ctx, &client.ListCheckpointsParams{Project: &project, Machine: machine, File: &file}))
	return stored.Checkpoints, err
}

// Send implements Destination.
func (r Remote) Send(ctx context.Context, batch session.Batch) (session.Receipt, error) {
	body, packed := client.Pack(batch)
	return client.Read[session.Receipt](r.ImportSessionsWithBody(ctx, client.JSON, body, packed))
}

// BatchBytes implements Destination. Once packed, a batch passes the 1 MB that proxies allow by default.
func (Remote) BatchBytes() int { return 3 << 19 }

// Rehearsal is given each batch just as a server would get it.
type Rehearsal func(session.Batch) error

// Checkpoints implements Destination. It has none, so all is new to it.
func (Rehearsal) Checkpoints(context.Context, string, string, string) ([]session.Checkpoint, error) {
	return nil, nil
}

// Send implements Destination.
func (r Rehearsal) Send(_ context.Context, batch session.Batch) (session.Receipt, error) {
	return session.Receipt{}, r(batch)
}

// BatchBytes implements Destination.
func (Rehearsal) BatchBytes() int { return Remote{}.BatchBytes() }

// Dump writes each batch as a line of JSON.
func Dump(w io.Writer) Rehearsal {
	return func(batch session.Batch) error { return json.NewEncoder(w).Encode(batch) }
}
