package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/work/forge/rest"
	"github.com/runloft/runloft/internal/work/ticket"
)

type issue struct {
	Number    id        `json:"number"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	User      account   `json:"user"`
	URL       string    `json:"html_url"`
	State     string    `json:"state"`
	Labels    []label   `json:"labels"`
	CreatedAt time.Time `json:"created_at"`
	Pull      *struct{} `json:"pull_request"`
}

func (i issue) key() string { return i.Number.String() }

func (i issue) public() ticket.Ticket {
	return ticket.Ticket{
		ID: i.Number.String(), Title: i.Title, Body: i.Body, Author: i.User.Login, URL: i.URL,
		Open: i.State == "open", Labels: names(i.Labels), CreatedAt: i.CreatedAt,
	}
}

func (h *Host) issueURL(issueID string) string { return h.root + "/issues/" + url.PathEscape(issueID) }

// Issues returns the open issues that have any of some labels, in any letter case, the oldest first.
func (h *Host) Issues(ctx context.Context, labels ...string) ([]ticket.Ticket, error) {
	// Gitea's own filter minds letter case, and lets everything through for a
	// label that it does not know. GitHub's takes a comma for "and".
	filters := []string{""}
	if h.github && !strings.Contains(strings.Join(labels, ""), ",") {
		filters = nil
		for _, label := range labels {
			filters = append(filters, "&labels="+url.QueryEscape(label))
		}
	}
	issues, err := h.open(ctx, filters...)
	return slices.DeleteFunc(issues, func(t ticket.Ticket) bool { return t.Spellings(labels...) == nil }), h.wrap(err, "list the labelled issues")
}

// Opened returns the open issues that were made at or after a time, the oldest first.
func (h *Host) Opened(ctx context.Context, since time.Time) ([]ticket.Ticket, error) {
	changedSince := ""
	if !since.IsZero() {
		changedSince = "&since=" + since.UTC().Add(-time.Second).Format(time.RFC3339)
	}
	issues, err := h.open(ctx, changedSince)
	return slices.DeleteFunc(issues, func(t ticket.Ticket) bool { return t.CreatedAt.Before(since) }), h.wrap(err, "list the new issues")
}

// open returns the open issues that pass any of some filters, the oldest first.
func (h *Host) open(ctx context.Context, filters ...string) (issues []ticket.Ticket, err error) {
	var all []issue
	for _, filter := range filters {
		if !h.github {
			filter += "&type=issues"
		}
		passed, err := list[issue](ctx, h, h.root+"/issues?state=open"+filter)
		if err != nil {
			return nil, err
		}
		all = append(all, passed...)
	}
	slices.SortFunc(all, func(a, b issue) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.Number, b.Number))
	})
	for _, i := range slices.CompactFunc(all, func(a, b issue) bool { return a.Number == b.Number }) {
		if i.Pull == nil {
			issues = append(issues, i.public())
		}
	}
	return issues, nil
}

// Issue returns an issue, open or closed. A pull request's number is [ErrNotFound].
func (h *Host) Issue(ctx context.Context, issueID string) (ticket.Ticket, error) {
	var got issue
	err := h.get(ctx, h.issueURL(issueID), &got)
	if err == nil && got.Pull != nil {
		err = fmt.Errorf("%w: it is a pull request", ErrNotFound)
	}
	if err != nil {
		return ticket.Ticket{}, h.wrap(err, "read issue #"+issueID)
	}
	return got.public(), nil
}

// CreateIssue opens an issue.
func (h *Host) CreateIssue(ctx context.Context, title, body string) (ticket.Ticket, error) {
	var got issue
	if err := h.create(ctx, h.root+"/issues", wording{title, body}, &got); err != nil {
		return ticket.Ticket{}, h.wrap(err, "create an issue")
	}
	return got.public(), nil
}

type wording struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// Comment writes on an issue or a pull request. After an error the comment may be there all the same.
func (h *Host) Comment(ctx context.Context, issueID, body string) error {
	err := h.create(ctx, h.issueURL(issueID)+"/comments", struct {
		Body string `json:"body"`
	}{body}, nil)
	return h.wrap(h.orMissing(ctx, issueID, err), "comment on #"+issueID)
}

// orMissing looks behind a server's error, which is Gitea's answer for the timeline or the comments of an issue that it lacks.
func (h *Host) orMissing(ctx context.Context, issueID string, err error) error {
	if !h.github && rest.Refused(err, http.StatusInternalServerError, "") {
		if missing := h.get(ctx, h.issueURL(issueID), nil); errors.Is(missing, ErrNotFound) {
			return missing
		}
	}
	return err
}
