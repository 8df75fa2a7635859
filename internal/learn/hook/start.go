package hook

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/runloft/runloft/internal/base/jsonfile"
)

// Start is a session that an agent is beginning, or taking up again.
type Start struct {
	Agent, Session, Dir string
	Fresh               bool // it has no history, so what is in place now is there from its start
}

// StartOf reads the payload of an agent's hook. Without a session it is not ok.
func StartOf(agent string, payload []byte, getenv func(string) string) (s Start, ok bool) {
	var e struct {
		Session     string `json:"session_id"`
		GrokSession string `json:"sessionId"`
		Dir         string `json:"cwd"`
		Source      string `json:"source"`
	}
	_ = json.Unmarshal(payload, &e) // A field of another type leaves the rest of use.
	if getenv("GROK_HOOK_EVENT") != "" {
		agent = grok // which also runs Claude Code's hooks
	}
	s = Start{Agent: agent, Session: cmp.Or(e.Session, e.GrokSession), Dir: e.Dir}
	s.Fresh = e.Source == "" || e.Source == "startup" || e.Source == "clear" || e.Source == "new"
	return s, s.Session != ""
}

// Listens reports whether the agent gives its model what the hook prints. Grok Build does not.
func (s Start) Listens() bool { return s.Agent != grok }

// Answer returns what the hook must print for the model to be given a text.
func (s Start) Answer(text string) []byte {
	if s.Agent == gemini {
		// It puts the text into the prompt, where even a quoted @path brings in that file.
		text = strings.ReplaceAll(text, "@", `\@`)
	}
	type output struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	}
	return jsonfile.Encode(map[string]output{"hookSpecificOutput": {sessionStart, text}})
}
