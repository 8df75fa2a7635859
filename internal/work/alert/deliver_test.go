package alert_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/jobs"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/work/alert"
	"github.com/runloft/runloft/queries"
)

type post struct {
	http.Header
	body string
}

// receiver answers with each of some statuses in turn, and then with the last.
func receiver(t *testing.T, statuses ...int) (address string, posts <-chan post) {
	t.Helper()
	got, count := make(chan post, 100), new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got <- post{r.Header, string(body)}
		http.Error(w, "no_service", statuses[min(int(count.Add(1)), len(statuses))-1])
	}))
	t.Cleanup(server.Close)
	return server.URL + "/services/hush", got
}

func (m *team) add(address string, format queries.WebhookFormat, kinds ...alert.Kind) (secret string) {
	m.t.Helper()
	secret, err := m.Alerts.Add(m.t.Context(), auth.Console, alert.Webhook{Name: address, URL: address, Format: format, Kinds: kinds})
	expect.NoError(m.t, err)
	return secret
}

func (m *team) deliveries() (all []queries.Delivery) {
	m.t.Helper()
	o, err := m.Alerts.Overview(m.t.Context(), auth.Console, alert.Filter{})
	expect.NoError(m.t, err)
	for _, row := range o.Deliveries {
		all = append(all, row.Delivery)
	}
	return all
}

func TestRiverRetriesADeliveryWhichIsSignedAndArrivesOnce(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	m.fails("panic: before there was a webhook")
	m.watch()
	address, posts := receiver(t, http.StatusServiceUnavailable, http.StatusOK)
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(m.add(address, queries.FormatJSON, alert.Kinds...), "whsec_"))
	expect.NoError(t, err)
	m.fails("bash: gotestsum: command not found")
	m.watch()

	ctx, stop := context.WithCancel(t.Context())
	var servers sync.WaitGroup
	for range 2 {
		servers.Go(func() { _ = jobs.Run(ctx, m.DB, slog.New(slog.DiscardHandler), m.Alerts.Delivery()) })
	}
	for deadline := time.Now().Add(time.Minute); m.deliveries()[0].State == queries.DeliveryPending && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	stop()
	servers.Wait()
	d := m.deliveries()[0]
	if d.State != queries.DeliveryDelivered || d.Attempts != 2 || len(posts) != 2 {
		t.Fatalf("want two attempts, of which the second gets through, but got %d and %+v", len(posts), d)
	}
	expect.NoError(t, m.Alerts.Delivery().Do(t.Context(), d.DeliveryID, false)) // as after a crash before River heard of it
	expect.Equal(t, "posts", len(posts), 2)

	first, second := <-posts, <-posts
	expect.Equal(t, "the retry", second.Get("Webhook-Id")+second.body, first.Get("Webhook-Id")+first.body)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(second.Get("Webhook-Id") + "." + second.Get("Webhook-Timestamp") + "." + second.body))
	expect.Equal(t, "the signature", second.Get("Webhook-Signature"), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	expect.Text(t, second.body, `"kind":"failure.new"`, `"owner":"olga"`, "gotestsum", `/failures/`)
	expect.NoText(t, second.body, "before there was")
}

func TestAServerThatIsStoppingHearsTheAnswerToWhatItHasSent(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		stop()
		time.Sleep(100 * time.Millisecond)
	}))
	defer slow.Close()
	m.add(slow.URL, queries.FormatSlack, alert.Kinds...)
	m.fails("panic: one")
	m.watch()
	expect.NoError(t, m.Alerts.Delivery().Do(ctx, m.deliveries()[0].DeliveryID, false))
	expect.Equal(t, "its state", m.deliveries()[0].State, queries.DeliveryDelivered)
}

func TestAFloodIsOneMessageInWhichOthersWordsStayText(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	address, posts := receiver(t, http.StatusOK)
	other, _ := receiver(t, http.StatusOK)
	m.add(address, queries.FormatSlack, alert.NewFailure)
	m.add(other, queries.FormatSlack, alert.SpentBudget)
	type text struct{ Type, Text string }
	send := func(count int) (sent struct {
		Text   string
		Blocks []struct{ Text text }
	},
	) {
		t.Helper()
		m.watch()
		all := m.deliveries()
		expect.Equal(t, "deliveries", len(all), count)
		expect.NoError(t, m.Alerts.Delivery().Do(t.Context(), all[0].DeliveryID, false))
		expect.NoError(t, json.Unmarshal([]byte((<-posts).body), &sent))
		return sent
	}
	m.fails("panic: tell <!channel> & *everyone*")
	sent := send(1)
	expect.Text(t, sent.Text, "&lt;!channel&gt; &amp;")
	expect.Text(t, sent.Blocks[0].Text.Type+" "+sent.Blocks[0].Text.Text, "plain_text New failure: ", "<!channel>")

	for i := range 13 {
		m.fails(fmt.Sprintf("panic: the %s has broken", strings.Repeat("z", i+3)))
		m.watch()
	}
	expect.Equal(t, "deliveries within the minute", len(m.deliveries()), 1)
	m.Wait(time.Minute)
	sent = send(2)
	expect.Equal(t, "the flood", []any{sent.Text, len(sent.Blocks)}, []any{"Runloft has 13 alerts.", 21})
	expect.Text(t, sent.Blocks[20].Text.Text, "/alerts|And 3 more>")

	root := m.SignIn("root", queries.RoleAdmin)
	root.Visit(root.Visit("/alerts").Href("#deliveries a:contains('13 alerts')")).WantCount("#alerts li", 13)
	root.Visit(root.Visit("/alerts").Href("#deliveries a:contains('1 alert')")).WantCount("#alerts li", 1).WantText("#alerts", "<!channel>")
	root.Visit("/alerts?delivery=none").WantText(".empty", "Clear the filters")
}

func TestNewsWaitsBehindADeliveryUntilThatIsGivenUp(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	address, _ := receiver(t, http.StatusBadGateway)
	m.add(address, queries.FormatJSON, alert.Kinds...)
	m.fails("panic: one")
	m.watch()
	first := m.deliveries()[0].DeliveryID
	if m.Alerts.Delivery().Do(t.Context(), first, false) == nil {
		t.Error("a 502 is not to be retried")
	}
	m.Wait(time.Hour)
	m.fails("fatal: another")
	m.watch()
	expect.Equal(t, "deliveries", len(m.deliveries()), 1)
	expect.NoError(t, m.Alerts.Delivery().Do(t.Context(), first, true))
	m.watch()
	all := m.deliveries()
	expect.Equal(t, "their states", []queries.DeliveryState{all[0].State, all[1].State}, []queries.DeliveryState{queries.DeliveryPending, queries.DeliveryFailed})
}

func TestAnAdminAddsTestsAndRemovesAWebhook(t *testing.T) {
	t.Parallel()
	m := newTeam(t, registry.Files{})
	address, posts := receiver(t, http.StatusOK, http.StatusNotFound)
	root := m.SignIn("root", queries.RoleAdmin)
	root.Visit("/alerts").WantText("[name=format] [selected]", "Slack").WantCount("[name=kinds][checked]", len(alert.Kinds))
	form := url.Values{"name": {" ops "}, "url": {"hooks.example.com"}, "format": {"json"}, "kinds": {"failure.new"}}
	root.Submit("/alerts/webhooks", form).Want(http.StatusBadRequest).WantText("[role=alert]", "must begin with https://")
	form.Set("url", " "+address+"\n")
	root.Submit("/alerts/webhooks", form).WantText("main", "whsec_").WantText("#webhooks", "ops", "new failure")
	root.Submit("/alerts/webhooks", form).Want(http.StatusConflict)

	root.Submit("/alerts/webhooks/1/test", nil).WantText("[role=status]", "has arrived")
	expect.Text(t, (<-posts).body, `"type":"test"`)
	root.Submit("/alerts/webhooks/1/test", nil).WantText("[role=alert]", "404 Not Found: no_service").WantText("#deliveries", "Failed", "Delivered")
	expect.NoText(t, root.Visit("/alerts").Words("main")+root.Visit("/audit").WantText("main", "added it").Words("main"), "hush", "whsec_")
	root.Submit("/alerts/webhooks/1/remove", nil).WantText("#webhooks", "There is none")
	root.Submit("/alerts/webhooks/1/test", nil).Want(http.StatusNotFound)
}
