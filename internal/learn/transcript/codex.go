package transcript

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/runloft/runloft/queries"
)

var codex = adapter{agent: "codex", recognises: codexRecognises, read: codexRead}

func codexRecognises(data []byte) bool {
	r := glimpse[struct {
		Type         string         `json:"type"`
		Payload      *struct{}      `json:"payload"`
		ID           string         `json:"id"`
		Timestamp    string         `json:"timestamp"`
		Instructions jsontext.Value `json:"instructions"`
		RecordType   string         `json:"record_type"`
	}](data)
	switch r.Type {
	case "session_meta", "turn_context", "response_item", "event_msg":
		return r.Payload != nil
	case "":
		return r.RecordType == "state" || r.ID != "" && r.Timestamp != "" && r.Instructions != nil
	}
	return false
}

// codexReader is the state of reading one of Codex's files.
type codexReader struct {
	*builder
	fork  codexFork
	meter codexMeter
	calls codexCalls
	turn  codexTurn
}

// codexTurn is what is known of the turn in hand.
type codexTurn struct {
	open     bool // its start was marked, as in early versions it is not, and its end has not come
	prompted bool
	recorded bool   // it has a token_usage_record
	fault    string // its latest error
}

var codexFileName = regexp.MustCompile(`rollout-[\dT-]{19}-([\da-f-]{36})[^/\\]*$`)

func codexRead(b *builder, from source) {
	c := &codexReader{builder: b, calls: codexNewCalls(b)}
	for r := range records[codexRecord](b, from) {
		if b.ID == "" && b.Broken > 0 && r.Payload != nil {
			// The header may be lost, and the next one a parent's.
			if match := codexFileName.FindStringSubmatch(from.path); match != nil && match[1] != r.Payload.ID {
				c.header(&codexPayload{ID: match[1]})
			}
		}
		c.record(&r)
	}
}

func (c *codexReader) record(r *codexRecord) {
	c.at(timeOf(r.Timestamp))
	p := r.Payload
	switch {
	case p == nil && r.Type == "":
		c.header(&r.codexPayload)
	case p == nil:
		c.legacy(&r.codexPayload)
	case r.Type == "session_meta":
		c.header(p)
	case c.fork.copied(r, c.now):
		c.inherit(p)
	case r.Type == "turn_context":
		c.response = ""
		c.settings(p.codexSettings)
	case r.Type == "response_item":
		c.item(p)
	case r.Type == "event_msg":
		c.event(p)
	case r.Type == "token_usage_record":
		c.usageRecord(p)
	case r.Type == "compacted":
		c.say(queries.EventDecision, "", "Compacted the conversation.")
		c.response = ""
	}
}

// header takes the first id. Another id is that of a session whose history is copied next.
func (c *codexReader) header(p *codexPayload) {
	switch {
	case p.ID == "":
		return
	case c.ID == "":
		c.ID, c.Parent, c.ForkOf = p.ID, p.parent(), p.ForkedFrom
		c.fork = codexForkOf(p, c.Parent != "")
		c.meter.inherits = p.HistoryBase != nil || p.ForkedFrom != ""
	case p.ID != c.ID:
		c.ForkOf = cmp.Or(c.ForkOf, p.ID)
		c.fork.meetParent()
		return
	}
	c.in(p.Dir)
	c.Version, c.Branch, c.Remote = cmp.Or(p.Version, c.Version), cmp.Or(p.Git.Branch, c.Branch), cmp.Or(c.Remote, p.Git.Remote)
}

func (c *codexReader) settings(s codexSettings) {
	c.in(s.Dir)
	if s.Model != "" && s.Model != c.model && c.model != "" && len(c.Events) > 0 {
		c.say(queries.EventDecision, "", "Changed the model to "+s.Model+".")
	}
	c.model, c.meter.tier = cmp.Or(s.Model, c.model), cmp.Or(s.Tier, c.meter.tier)
}

// legacy reads an item of a file that has no events, and so no other record of its prompts or folder.
func (c *codexReader) legacy(p *codexPayload) {
	if text := string(p.Content); p.Role == "user" {
		if strings.HasPrefix(text, "<environment_context>") {
			c.in(cmp.Or(between(text, "<cwd>", "</cwd>"), between(text, "Current working directory: ", "\n")))
		}
		c.prompt(text)
	}
	c.item(p)
}

// item reads what went to the model or came from it.
func (c *codexReader) item(p *codexPayload) {
	text := string(p.Content)
	switch {
	case p.Role == "user" && strings.HasPrefix(text, "<user_shell_command>"):
		c.say(queries.EventDecision, "", "Ran in the shell: "+strings.TrimSpace(between(text, "<command>", "</command>")))
	case p.Role == "user" && strings.HasPrefix(text, "<skill>"):
		c.invoke("", between(text, "<name>", "</name>"))
	case p.Role == "assistant":
		c.answering()
		c.say(queries.EventMessage, "", text)
	case p.Type == "reasoning":
		c.answering()
	case p.Type == "agent_message" && c.Parent != "" && !c.turn.prompted:
		c.prompt(text) // a subagent's task
	case strings.HasSuffix(p.Type, "_call"):
		c.answering()
		c.calls.call(p)
	case strings.HasSuffix(p.Type, "_output"):
		c.calls.output(p.CallID, string(p.Output))
	}
}

// event reads what Codex told its screen. A paginated file has much of that inside item_completed.
func (c *codexReader) event(p *codexPayload) {
	if p.Type == "item_completed" && p.Item != nil {
		p = p.Item
	}
	switch p.Type {
	case "token_count":
		c.tokenCount(p)
	case "user_message", "UserMessage":
		c.prompt(string(p.Message+p.Content) + strings.Repeat("\n[an image]", max(len(p.Images), len(p.LocalImages))))
	case "task_started", "turn_started":
		c.turn = codexTurn{open: true}
	case "task_complete", "turn_complete":
		c.fail(p.Error.Fields.Message)
		c.complete()
		c.turn.open = false
	case "turn_aborted":
		if c.turn.open = false; p.Reason == "interrupted" {
			c.interrupt("")
		}
	case "error":
		c.fail(string(p.Message))
	case "stream_error":
		c.say(queries.EventRetry, "", string(p.Message))
	case "thread_rolled_back":
		c.say(queries.EventDecision, "", fmt.Sprintf("Rolled back %d of the turns.", p.Turns))
	case "thread_name_updated":
		c.Title = cmp.Or(p.ThreadName, c.Title)
	case "thread_settings_applied":
		c.meter.tier = p.Settings.Tier
		c.settings(p.Settings)
	default:
		c.calls.report(p)
	}
}

// codexInjected begins what stands in a user's message, and no person typed.
var codexInjected = []string{"<environment_context>", "<user_instructions>", "# AGENTS.md instructions"}

func (c *codexReader) prompt(text string) {
	switch {
	case hasPrefix(text, codexInjected...):
	case c.turn.open && c.turn.prompted && c.Parent == "":
		c.say(queries.EventHumanIntervention, "", text)
	default:
		if !c.turn.open {
			c.endUnmarkedTurn()
		}
		c.turn.prompted = true
		c.say(queries.EventPrompt, "", text)
	}
}

// endUnmarkedTurn completes a turn of an early version, of which only the next prompt shows that it was over.
func (c *codexReader) endUnmarkedTurn() {
	if n := len(c.Events); n > 0 && c.Events[n-1].Kind == queries.EventMessage {
		now := c.now
		c.at(c.Events[n-1].At)
		c.complete()
		c.at(now)
	}
	c.turn = codexTurn{}
}

// fail notes an error, which the end of its turn may repeat.
func (c *codexReader) fail(message string) {
	if message != "" && message != c.turn.fault {
		c.turn.fault = message
		c.say(queries.EventError, "", message)
	}
}
