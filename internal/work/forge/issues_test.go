package forge_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/runloft/runloft/internal/work/forge"
	"github.com/runloft/runloft/internal/work/forge/forgetest"
	"github.com/runloft/runloft/internal/work/ticket"
)

func TestIssues(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		ctx, bot := t.Context(), site.Bot
		for _, name := range []string{"Ready", "one, two"} {
			ok(t, bot.CreateLabel(ctx, name, "0e8a16", ""))
		}
		var ready []string
		for range 5 {
			ready = append(ready, site.Maintainer.OpenIssue("Wanted", "", "Ready").ID)
		}
		other := site.Stranger.OpenIssue("Other", "Its body", "one, two")
		closed := site.Maintainer.OpenIssue("Closed", "", "Ready")
		site.Maintainer.CloseIssue(closed.ID)
		bot.Commit("work", "Work", forgetest.Files{"a": "a"})
		pull := bot.OpenPull("work", "No issue")
		bot.Label(pull.ID, "Ready")

		shortPages(site)
		for label, want := range map[string][]string{"Ready": ready, "rEADY": ready, "one, two": {other.ID}, "typo": nil, "": nil} {
			same(t, each(of(bot.Issues(ctx, label)).ok(t), issueID), want)
		}
		same(t, each(of(bot.Issues(ctx, "one, two", "Ready")).ok(t), issueID), append(ready, other.ID))

		site.Maintainer.EditIssue(other.ID, "Renamed", "New body")
		of(bot.Issue(ctx, other.ID)).is(t, ticket.Ticket{
			ID: other.ID, Title: "Renamed", Body: "New body", Author: site.Stranger.Name, URL: site.Repo.Page() + "/issues/" + other.ID,
			Open: true, Labels: []string{"one, two"}, CreatedAt: other.CreatedAt,
		})
		same(t, other.CreatedAt.IsZero(), false)
		same(t, of(bot.Issue(ctx, closed.ID)).ok(t).Open, false)
		wraps(t, of(bot.Issue(ctx, pull.ID)).err, forge.ErrNotFound)
		wraps(t, of(bot.Issue(ctx, "999")).err, forge.ErrNotFound)
		wraps(t, of(bot.Pull(ctx, other.ID)).err, forge.ErrNotFound)
	})
}

func TestLabels(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		ctx, bot := t.Context(), site.Bot
		const name = "Status/À faire?"
		ok(t, bot.CreateLabel(ctx, name, "0e8a16", "A description"))
		wraps(t, bot.CreateLabel(ctx, strings.ToLower(name), "0e8a16", ""), forge.ErrExists)
		id := bot.OpenIssue("An issue", "").ID
		has := func(want ...string) {
			t.Helper()
			same(t, of(bot.Issue(ctx, id)).ok(t).Labels, want)
		}

		says(t, bot.AddLabel(ctx, id, "typo"), `"typo"`, "runloft labels setup")
		of(bot.Labels(ctx)).is(t, []string{name})
		wraps(t, bot.AddLabel(ctx, "999", name), forge.ErrNotFound)

		// A label is no lock: to add it again succeeds, and so does to remove it again.
		bot.Label(id, strings.ToUpper(name))
		site.Stranger.Label(id, name)
		has(name)
		var race sync.Once
		site.Intercept(func(_ http.ResponseWriter, r *http.Request, pass func()) {
			if r.Method == http.MethodDelete && bot.Sent(r) {
				race.Do(func() { site.Stranger.Unlabel(id, name) })
			}
			pass()
		})
		bot.Unlabel(id, strings.ToLower(name))
		has()
		writes := site.Writes()
		bot.Unlabel(id, name)
		bot.Unlabel(id, "typo")
		same(t, site.Writes(), writes)

		// More than either host grants on one page.
		want := []string{name}
		for i := range 101 {
			want = append(want, fmt.Sprint("label-", i))
			post(t, site, "/labels", fmt.Sprintf(`{"name": "label-%d", "color": "ffffff"}`, i))
		}
		sorted := cmpopts.SortSlices(strings.Compare)
		of(bot.Labels(ctx)).is(t, want, sorted)
		site.Intercept(func(_ http.ResponseWriter, r *http.Request, pass func()) { // as a Gitea that always pages
			if !r.URL.Query().Has("page") {
				r.URL.RawQuery += "&page=1"
			}
			pass()
		})
		of(bot.Labels(ctx)).is(t, want, sorted)
	})
}

// post does as the maintainer what the client would refuse to, or take long over.
func post(t *testing.T, site *forgetest.Site, path, body string) {
	t.Helper()
	api := "/api/v1"
	if site.IsGitHub() {
		api = "/api/v3"
	}
	req := of(http.NewRequestWithContext(t.Context(), http.MethodPost, site.Repo.URL+api+"/repos/"+site.Repo.Name+path, strings.NewReader(body))).ok(t)
	req.Header.Set("Authorization", "Bearer "+site.Maintainer.Token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	ok(t, err)
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("POST %s: %s", path, resp.Status)
	}
}

func TestGiteaLabelsOfOneName(t *testing.T) {
	t.Parallel()
	ctx, site := t.Context(), forgetest.Gitea(t)
	for range 2 {
		post(t, site, "/labels", `{"name": "ready", "color": "ffffff"}`)
	}
	one, both := site.Bot.OpenIssue("One", "", "ready"), site.Bot.OpenIssue("Both", "")
	post(t, site, "/issues/"+both.ID+"/labels", `{"labels": ["ready"]}`)
	same(t, of(site.Bot.Issue(ctx, both.ID)).ok(t).Labels, []string{"ready", "ready"})
	same(t, each(of(site.Bot.Issues(ctx, "ready")).ok(t), issueID), []string{one.ID, both.ID})
	site.Bot.Unlabel(both.ID, "ready")
	same(t, of(site.Bot.Issue(ctx, both.ID)).ok(t).Labels, nil)
}
