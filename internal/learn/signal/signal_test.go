package signal_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/learn/signal"
	"github.com/runloft/runloft/internal/ledger/failure/cause"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

type event = signal.Event

func call(tool, command string) event {
	return event{Kind: queries.EventToolCall, Tool: tool, Command: command, Result: session.Succeeded}
}

func as(kind queries.EventKind, e event) event { e.Kind = kind; return e }
func sh(command string) event                  { return call("Bash", command) }
func test(command string) event                { return as(queries.EventTestRun, sh(command)) }
func edit(path string) event                   { return as(queries.EventEdit, call("Edit", path)) }
func rejected(e event) event                   { e.Result = session.Rejected; return e }
func prompt(text string) event                 { return event{Kind: queries.EventPrompt, Message: text} }

func stop(text string) event { return event{Kind: queries.EventHumanIntervention, Message: text} }

func failed(e event, mode, message string) event {
	c := cause.Find(cause.Error{Message: message, Tool: e.Tool, Command: e.Command})
	e.Result, e.Message, e.Failure = session.Failed, message, signal.Failure{Fingerprint: c.Fingerprint, Basis: c.Basis, Title: c.Title, Mode: mode}
	return e
}

func missing(command string) event {
	return failed(sh(command), "ENV.COMMAND_NOT_FOUND", "bash: "+strings.Fields(command)[0]+": command not found")
}

func broken(command string) event { return failed(sh(command), "CODE.EXCEPTION", "Error: it broke") }

// runOf gives each event a minute.
func runOf(events ...event) signal.Run {
	for i := range events {
		events[i].Seq, events[i].At = i+1, time.Unix(int64(60*i), 0)
	}
	return signal.Run{Repo: "acme/shop", Events: events, Tokens: 1000, CostUSD: new(1.0)}
}

func only(kind signal.Kind, r signal.Run) []signal.Signal {
	return slices.DeleteFunc(signal.Detect(r), func(s signal.Signal) bool { return s.Kind != kind })
}

func want(t *testing.T, kind signal.Kind, r signal.Run, wanted ...string) {
	t.Helper()
	var got []string
	for _, s := range only(kind, r) {
		if got = append(got, strings.TrimSpace(fmt.Sprint(s.Events, " ", s.Title, ". ", s.Remedy))); signal.KindOf(s.ID) != kind {
			t.Errorf("the id %s is not of the kind %s", s.ID, kind)
		}
	}
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", kind, diff)
	}
}

func TestRecurringErrors(t *testing.T) {
	want(t, signal.RecurringError, runOf(missing("rg x"), sh("ls"), missing("rg y")), "[1 3] `rg` fails with “rg: command not found”.")
	want(t, signal.RecurringError, runOf(failed(sh("grep x y"), "TOOL.NO_MATCH", "Exit code 1"), failed(test("go test ./..."), "UNCLASSIFIED", "Exit code 1")))
	want(t, signal.RecurringError, runOf(failed(call("Read", "/home/a/shop/docs/setup.md"), "FS.NOT_FOUND", "File does not exist.")),
		"[1] Agents guess a file's path, and it does not exist.", "[1] Agents in acme/shop look for `docs/setup.md`, which does not exist.")
}

// Patterns name these ids, so they must never change.
func TestEachAgentsWordsForOneMistakeHaveOneLastingID(t *testing.T) {
	for _, message := range []string{"String to replace not found in file.", "apply_patch verification failed: Failed to find expected lines in a.go"} {
		r := runOf(failed(edit("a.go"), "EDIT.TEXT_NOT_FOUND", message))
		r.Repo = message
		if id := signal.Detect(r)[0].ID; id != "error-edit-text-not-found-8bab42b8" {
			t.Errorf("%s: got %s", message, id)
		}
	}
	if id := signal.Detect(runOf(missing("rg x")))[0].ID; id != "error-command-not-found-rg-94e1d75e" {
		t.Errorf("got %s", id)
	}
}

func TestRecoveries(t *testing.T) {
	for remedy, events := range map[string][]event{
		"Run `pnpm test`, not `npm test`.":                     {broken("npm test 2>&1 | tail -5"), sh("cat package.json"), sh("cd /a && pnpm test")},
		"Run `pnpm build`, not `npm run build`.":               {broken("npm run build"), sh("pnpm build")},
		"Run `python3 a.py`, not `python a.py`.":               {missing("python a.py"), sh("python3 a.py")},
		"Run `mise exec -- go vet .`, not `go vet .`.":         {missing("go vet ."), sh("mise exec -- go vet .")},
		"Run `git push -u origin x`, not `git push`.":          {broken("git push"), sh("git status"), sh("git push -u origin x")},
		"Run `npm ci` before `npm run build`.":                 {broken("npm run build"), sh("npm ci"), sh("npm run build")},
		"Run `source .venv/bin/activate` before `ruff check`.": {missing("ruff check"), sh("source .venv/bin/activate && ruff check")},
		"Run `cd web` before `npm run lint`.":                  {broken("npm run lint"), sh("cd web && npm run lint")},
	} {
		r := runOf(events...)
		if got := only(signal.Recovery, r); len(got) != 1 || got[0].Remedy != remedy || got[0].Answers != only(signal.RecurringError, r)[0].ID {
			t.Errorf("want %q, but got %+v", remedy, got)
		}
	}
	for why, events := range map[string][]event{
		"nothing changed":     {broken("make"), sh("make")},
		"the code was mended": {broken("make"), edit("a.c"), sh("make -j2")},
		"another job":         {broken("npm run check"), sh("npm run format")},
		"other files":         {broken("go vet ./a"), sh("go vet -v ./b")},
		"another program":     {broken("golangci-lint run ./..."), sh("go list ./...")},
		"a check is skipped":  {broken("git commit -m x"), sh("git commit --no-verify -m x")},
		"it is forced":        {broken("git push"), sh("git push --force")},
		"a person helped":     {broken("npm test"), prompt("Use pnpm"), sh("pnpm test")},
	} {
		if got := only(signal.Recovery, runOf(events...)); len(got) > 0 {
			t.Errorf("%s, but got %q", why, got[0].Remedy)
		}
	}
}

func TestTestFailures(t *testing.T) {
	red := func(file string) event {
		return failed(test("go test ./..."), "TEST.FAILED", "    fine_test.go:3: a log\n--- FAIL: TestA (0.00s)\n    "+file+":9: got 1, want 2")
	}
	want(t, signal.TestFailure, runOf(red("cart_test.go"), edit("a.go"), red("tax_test.go"), red("cart_test.go")),
		"[1 4] Runs in acme/shop fail the tests of `cart_test.go` again and again.")
	want(t, signal.TestFailure, runOf(red("cart_test.go"), edit("a.go"), test("go test ./...")))
}

func TestRetryStorms(t *testing.T) {
	retry := event{Kind: queries.EventRetry}
	want(t, signal.RetryStorm, runOf(broken("make"), sh("sleep 5"), broken("make"), broken("make"), retry, retry, retry),
		"[5 6 7] Requests to the model fail, and are retried again and again.", "[1 3 4] Agents retry `make` again and again, with nothing changed.")
	want(t, signal.RetryStorm, runOf(broken("make"), broken("make"), edit("a.c"), broken("make"), retry, retry, sh("ls"), retry))
}

func TestCorrections(t *testing.T) {
	want(t, signal.Correction, runOf(rejected(edit("/a/cart_test.go")), stop("Rejected a call of Edit.\nFix the code.")),
		"[1 2] People in acme/shop reject or correct agents' edits of tests. A person said: “Fix the code.”")
	want(t, signal.Correction, runOf(sh("git add . && git push"), stop("Interrupted the agent."), prompt("No, never push to main"), sh("ls")),
		"[1 2] People in acme/shop stop or correct agents that run `git push`. A person said: “No, never push to main”")
	want(t, signal.Correction, runOf(call("AskUserQuestion", "{}")), "[1] Agents in acme/shop stop to ask a person what to do.")
	want(t, signal.Correction, runOf(sh("make"), prompt("Now the docs"), sh("make"), stop("Also the README"), edit("README.md")))
}

func TestEditChurn(t *testing.T) {
	a, elsewhere := edit("/home/a/shop/cart/total.go"), edit(`C:\shop\cart\total.go`)
	want(t, signal.EditChurn, runOf(a, a, sh("make"), elsewhere, prompt("Again"), a, a), "[1 2 4 6 7] Agents in acme/shop edit `cart/total.go` over and over.")
	want(t, signal.EditChurn, runOf(a, a, sh("cat x"), a, a, sh("ls"), a, a, sh("make")))
}

func TestBudgetOverrun(t *testing.T) {
	r := runOf(sh("a"), sh("b"), sh("c"), sh("d"), sh("e"))
	r.CostUSD = new(10.0)
	want(t, signal.BudgetOverrun, r)
	r.Usual.CostUSD = 2
	want(t, signal.BudgetOverrun, r, "[4] Some runs in acme/shop cost far more than is usual there.")
	r.Budget = &registry.Budget{MaxCostUSD: 20}
	want(t, signal.BudgetOverrun, r)
	r.Budget.MaxDurationS = 60
	want(t, signal.BudgetOverrun, r, "[2] Runs in acme/shop pass their budget.")
}

func TestFastResolution(t *testing.T) {
	r := runOf(prompt("Fix it"), edit("a.go"), test("gofmt -l . && go test ./..."))
	want(t, signal.FastResolution, r)
	r.Succeeded = true
	want(t, signal.FastResolution, r, "[2 3] Fast, clean runs in acme/shop check their change with `go test`. Check your change with `go test ./...`.")
	r.Usual.Tokens = 900
	want(t, signal.FastResolution, r)
	r = runOf(missing("rg x"), edit("a.go"), test("go test ./..."))
	r.Succeeded = true
	want(t, signal.FastResolution, r)
}

func TestAnErrorCostsTheStepsUntilItIsPast(t *testing.T) {
	r := runOf(prompt("Go"), sh("ls"), broken("npm test"), sh("cat package.json"), sh("pnpm test"))
	if diff := cmp.Diff(signal.Spend{Tokens: 500, Time: 2 * time.Minute, USD: new(0.5)}, only(signal.RecurringError, r)[0].Cost); diff != "" {
		t.Error(diff)
	}
	if r.CostUSD = nil; only(signal.RecurringError, r)[0].Cost.USD != nil {
		t.Error("a run of unknown cost gave a signal with one")
	}
}
