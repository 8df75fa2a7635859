package agent_test

import (
	"testing"

	"github.com/runloft/runloft/internal/work/agent"
)

func TestTheLastFencedVerdictIsTheClaim(t *testing.T) {
	const fence = "```"
	for message, want := range map[string]string{
		fence + "json\n" + `{"status": "done", "summary": "plain"}` + "\n" + fence:                                                  "plain",
		"Text.\r\n" + fence + "JSON\r\n" + `{"status": "needs-info", "summary": "windows"}` + "\r\n" + fence + "\r\nMore.":          "windows",
		fence + "\n" + `{"status": "done", "summary": "run ` + fence + `make` + fence + `"}` + "\n" + fence:                         "run " + fence + "make" + fence,
		fence + `{"status": "done", "summary": "first"}` + fence + fence + `{"status": "done", "summary": "last"}` + fence:          "last",
		fence + `{"status": "done", "summary": "before a quote"}` + fence + "\n" + fence + "json\n" + `{"port": 80}` + "\n" + fence: "before a quote",
		`{"status": "done", "summary": "unfenced"}`:                                                                                 "",
		fence + `{"status": "success", "summary": "x"}` + fence:                                                                     "",
		fence + `{"status": "done", "summary": "cut off`:                                                                            "",
	} {
		if claim, ok := agent.ClaimIn(message); claim.Summary != want || ok != (want != "") {
			t.Errorf("%q: got %+v and %t, want %q", message, claim, ok, want)
		}
	}
}
