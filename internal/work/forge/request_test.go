package forge_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/runloft/runloft/internal/work/forge"
	"github.com/runloft/runloft/internal/work/forge/forgetest"
)

// reply answers for the host. The header's names and values alternate.
func reply(w http.ResponseWriter, status int, body string, header ...string) {
	for i := 0; i < len(header); i += 2 {
		w.Header().Set(header[i], header[i+1])
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // the client may have gone
}

// spoil gives the next n requests to f, and counts them and all that follow.
func spoil(site *forgetest.Site, n int64, f func(w http.ResponseWriter, pass func())) *atomic.Int64 {
	var requests atomic.Int64
	site.Intercept(func(w http.ResponseWriter, _ *http.Request, pass func()) {
		if requests.Add(1) <= n {
			f(w, pass)
		} else {
			pass()
		}
	})
	return &requests
}

const always = 1000

func TestFailures(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		ctx, bot := t.Context(), site.Bot
		broken := func(w http.ResponseWriter, pass func()) {
			pass()
			reply(w, http.StatusBadGateway, `{"message": "Out of order"}`)
		}
		dropped := func(_ http.ResponseWriter, pass func()) {
			pass()
			panic(http.ErrAbortHandler)
		}
		for _, failure := range []func(http.ResponseWriter, func()){broken, dropped} {
			spoil(site, 3, failure)
			of(bot.Account(ctx)).is(t, bot.Name)

			id := bot.OpenIssue("An issue", "").ID
			spoil(site, 1, failure)
			says(t, bot.Comment(ctx, id, "Once"), "comment on #"+id)
			same(t, len(of(bot.Timeline(ctx, id)).ok(t)), 1)
		}

		requests := spoil(site, always, broken)
		says(t, of(bot.Labels(ctx)).err, "list the labels", "502", "Out of order")
		same(t, requests.Load(), 4)

		requests = spoil(site, always, func(w http.ResponseWriter, _ func()) { reply(w, http.StatusForbidden, `{"message": "Not yours"}`) })
		says(t, of(bot.Labels(ctx)).err, "403", "Not yours", "$"+site.Repo.TokenEnv)
		same(t, requests.Load(), 1)

		spoil(site, always, func(w http.ResponseWriter, _ func()) { reply(w, http.StatusOK, "<html>Sign in</html>") })
		says(t, of(bot.Repository(ctx)).err, "host and url")

		requests = spoil(site, always, func(w http.ResponseWriter, _ func()) { reply(w, http.StatusOK, strings.Repeat(" ", 33<<20)) })
		says(t, of(bot.Repository(ctx)).err, "larger than")
		same(t, requests.Load(), 1)
	})
}

func TestRateLimits(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		ctx, bot := t.Context(), site.Bot
		id := bot.OpenIssue("An issue", "").ID
		spoil(site, 1, func(w http.ResponseWriter, _ func()) { reply(w, http.StatusTooManyRequests, "", "Retry-After", "1") })
		bot.Say(id, "The host did not act, so even a comment is sent again")
		same(t, len(of(bot.Timeline(ctx, id)).ok(t)), 1)

		requests := spoil(site, always, func(w http.ResponseWriter, _ func()) {
			reply(w, http.StatusForbidden, `{"message": "Slow down"}`, "Retry-After", "3600")
		})
		says(t, of(bot.Issue(ctx, id)).err, "Slow down", "rate limit", "1h0m0s")
		same(t, requests.Load(), 1)

		stopped, stop := context.WithCancel(ctx)
		spoil(site, always, func(w http.ResponseWriter, _ func()) {
			reply(w, http.StatusTooManyRequests, "", "Retry-After", "100")
			stop()
		})
		wraps(t, of(bot.Issue(stopped, id)).err, context.Canceled)
	})
}

func TestTheTokenStaysWithTheHost(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		ctx, bot := t.Context(), site.Bot
		elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			t.Errorf("another host was asked for %s", r.URL)
		}))
		defer elsewhere.Close()

		for _, status := range []int{http.StatusMovedPermanently, http.StatusTemporaryRedirect} {
			spoil(site, always, func(w http.ResponseWriter, _ func()) { reply(w, status, "", "Location", elsewhere.URL) })
			says(t, bot.Comment(ctx, "1", "Hello"), fmt.Sprint(status), elsewhere.URL, "name or url")
		}

		// The repository is still there, so it is the issue that was transferred.
		spoil(site, 1, func(w http.ResponseWriter, _ func()) {
			reply(w, http.StatusMovedPermanently, "", "Location", elsewhere.URL)
		})
		wraps(t, of(bot.Issue(ctx, "1")).err, forge.ErrNotFound)

		requests := spoil(site, 1, func(w http.ResponseWriter, _ func()) {
			reply(w, http.StatusOK, `[{"id": 1, "name": "first"}]`, "Link", "<"+elsewhere.URL+`>; rel="next"`)
		})
		of(bot.Labels(ctx)).is(t, []string{"first"})
		same(t, requests.Load(), 2)
	})
}
