package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/runloft/runloft/internal/work/gate"
	"github.com/runloft/runloft/internal/work/worker"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

type runOnceCommand struct {
	workerFlags
	Issue  issueID `placeholder:"N" help:"Take this issue. By default, the oldest that is due."`
	DryRun bool    `help:"Say where each issue stands, and change nothing."`
}

// issueID is an issue's number, which may be typed with its #.
type issueID string

// UnmarshalText is called by the parser.
func (i *issueID) UnmarshalText(text []byte) error {
	number := strings.TrimLeft(strings.TrimSpace(string(text)), "#0")
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return fmt.Errorf("%q is not an issue's number", text)
	}
	*i = issueID(number)
	return nil
}

type roundResult struct {
	worker.Round
	dryRun bool
}

func (r roundResult) String() string {
	if r.Outcome != nil {
		return outcomeResult{*r.Outcome}.String()
	}
	if len(r.Issues) == 0 {
		return "There is no issue to work on. A trusted person starts one with the label agent-ready."
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ISSUE\tPHASE\tWHY")
	next := "Nothing is due."
	for _, s := range r.Issues {
		fmt.Fprintf(table, "%s\t%s\t%s\n", gate.Subject(s.Repo, s.Issue), s.Phase, oneLine(s.Why+" "+s.Held))
		if s.Due && s.Held != "" && next == "Nothing is due." {
			next = "Nothing can be taken now."
		}
		if s.Due && s.Held == "" && r.dryRun && strings.HasPrefix(next, "Nothing") {
			next = "Without --dry-run, this would take " + gate.Subject(s.Repo, s.Issue) + "."
		}
	}
	_ = table.Flush() // into memory
	return text.String() + "\n" + next
}

func (c runOnceCommand) Run(ctx context.Context, e *environment) error {
	c.rehearsal = c.DryRun
	return e.withWorker(ctx, c.workerFlags, func(w *worker.Worker, _ api.Services) error {
		round, err := w.Once(ctx, string(c.Issue), c.DryRun)
		if err == nil || round.Outcome != nil || len(round.Issues) > 0 {
			err = errors.Join(err, e.print(roundResult{Round: round, dryRun: c.DryRun}))
		}
		switch o := round.Outcome; {
		case err != nil || o == nil:
			return err
		case len(o.PublicationErrors) > 0:
			return errors.New("the outcome was not published in full")
		case o.Status == queries.RunFailed || o.Status == queries.RunCancelled:
			return fmt.Errorf("the run ended as %s", o.Status)
		}
		return nil
	})
}
