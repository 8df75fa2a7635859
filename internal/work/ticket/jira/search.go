package jira

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/work/forge/rest"
	"github.com/runloft/runloft/internal/work/ticket"
)

// pageSize is the most that a search may ask for. Jira grants fewer, the more fields it is to give.
const pageSize = 5000

// Issues returns the open tickets that have any of some labels, in any letter case, the oldest first.
func (p *Project) Issues(ctx context.Context, labels ...string) ([]ticket.Ticket, error) {
	// Labels mind letter case, so a light search first finds the spellings that are in use.
	found, err := p.search(ctx, " AND labels IS NOT EMPTY", []string{"labels"})
	spellings := map[string]bool{}
	for _, t := range found {
		for _, spelling := range t.Spellings(labels...) {
			spellings[quoted(spelling)] = true
		}
	}
	if err == nil && len(spellings) > 0 {
		found, err = p.search(ctx, " AND labels IN ("+strings.Join(slices.Sorted(maps.Keys(spellings)), ", ")+")", fields)
	}
	found = slices.DeleteFunc(found, func(t ticket.Ticket) bool { return t.Spellings(labels...) == nil })
	return found, p.wrap(err, "list the labelled tickets")
}

// Opened returns the open tickets that were made at or after a time, the oldest first.
func (p *Project) Opened(ctx context.Context, since time.Time) ([]ticket.Ticket, error) {
	// JQL reads a date in the account's own time zone, which is less than a day from UTC.
	clause := ""
	if day := since.UTC().AddDate(0, 0, -1); day.Unix() > 0 {
		clause = " AND created >= " + quoted(day.Format(time.DateOnly))
	}
	found, err := p.search(ctx, clause, fields)
	found = slices.DeleteFunc(found, func(t ticket.Ticket) bool { return t.CreatedAt.Before(since) })
	return found, p.wrap(err, "list the new tickets")
}

// search returns the project's open tickets that also meet some clauses, with only some fields.
// Jira's index lags, so it may miss a change of the last moments.
func (p *Project) search(ctx context.Context, clauses string, fields []string) (found []ticket.Ticket, err error) {
	query := struct {
		JQL    string   `json:"jql"`
		Fields []string `json:"fields"`
		Size   int      `json:"maxResults"`
		Token  string   `json:"nextPageToken,omitempty"`
	}{JQL: "project = " + quoted(p.key) + " AND statusCategory != Done" + clauses + " ORDER BY created ASC, key ASC", Fields: fields, Size: pageSize}
	seen := map[string]bool{}
	for range maxPages {
		var page struct {
			Issues []issue `json:"issues"`
			Token  string  `json:"nextPageToken"`
		}
		if err := p.do(ctx, rest.Request{Method: http.MethodPost, URL: "/search/jql", Body: query, Into: &page}); err != nil {
			return nil, err
		}
		for _, i := range page.Issues {
			if t := p.public(i); t.Open && p.owns(t.ID) && !seen[t.ID] { // JQL also takes the key for another project's name
				seen[t.ID], found = true, append(found, t)
			}
		}
		if query.Token = page.Token; page.Token != "" {
			continue
		}
		if found == nil {
			err = p.visible(ctx)
		}
		return found, err
	}
	return nil, errEndless
}

var jqlEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// quoted returns a value as a string of JQL.
func quoted(value string) string { return `"` + jqlEscapes.Replace(value) + `"` }
