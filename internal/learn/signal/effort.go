package signal

import (
	"fmt"
	"slices"
	"time"

	"github.com/runloft/runloft/queries"
)

// A file churns if it is edited this often in this many rounds, or twice as often in any number.
const (
	churnEdits  = 5
	churnRounds = 3
)

// editChurn finds a file that a run comes back to again and again. A command, or a word from a person, ends a round.
func editChurn(r Run) (findings []finding) {
	var files []string
	edits := map[string][]int{}
	for i, e := range r.Events {
		if e.edited() && e.Command != "" {
			file := e.file()
			if edits[file] = append(edits[file], i); len(edits[file]) == churnEdits {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		all, rounds := edits[file], 1
		var rework []int
		for n := 1; n < len(all); n++ {
			if slices.ContainsFunc(r.Events[all[n-1]:all[n]], func(e Event) bool { return e.byPerson() || e.works() }) {
				rounds++
			}
			if rounds > 1 || n >= churnEdits {
				rework = append(rework, all[n])
			}
		}
		if rounds >= churnRounds || len(all) >= 2*churnEdits {
			findings = append(findings, finding{
				subject: r.local(file, "Agents%s edit "+code(file)+" over and over"), rests: all, wasted: rework,
				example: fmt.Sprintf("One run edited %s %d times.", code(file), len(all)),
			})
		}
	}
	return findings
}

// Without a budget, a run overruns at this many times the repository's usual, and a dollar or a million tokens above it.
const farAbove = 4

// budgetOverrun finds a run that took more than its budget. It rests on the event at about which that ran out.
func budgetOverrun(r Run) []finding {
	if r.Subagent || len(r.Events) == 0 {
		return nil
	}
	total, title := r.total(), "Some runs%s cost far more than is usual there"
	var limit Spend
	switch b := r.Budget; {
	case b != nil:
		limit, title = Spend{Tokens: int64(b.MaxTokens), Time: time.Duration(b.MaxDurationS) * time.Second, USD: &b.MaxCostUSD}, "Runs%s pass their budget"
	case r.Usual.CostUSD > 0 && r.CostUSD != nil:
		limit.USD = new(max(farAbove*r.Usual.CostUSD, r.Usual.CostUSD+1))
	case r.Usual.Tokens > 0:
		limit.Tokens = max(farAbove*r.Usual.Tokens, r.Usual.Tokens+1e6)
	}

	f := finding{subject: r.local("budget", title)}
	check := func(spent, limit float64, format string) {
		if share := 1 - limit/spent; limit > 0 && share > f.share {
			f.share, f.example = share, fmt.Sprintf("One run took "+format+", against a limit of "+format+".", spent, limit)
		}
	}
	check(float64(total.Tokens), float64(limit.Tokens), "%.0f tokens")
	check(total.Time.Minutes(), limit.Time.Minutes(), "%.1f minutes")
	if total.USD != nil && limit.USD != nil {
		check(*total.USD, *limit.USD, "$%.2f")
	}
	if f.share == 0 {
		return nil
	}
	f.rests = []int{int((1 - f.share) * float64(len(r.Events)-1))}
	return []finding{f}
}

// fastWithin is the longest that a fast resolution may take, less its pauses.
const fastWithin = 15 * time.Minute

// fastResolution finds a run that made a change and proved it, unaided, with no mishap and for no more than is usual.
// One test run may fail, as it does when the test is written first. Its subject is the check that it used.
func fastResolution(r Run) []finding {
	spent, usual := float64(max(r.Tokens, 1)), float64(r.Usual.Tokens)
	if !r.Succeeded || r.Subagent || usual > 0 && spent > usual {
		return nil
	}
	lastEdit, check, redRuns := -1, -1, 0
	for i, e := range r.Events {
		switch {
		case e.Kind == queries.EventHumanIntervention, e.mistake() && e.Kind != queries.EventTestRun:
			return nil
		case e.edited():
			lastEdit = i
		case e.Kind == queries.EventTestRun && e.succeeded():
			check = i
		case e.Kind == queries.EventTestRun:
			redRuns++
		}
	}
	if lastEdit < 0 || check < lastEdit || redRuns > 1 || r.total().Time > fastWithin {
		return nil
	}
	test := r.Events[check]
	return []finding{{
		subject: r.local(test.program(), "Fast, clean runs%s check their change with "+code(test.program())),
		rests:   []int{lastEdit, check}, share: min(usual/spent-1, farAbove),
		example: "One run made its change and passed " + test.quoted() + ", with no mishap.",
		remedy:  "Check your change with " + code(test.gist()) + ".",
	}}
}
