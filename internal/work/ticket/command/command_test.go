package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/ticket"
)

const simplest = `[{"id": 7, "title": "Café", "body": "B", "labels": ["Auto"]}, {"id": "a-1", "title": "U"}]`

// script returns a source that is some lines of shell, with a file's name in $1.
func script(t *testing.T, lines string, env ...string) *Program {
	t.Helper()
	p, err := New(repository.Tickets{Command: []string{"sh", "-c", lines, "sh", filepath.Join(t.TempDir(), "file")}, Env: env}, os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one that says %q", err, want)
	}
}

func TestOutputAsProgramsPrintIt(t *testing.T) {
	want := []record{
		{Ticket: ticket.Ticket{ID: "7", Title: "Café", Body: "B", Open: true, Labels: []string{"Auto"}}},
		{Ticket: ticket.Ticket{ID: "a-1", Title: "U", Open: true}},
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(simplest)
	for _, output := range []string{
		simplest, wide, "\ufeff" + strings.Replace(strings.Trim(simplest, "[]"), "}, {", "}\r\n\r\n{", 1), strings.Replace(simplest, "}, {", "}][{", 1),
		strings.NewReplacer(`["Auto"]`, `[{"name": "Auto"}], "state": "OPEN", "votes": 3`, `"U"`, `"U", "body": null, "labels": null`).Replace(simplest),
	} {
		got, err := parse([]byte(output))
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(record{})); err != nil || diff != "" {
			t.Errorf("%q: got %v and\n%s", output, err, diff)
		}
	}
}

func TestFaultyOutputNamesItsCause(t *testing.T) {
	with := func(fields string) string { return `{"id": 1, "title": "T", ` + fields + `}` }
	for output, want := range map[string]string{
		simplest + "\n\nDone.":                  "line 3 of its output is not JSON",
		"[\n" + with(`"body": "cut`):            "line 2 of its output is not JSON, and all but tickets belongs on standard error: unexpected end of JSON input",
		with("\"body\": \"caf\xe9\""):           "not UTF-8",
		`{"tickets": []}`:                       "no `id`",
		`["7"]`:                                 "must be an object",
		`{"id": 1}`:                             "no `title`",
		`{"id": "../a", "title": "T"}`:          "names a branch",
		`{"id": "a.lock", "title": "T"}`:        "names a branch",
		simplest + `{"id":"A-1","title":"T"}`:   "tickets 2 and 3",
		with(`"labels": "auto"`):                "`labels` is a JSON string, and must be an array",
		with(`"author": {"name": "Ada"}`):       "`author` is a JSON object, and must be a string",
		with(`"state": "done"`):                 "open or closed",
		with(`"url": "javascript:alert(1)"`):    "`url`",
		with(`"created_at": "01/02/2026"`):      "with its zone",
		with(`"history": [{"kind": "edit"}]`):   "entry 1 of its `history`: `kind`",
		with(`"history": [{"kind": "edited"}]`): "`at`",
	} {
		_, err := parse([]byte(output))
		says(t, err, want)
	}
}

func TestACommandThatOnlyPrints(t *testing.T) {
	ctx, p := t.Context(), script(t, "echo '"+simplest+"'")
	entries, err := p.Timeline(ctx, "7")
	if err != nil || len(entries) != 1 || entries[0].Label != "Auto" || entries[0].Actor != "" {
		t.Errorf("got %v and %v, want one label of an unknown actor", entries, err)
	}
	if err := errors.Join(p.AddLabel(ctx, "7", "auto"), p.RemoveLabel(ctx, "7", "hitl")); err != nil {
		t.Error(err)
	}
	for _, err := range []error{p.AddLabel(ctx, "7", "hitl"), p.RemoveLabel(ctx, "7", "auto"), p.Comment(ctx, "7", "Hello")} {
		if !errors.Is(err, ticket.ErrNotWritten) {
			t.Errorf("got the error %v", err)
		}
	}
}

func TestAWriteInAnothersNameIsAnError(t *testing.T) {
	p := script(t, `
		[ "$TICKET_ACTION" = list ] || touch "$1"
		[ -f "$1" ] && more=', "labels": ["auto"], "history": [{"kind": "labelled", "label": "auto", "actor": "ada", "at": "2026-03-01"}]'
		echo '{"id": 7, "title": "T"'"$more}"`)
	says(t, p.AddLabel(t.Context(), "7", "auto"), `gives its actor as "ada"`)
}

func TestItGetsOnlyTheVariablesThatItNames(t *testing.T) {
	for _, name := range []string{"RUNLOFT_TOKEN", "SHOP_TOKEN", "TRACKER"} {
		t.Setenv(name, "value-of-"+name)
	}
	_, err := script(t, `echo "[$RUNLOFT_TOKEN$SHOP_TOKEN] ${#TRACKER} $TRACKER" >&2; exit 3`, "TRACKER").Issues(t.Context(), "auto")
	if says(t, err, `exit status 3, saying "[] 16 `); strings.Contains(fmt.Sprint(err), "value-of") {
		t.Errorf("the error shows a secret: %v", err)
	}
}

func TestLimits(t *testing.T) {
	slow := script(t, "sleep 60 | cat")
	slow.timeout = 50 * time.Millisecond
	missing := script(t, "")
	missing.args = []string{"no-such-program"}
	for want, p := range map[string]*Program{
		"did not end within 50ms": slow, "not found in $PATH": missing,
		"more than 32 MiB": script(t, "yes"), "left processes behind": script(t, "sleep 60 &"),
	} {
		_, err := p.Issue(t.Context(), "7")
		if says(t, err, want); errors.Is(err, ticket.ErrNotFound) {
			t.Errorf("it passes for a missing ticket: %v", err)
		}
	}
}
