package board

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/runloft/runloft/internal/base/audit"
	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/fault"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/ledger/failure"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/forge"
	"github.com/runloft/runloft/internal/work/outcome"
	"github.com/runloft/runloft/internal/work/prompt"
	"github.com/runloft/runloft/queries"
)

const (
	listedRuns = 5
	maxExample = 1500 // bytes
	maxAddress = 7500 // a host refuses a longer one
)

// Evidence is a failure group, as an issue tells of it.
type Evidence struct {
	Pages       string // the server's address
	Group       queries.FailureGroup
	Mode        queries.FailureMode
	Totals      queries.OccurrenceSummariseRow
	Example     queries.Event
	Occurrences []queries.OccurrenceListRow
}

func (e Evidence) title() string {
	return outcome.Inert(strings.ToValidUTF8(e.Group.Title[:min(len(e.Group.Title), 200)], ""))
}

func (e Evidence) body(withRunbook bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Agents have met [this failure](%s/failures/%s).\n\n- Occurrences: %d\n- Runs: %d\n- First seen: %s\n- Last seen: %s\n",
		e.Pages, e.Group.Fingerprint, e.Totals.Occurrences, e.Totals.Runs, e.Group.FirstSeenAt.UTC().Format("2006-01-02"), e.Group.LastSeenAt.UTC().Format("2006-01-02"))
	example := strings.TrimSpace(e.Example.Command + "\n" + e.Example.Message)
	if len(example) > maxExample { // the cause is as often at the end
		head, tail := session.Ends(example, example, maxExample/2)
		example = strings.ToValidUTF8(head+"\n…\n"+tail, "")
	}
	fmt.Fprintf(&text, "\n## An occurrence\n\n%s\n\n", prompt.Fenced(example))
	for _, o := range e.Occurrences[:min(len(e.Occurrences), listedRuns)] {
		fmt.Fprintf(&text, "- [%s, event %d](%s/runs/%s?from=%[2]d)\n", o.OccurredAt.UTC().Format("2006-01-02 15:04 UTC"), o.Seq, e.Pages, o.RunID)
	}
	if e.Mode.Code == registry.Unclassified { // its runbook is about Runloft, and would mislead an agent
		return text.String()
	}
	fmt.Fprintf(&text, "\n## Runbook\n\nThe failure mode is [%s](%s/failures/modes/%[1]s).\n", e.Mode.Code, e.Pages)
	if withRunbook {
		fmt.Fprintf(&text, "\n> %s\n", strings.ReplaceAll(strings.TrimSpace(e.Mode.RunbookText), "\n", "\n> "))
	}
	return text.String()
}

// Tracker is a repository in which an issue can be opened.
type Tracker struct {
	Repo string
	Form string // the host's own, filled in; empty if this server has the token, and can open the issue itself
}

// Trackers returns where an issue about a failure can be opened.
func (s *Service) Trackers(ctx context.Context, e Evidence) (trackers []Tracker, err error) {
	repos, err := s.registry.Repos(ctx)
	for _, repo := range repos {
		t := Tracker{Repo: repo.Name}
		for _, withRunbook := range []bool{true, false} {
			if s.getenv(repo.TokenEnv) == "" && (t.Form == "" || len(t.Form) > maxAddress) {
				t.Form = repo.Page() + "/issues/new?" + url.Values{"title": {e.title()}, "body": {e.body(withRunbook)}}.Encode()
			}
		}
		trackers = append(trackers, t)
	}
	return trackers, err
}

// OpenIssue returns the address of a new issue, which it notes on the group. It adds no label: starting an agent is a trusted person's act.
func (s *Service) OpenIssue(ctx context.Context, actor auth.Actor, name string, e Evidence) (string, error) {
	if err := actor.Require(auth.SteerWork); err != nil {
		return "", err
	}
	repo, err := s.repo(ctx, name)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(s.getenv(repo.TokenEnv))
	if token == "" {
		return "", fault.Conflict.New("This server cannot write to %s, because %s is not set for it.", repo.Name, repo.TokenEnv)
	}
	issue, err := forge.New(repo, token).CreateIssue(ctx, e.title(), e.body(true))
	if err != nil {
		return "", fault.Conflict.New("The host did not open the issue: %v.", err)
	}
	if err := audit.Record(ctx, s.db.Queries, audit.Entry{
		At: s.now(), By: actor.Signature(), Action: audit.OpenIssue, Subject: "group " + e.Group.Fingerprint,
		Detail: actor.Who() + " opened " + issue.URL + ".", Link: "/failures/" + e.Group.Fingerprint,
	}); err != nil {
		return "", err
	}
	return issue.URL, s.failures.Triage(ctx, actor, e.Group.Fingerprint, failure.Decision{Action: failure.Annotate, Note: "Opened " + issue.URL})
}
