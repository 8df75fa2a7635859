package track

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/client"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/session"
)

// Remote is a team's server.
type Remote struct {
	Client  *client.Client
	Machine session.Machine
	RunID   uuid.UUID
}

func accepted(response *http.Response, err error) error {
	_, err = client.Read[struct{}](response, err)
	return err
}

// Skill implements Book.
func (r Remote) Skill(ctx context.Context, id string) (skill.Definition, error) {
	return client.Read[skill.Definition](r.Client.GetSkill(ctx, id, nil))
}

// Past implements Book.
func (r Remote) Past(ctx context.Context, id uuid.UUID) (Past, error) {
	past, err := client.Read[Past](r.Client.GetRun(ctx, id))
	past.Details = []json.RawMessage{}
	for params := (client.ListEventsParams{Limit: new(listing.MaxLimit)}); err == nil; {
		var page client.EventList
		page, err = client.Read[client.EventList](r.Client.ListEvents(ctx, id, &params))
		for _, event := range page.Events {
			past.Details = append(past.Details, event.Detail)
		}
		if params.Cursor = page.NextCursor; params.Cursor == nil {
			break
		}
	}
	return past, err
}

// Start implements Book.
func (r Remote) Start(ctx context.Context, start run.Start) error {
	body, packed := client.Pack(start)
	return accepted(r.Client.StartRunWithBody(ctx, client.JSON, body, packed))
}

// Append implements Ledger.
func (r Remote) Append(ctx context.Context, event run.Event) error {
	body, packed := client.Pack(event)
	return accepted(r.Client.AppendEventsWithBody(ctx, r.RunID, client.JSON, body, packed))
}

// Report implements Ledger.
func (r Remote) Report(ctx context.Context, failure run.Error) error {
	body, packed := client.Pack(failure)
	return accepted(r.Client.ReportErrorWithBody(ctx, r.RunID, client.JSON, body, packed))
}

// Feed implements Ledger.
func (r Remote) Feed(ctx context.Context, sessions ...session.Session) error {
	body, packed := client.Pack(session.Batch{Format: session.Format, Machine: r.Machine, Sessions: sessions})
	return accepted(r.Client.ImportSessionsWithBody(ctx, client.JSON, body, packed))
}

// Finish implements Book.
func (r Remote) Finish(ctx context.Context, finish run.Finish) error {
	body, packed := client.Pack(finish)
	return accepted(r.Client.FinishRunWithBody(ctx, r.RunID, client.JSON, body, packed))
}
