package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

// longHistory is a little over two first stretches of sessions, three to each time, whose title and prompt have the same words.
// Three of them, on the edge between the second stretch and the third, have those in another order.
const longHistory = `
	INSERT INTO ops.runs (run_id, kind, status, started_at, agent, title)
	SELECT gen_random_uuid(), 'session', 'ended', now() - interval '1 day' - n / 3 * interval '1 hour', 'claude',
	    CASE WHEN n BETWEEN 10001 AND 10003 THEN 'Cart bug' ELSE 'Bug cart' END
	FROM generate_series(0, 10100) n;
	INSERT INTO ops.run_facets VALUES ('agent', 'claude');
	INSERT INTO ops.run_events (run_id, seq, occurred_at, kind, level, imported, message) SELECT run_id, 1, started_at, 'prompt', 'info', true, title FROM ops.runs;
	INSERT INTO ops.search_entries (run_id, seq, occurred_at, words) SELECT run_id, 1, started_at, ops.words(title) FROM ops.runs;
	ANALYZE ops.runs, ops.search_entries`

func TestASearchThatRunsOutOfTimeGoesOn(t *testing.T) {
	app, ada := setUp(t)
	_, err := app.DB.Pool.Exec(t.Context(), longHistory)
	expect.NoError(t, err)
	const found, absent = `?q="cart+bug"`, `?q="bug+bug"`
	ada.Visit("/runs"+found).WantCount("[data-row]", 3).WantText(".tabs", "All 3").WantCount("[rel=next]", 0)
	app.Hurry(50 * time.Millisecond) // so each request reads one stretch

	var lengths []int
	for cursor := new(""); cursor != nil; {
		list := apptest.As[api.RunList](app.Admin().Get("/runs" + found + "&cursor=" + *cursor).Want(http.StatusOK))
		lengths, cursor = append(lengths, len(list.Runs)), list.NextCursor
	}
	expect.Equal(t, "the lengths of the API's pages", lengths, []int{0, 1, 2})

	// Few runs pass one of these filters, so the search is whole at once.
	_, err = app.DB.Pool.Exec(t.Context(), "UPDATE ops.runs SET person = 'bo', repo = 'acme/shop' WHERE title = 'Cart bug'")
	expect.NoError(t, err)
	for filters, hits := range map[string]int{"&person=bo": 3, "&repo=acme/shop&agent=claude": 3, "&person=bo&agent=codex": 0, "&project=none": 0} {
		ada.Visit("/search"+found+filters).WantCount("[data-row]", hits).WantCount("[rel=next]", 0)
	}
	ada.Visit("/search"+found+"&agent=claude").WantText(".empty", "Nothing found yet")

	ada.Visit("/runs"+found).WantText(".tabs", "Ended")

	for path, nothing := range map[string]string{"/runs": "No runs match", "/search": "No prompt, command or error"} {
		first := ada.Visit(path+found).WantText(".empty", "Nothing found yet", "Searched back to").WantCount("[hx-trigger^=every]", 0)
		second := ada.Visit(first.Href("[rel=next]")).WantCount("[data-row]", 1).WantText("#found footer", "Searched back to").WantCount("a:contains(First)", 0)
		ada.Visit(second.Href("[rel=next]")).WantCount("[data-row]", 2).WantText("#found footer", "First page").WantCount("[rel=next]", 0)

		page := ada.Visit(path + absent)
		for range 2 {
			page = ada.Visit(page.Href("[rel=next]"))
		}
		page.WantText(".empty", nothing)
		filled := ada.Visit(path + found + "&limit=1")
		ada.Visit(filled.Href("[rel=next]")).WantCount("[data-row]", 1).WantText("#found footer", "Next page")
		ada.Visit(strings.Replace(second.Href("[rel=next]"), "cart", "bug", 1)).WantText(".empty", "No older matches")
	}

	t.Run("in a browser", func(t *testing.T) {
		b := newBrowser(t, app.URL)
		b.signIn(app.Link("bo", queries.RoleViewer))
		b.open("/search" + absent)
		b.do(chromedp.WaitVisible(css("#found > .empty")))
		b.want("document.querySelector('#found strong').innerText", "Nothing found")
		const rowsAndFooter = "[new Set([...rows.querySelectorAll('[data-row]')].map(a => a.href)).size, document.querySelector('#found footer')?.innerText]"
		for _, path := range []string{"/runs", "/search"} {
			for limit, want := range map[string]string{"50": "3,", "2": "2,Next page →"} {
				b.open(path + found + "&limit=" + limit)
				b.do(chromedp.WaitVisible(css("#found:not(:has([hx-get])) #rows")))
				b.want(rowsAndFooter, want)
			}
		}
	})

	// Few runs may still have too many entries.
	_, err = app.DB.Pool.Exec(t.Context(), `
		INSERT INTO ops.search_entries (run_id, seq, occurred_at, words)
		SELECT run_id, seq, started_at, ops.words(title) FROM ops.runs, generate_series(2, 1700) seq WHERE person = 'bo'`)
	expect.NoError(t, err)
	ada.Visit("/search"+found+"&person=bo").WantText(".empty", "Nothing found yet")
}
