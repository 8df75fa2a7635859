package source_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/ticket"
	"github.com/runloft/runloft/internal/work/ticket/source"
)

func TestReading(t *testing.T) {
	eachTracker(t, func(t *testing.T, s tracker) {
		ctx := t.Context()
		ids := func(tickets []ticket.Ticket, err error) (ids []string) {
			t.Helper()
			expect.NoError(t, err)
			for _, found := range tickets {
				ids = append(ids, found.ID)
			}
			return ids
		}
		expect.Equal(t, "an empty source", ids(s.Opened(ctx, time.Time{})), nil)

		const body = "Round in `Cart.Total`, as [the spec](https://r.test) says:\n\n```go\nreturn a < b\n```"
		var wanted []string
		for range 4 {
			wanted = append(wanted, s.OpenIssue("Wanted", body, "auto"))
		}
		closed, other := s.OpenIssue("Closed", "", "auto"), s.OpenIssue("Other", "")
		s.CloseIssue(closed)

		first, err := s.Issue(ctx, wanted[0])
		expect.NoError(t, err)
		expect.Equal(t, "a ticket", first, ticket.Ticket{
			ID: wanted[0], Title: "Wanted", Body: body, Author: s.name, URL: first.URL, Open: true, Labels: []string{"auto"}, CreatedAt: first.CreatedAt,
		})
		if !strings.HasSuffix(first.URL, "/"+first.ID) || time.Since(first.CreatedAt).Abs() > 10*time.Minute {
			t.Errorf("got the page %s and the time %s", first.URL, first.CreatedAt)
		}
		expect.Equal(t, "those labelled", ids(s.Issues(ctx, "aUTO")), wanted)
		expect.Equal(t, "those with an unknown label", ids(s.Issues(ctx, "typo")), nil)
		expect.Equal(t, "those opened since the first", ids(s.Opened(ctx, first.CreatedAt)), append(wanted, other))
		expect.Equal(t, "those opened later", ids(s.Opened(ctx, time.Now().Add(time.Minute))), nil)
		one, both := s.OpenIssue("One", "", "hitl"), s.OpenIssue("Both", "", "auto", "hitl")
		expect.Equal(t, "those with any of some labels", ids(s.Issues(ctx, "hitl", "typo", "auto")), append(wanted, one, both))
		if got, err := s.Issue(ctx, closed); err != nil || got.Open {
			t.Errorf("got %+v and %v for a closed ticket", got, err)
		}

		_, issue := s.Issue(ctx, s.missing)
		_, timeline := s.Timeline(ctx, s.missing)
		for _, err := range []error{issue, timeline, s.AddLabel(ctx, s.missing, "auto"), s.RemoveLabel(ctx, s.missing, "auto"), s.Comment(ctx, s.missing, "Hello")} {
			if !errors.Is(err, ticket.ErrNotFound) {
				t.Errorf("got %v for a missing ticket", err)
			}
		}
	})
}

func TestHistory(t *testing.T) {
	eachTracker(t, func(t *testing.T, s tracker) {
		const comment = "> $(exit 1) \"é\" <b>\n\n[Run](https://r.test)\n\n<!-- runloft:0b9f6c1e-8f0a-4c55-9d0e-2f6a7b8c9d10 -->"
		ctx := t.Context()
		bot, err := s.Account(ctx)
		expect.NoError(t, err)
		id := s.OpenIssue("A ticket", "Its body is no comment", "auto")
		expect.NoError(t, errors.Join(s.AddLabel(ctx, id, "hitl"), s.AddLabel(ctx, id, "HITL"), s.RemoveLabel(ctx, id, "AUTO"), s.RemoveLabel(ctx, id, "auto")))
		s.EditTitle(id, "Renamed")
		expect.NoError(t, s.Comment(ctx, id, comment))
		s.EditBody(id, "Rewritten")
		s.Label(id, "auto")
		s.Say(id, "1")

		want := []ticket.Entry{
			{Kind: ticket.Labelled, Actor: s.name, Label: "auto"},
			{Kind: ticket.Labelled, Actor: bot, Label: "hitl"},
			{Kind: ticket.Unlabelled, Actor: bot, Label: "auto"},
			{Kind: ticket.Edited, Actor: s.name},
			{Kind: ticket.Commented, Actor: bot, Body: comment},
			{Kind: ticket.Edited, Actor: s.name},
			{Kind: ticket.Labelled, Actor: s.name, Label: "auto"},
			{Kind: ticket.Commented, Actor: s.name, Body: "1"},
		}
		if s.hidesBodyEdits {
			want = slices.Delete(want, 5, 6)
		}
		now, err := s.Issue(ctx, id)
		expect.NoError(t, err)
		expect.Equal(t, "the ticket", append(slices.Sorted(slices.Values(now.Labels)), now.Title, now.Body), []string{"auto", "hitl", "Renamed", "Rewritten"})
		got, err := s.Timeline(ctx, id)
		expect.NoError(t, err)
		seen, last := map[string]bool{}, now.CreatedAt
		for i, e := range got {
			key := string(e.Kind) + e.ID
			if e.ID == "" || seen[key] || e.At.Before(last) {
				t.Errorf("%+v has no id of its own, or is before %s", e, last)
			}
			seen[key], last = true, e.At
			got[i].ID, got[i].At, got[i].TitleOnly = "", time.Time{}, false // only a git host says that
		}
		expect.Equal(t, "the timeline", got, want)
	})
}

func TestAFaultyVariableIsNamedAndNotShown(t *testing.T) {
	env := map[string]string{"JIRA_EMAIL": "bot@example.test", "TOKEN": "secret", "SITE": "https://bot:secret@jira.test"}
	for want, tickets := range map[string]repository.Tickets{
		"set $JIRA_URL, $JIRA_API_TOKEN": {Jira: "SHOP"},
		"$SITE is not the address":       {Jira: "SHOP", URLEnv: "SITE", TokenEnv: "TOKEN"},
		"needs $TRACKER":                 {Command: []string{"true"}, Env: []string{"TOKEN", "TRACKER"}},
	} {
		_, err := source.Open(repository.Repo{Name: "acme/shop", Tickets: tickets}, nil, func(name string) string { return env[name] })
		expect.Text(t, fmt.Sprint(err), "acme/shop", want)
		expect.NoText(t, fmt.Sprint(err), "secret")
	}
}
