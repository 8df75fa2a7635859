package demo

import (
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/queries"
)

var (
	admin = auth.Actor{Name: "admin", Role: queries.RoleAdmin}
	alice = auth.Actor{Name: "alice", Role: queries.RoleReviewer}
	bob   = auth.Actor{Name: "bob", Role: queries.RoleReviewer}
	carol = auth.Actor{Name: "carol", Role: queries.RoleViewer}

	users = []auth.Actor{admin, alice, bob, carol}
)

var tokens = []auth.NewToken{
	{Name: "admin's laptop", Role: queries.RoleAgent, Owner: admin.Name},
	{Name: "alice's laptop", Role: queries.RoleAgent, Owner: alice.Name},
	{Name: "bob's laptop", Role: queries.RoleAgent, Owner: bob.Name},
	{Name: "carol's laptop", Role: queries.RoleAgent, Owner: carol.Name},
	{Name: "registry sync", Role: queries.RoleCI},
}

// agent is a program with a model. The names are real, but every figure is made
// up, and says nothing of the product.
type agent struct {
	name, model string
	share       int
	shell       string   // its tool for commands
	bestAt      *routine // where it makes half its usual mistakes
	mistakes    float64  // this, slowness and sprawl multiply a job's figures
	slowness    float64
	sprawl      float64
	terseness   float64 // the chance that a run leaves out its plan's evidence
	inputPrice  float64 // dollars for a million tokens; 0 if it reports no cost
	writesCache bool
}

var agents = []agent{
	{name: "claude", model: "claude-opus-4-8", share: 26, shell: "Bash", bestAt: fixIssue, mistakes: 0.8, slowness: 1.1, sprawl: 1, inputPrice: 5, writesCache: true},
	{name: "claude", model: "claude-sonnet-4-6", share: 14, shell: "Bash", bestAt: writeTests, mistakes: 1.1, slowness: 0.9, sprawl: 1.1, inputPrice: 3, writesCache: true},
	{name: "codex", model: "gpt-5.5", share: 30, shell: "exec_command", bestAt: fixCI, mistakes: 0.9, slowness: 1.2, sprawl: 0.75, terseness: 0.05, inputPrice: 5},
	{name: "gemini", model: "gemini-3.5-flash", share: 17, shell: "run_shell_command", bestAt: updateDependencies, mistakes: 1.4, slowness: 0.65, sprawl: 1.25, terseness: 0.1},
	{name: "pi", model: "gpt-5.4", share: 13, shell: "bash", bestAt: fixIssue, mistakes: 1.3, slowness: 0.8, sprawl: 0.9, terseness: 0.2, inputPrice: 2.5},
}

// routine is how a built-in skill goes for this team. See task.words for the {names}.
type routine struct {
	skill    string
	share    int
	pace     time.Duration // of a step
	lines    float64       // that it changes
	mistakes float64       // the chance that a VERIFY fails
	hangs    float64       // the chance that it runs out of time
	files    []string

	title, ref, plan, patch, summary string
}

var (
	fixIssue = &routine{
		skill: "fix-issue", share: 33, pace: 110 * time.Second, lines: 34, mistakes: 0.24, hangs: 0.025,
		files: []string{"{file}", "{test}"}, title: "{bug}", ref: "fix/{slug}",
		plan:    "Reproduced it: {cause}. I will add a failing test, and then fix {file}.",
		patch:   "{fix}, with a test for the reported case.",
		summary: "{fix}. Before, {cause}.",
	}
	fixCI = &routine{
		skill: "fix-ci", share: 17, pace: 95 * time.Second, lines: 22, mistakes: 0.46, hangs: 0.07,
		files: []string{"{test}"}, title: "Fix the red build on fix/{slug}", ref: "fix/{slug}",
		plan:    "The build fails in {test}, whose fixture predates this branch's change to {subject}.",
		patch:   "Brought the fixture up to date, and left the assertions as they were.",
		summary: "The build passes again. The fixture for {subject} was out of date.",
	}
	writeTests = &routine{
		skill: "write-tests", share: 15, pace: 140 * time.Second, lines: 150, mistakes: 0.32,
		files: []string{"{test}"}, title: "Add tests for {subject}", ref: "test/{slug}",
		plan:    "The error paths of {file} have no tests. I will cover them, and the boundaries.",
		patch:   "Added the cases, and saw each fail with {file} broken on purpose.",
		summary: "The tests of {subject} now cover its error paths and boundaries.",
	}
	updateDependencies = &routine{
		skill: "update-dependencies", share: 12, pace: 55 * time.Second, lines: 16, mistakes: 0.18,
		files: []string{"{manifest}", "{lock}"}, title: "Bump {package} to {version}", ref: "deps/{package}-{version}",
		patch:   "Raised {package} to {version}, and refreshed {lock}.",
		summary: "{package} is at {version}. Its changelog lists no breaking change.",
	}
	reviewPR = &routine{
		skill: "review-pr", share: 23, pace: 50 * time.Second,
		files: []string{"{file}", "{test}"}, title: "Review: {fix}", ref: "fix/{slug}",
		plan:    "The change is to {subject}. I will read the callers of {file}, and then run the checks.",
		summary: "The checks pass, and the change covers the case where {cause}.",
	}
	// It has no share: it runs only at docsUpdates, too seldom to be ranked.
	updateDocs = &routine{
		skill: "update-docs", pace: 70 * time.Second, lines: 44,
		files: []string{"docs/{slug}.md"}, title: "Update the docs on {subject}", ref: "docs/{slug}",
		plan:    "docs/{slug}.md no longer matches {file}.",
		patch:   "Rewrote the section, and checked its example against the code.",
		summary: "The page on {subject} matches the code again.",
	}

	jobs        = []*routine{fixIssue, fixCI, writeTests, updateDependencies, reviewPR}
	docsUpdates = []moment{{20, 15}, {11, 11}, {3, 16}}
)

// remarks are what a review may find.
var remarks = []string{
	"No test covers the empty case.",
	"This error is dropped, so the caller sees a success.",
	"The comment still describes the old behaviour.",
	"This limit is also written out in the test. Name it once.",
}
