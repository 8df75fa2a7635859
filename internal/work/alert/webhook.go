package alert

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/audit"
	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/db"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/queries"
)

const (
	maxName          = 80
	maxURL           = 2000
	listedDeliveries = 20
)

// formats is every form of message.
var formats = []queries.WebhookFormat{queries.FormatSlack, queries.FormatJSON}

// Webhook is where alerts go, as an admin describes it.
type Webhook struct {
	Name, URL string
	Format    queries.WebhookFormat
	Kinds     []Kind
}

// check never repeats the URL, which may be a secret.
func (w Webhook) check() error {
	u, err := url.Parse(w.URL)
	switch {
	case w.Name == "" || len(w.Name) > maxName:
		return fault.Invalid.New("A webhook needs a name, of up to %d bytes.", maxName).In("name")
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || len(w.URL) > maxURL:
		return fault.Invalid.New("The address must begin with https:// or http://, and have up to %d bytes.", maxURL).In("url")
	case !slices.Contains(formats, w.Format):
		return fault.NotOneOf("format", w.Format, formats)
	case len(w.Kinds) == 0:
		return fault.Invalid.New("Choose at least one kind of alert.").In("kinds")
	}
	for _, kind := range w.Kinds {
		if !slices.Contains(Kinds, kind) {
			return fault.NotOneOf("kinds", kind, Kinds)
		}
	}
	return nil
}

// HostOf returns as much of a webhook's address as may be shown.
func HostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Host
}

// Add has a webhook told of all later alerts. It returns the secret that they are signed with.
func (s *Service) Add(ctx context.Context, actor auth.Actor, w Webhook) (secret string, err error) {
	if err := actor.Require(auth.ManageAlerts); err != nil {
		return "", err
	}
	w.Name, w.URL = strings.TrimSpace(w.Name), strings.TrimSpace(w.URL)
	if err := w.check(); err != nil {
		return "", err
	}
	p := queries.WebhookCreateParams{Name: w.Name, URL: w.URL, Format: w.Format, Kinds: []string{}, Secret: make([]byte, 32), Now: s.now()}
	_, _ = rand.Read(p.Secret) // it cannot fail
	if slices.ContainsFunc(Kinds, func(kind Kind) bool { return !slices.Contains(w.Kinds, kind) }) {
		for _, kind := range w.Kinds {
			p.Kinds = append(p.Kinds, string(kind))
		}
	}
	return "whsec_" + base64.StdEncoding.EncodeToString(p.Secret), s.db.InTx(ctx, func(q *queries.Queries) error {
		if _, err := q.WebhookCreate(ctx, p); db.IsNoRows(err) {
			return fault.Conflict.New("There is already a webhook named %s.", w.Name).In("name")
		} else if err != nil {
			return fmt.Errorf("add webhook %s: %w", w.Name, err)
		}
		return s.record(ctx, q, actor, audit.AddWebhook, w.Name, "added it, for "+HostOf(w.URL))
	})
}

// Remove deletes a webhook, with its deliveries.
func (s *Service) Remove(ctx context.Context, actor auth.Actor, id int64) error {
	if err := actor.Require(auth.ManageAlerts); err != nil {
		return err
	}
	return s.db.InTx(ctx, func(q *queries.Queries) error {
		name, err := q.WebhookDelete(ctx, id)
		if err != nil {
			return missing(err, id)
		}
		return s.record(ctx, q, actor, audit.RemoveWebhook, name, "removed it")
	})
}

// Test sends a webhook one message now, which is not retried, and returns how that went.
func (s *Service) Test(ctx context.Context, actor auth.Actor, id int64) (queries.Delivery, error) {
	if err := actor.Require(auth.ManageAlerts); err != nil {
		return queries.Delivery{}, err
	}
	delivery, err := s.db.DeliveryCreateTest(ctx, s.now(), id)
	if err != nil {
		return queries.Delivery{}, missing(err, id)
	}
	if err := s.deliver(ctx, delivery, true); err != nil {
		return queries.Delivery{}, err
	}
	row, err := s.db.DeliveryGet(ctx, delivery)
	return row.Delivery, missing(err, id)
}

func missing(err error, id int64) error {
	if db.IsNoRows(err) {
		return fault.NotFound.New("There is no webhook %d.", id)
	}
	return err
}

func (s *Service) record(ctx context.Context, q *queries.Queries, actor auth.Actor, action audit.Action, name, did string) error {
	return audit.Record(ctx, q, audit.Entry{At: s.now(), By: actor.Signature(), Action: action, Subject: name, Detail: actor.Who() + " " + did + ".", Link: "/alerts"})
}

// Overview is the webhooks, and what has been raised and sent, the latest first.
type Overview struct {
	Webhooks   []queries.Webhook
	Deliveries []queries.DeliveryListRow
	Alerts     listing.Page[queries.Alert]
}

// Filter narrows the alerts of an Overview.
type Filter struct {
	Delivery string `query:"delivery"` // the id of one that held them
	listing.Paging
}

// Overview returns it with one page of the alerts.
func (s *Service) Overview(ctx context.Context, actor auth.Actor, f Filter) (o Overview, err error) {
	if err := actor.Require(auth.ManageAlerts); err != nil {
		return o, err
	}
	at, err := listing.Seek(f.Paging, int64(0))
	if err != nil {
		return o, err
	}
	alerts, err := s.db.AlertList(ctx, queries.AlertListParams{Before: at.Key, Delivery: f.Delivery, RowLimit: at.Limit + 1})
	if o.Alerts = listing.Cut(alerts, at, func(a queries.Alert) int64 { return a.AlertID }); err == nil {
		o.Webhooks, err = s.db.WebhookList(ctx)
	}
	if err == nil {
		o.Deliveries, err = s.db.DeliveryList(ctx, listedDeliveries)
	}
	if err != nil {
		return o, fmt.Errorf("list alerts and deliveries: %w", err)
	}
	return o, nil
}
