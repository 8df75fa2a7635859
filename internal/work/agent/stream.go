package agent

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/runloft/runloft/internal/base/tail"
	"github.com/runloft/runloft/internal/catalog/repository"
)

// cli is how an agent's program is run and heard. The sandbox stands in for its own permission prompts.
type cli struct {
	args, env []string
	hear      func(*stream, record)
}

var clis = map[repository.Agent]cli{
	repository.Claude: {
		args: []string{"-p", "--output-format", "stream-json", "--verbose", "--dangerously-skip-permissions"},
		env:  []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		hear: (*stream).hearClaude,
	},
	repository.Codex:  {args: []string{"exec", "--json", "--dangerously-bypass-approvals-and-sandbox"}, hear: (*stream).hearCodex},
	repository.Pi:     {args: []string{"-p", "--mode", "json"}, env: []string{"PI_OFFLINE=1"}, hear: (*stream).hearPi},
	repository.Gemini: {args: []string{"-o", "stream-json", "--approval-mode", "yolo", "--skip-trust"}, hear: (*stream).hearGemini},
}

// record has the fields of each protocol that say how a turn ended.
type record struct {
	Type, Result, Role, Content, Status string
	IsError                             bool `json:"is_error"`
	Error                               struct{ Message string }
	Item                                struct{ Type, Text string }
	Message                             struct {
		Role, StopReason, ErrorMessage string
		Content                        []struct{ Text string }
	}
}

const maxLine = 4 << 20 // a longer one is a tool's output, and is passed over

// stream reads an agent's standard output for its last message, and for its failure, which an exit code may not show.
type stream struct {
	hear            func(*stream, record) // nil for a command, whose output is plain text
	line            []byte
	answer, failure string
	all, unshown    tail.Buffer
}

func newStream(agent repository.Agent) *stream {
	return &stream{hear: clis[agent].hear, all: tail.Buffer{Size: 256 << 10}, unshown: tail.Buffer{Size: 8 << 10}}
}

func (s *stream) Write(p []byte) (int, error) {
	if s.hear == nil {
		_, _ = s.unshown.Write(p)
		return s.all.Write(p)
	}
	for piece := range bytes.Lines(p) {
		if len(s.line) < maxLine {
			s.line = append(s.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			s.endLine()
		}
	}
	return len(p), nil
}

func (s *stream) endLine() {
	var r record
	_ = json.Unmarshal(s.line, &r) // a field of another protocol's shape is skipped, and so is a line that is no JSON
	s.hear(s, r)
	s.line = s.line[:0]
}

func (s *stream) end() (answer, failure string) {
	if s.hear == nil {
		return s.all.String(), ""
	}
	s.endLine()
	return s.answer, s.failure
}

const unexplained = "it gave no reason"

// Claude Code reports a model's error under the subtype "success".
func (s *stream) hearClaude(r record) {
	if r.Type != "result" {
		return
	}
	if s.answer, s.failure = r.Result, ""; r.IsError {
		s.failure = cmp.Or(r.Result, unexplained)
	}
}

// Codex's items of the type "error" are only warnings.
func (s *stream) hearCodex(r record) {
	switch {
	case r.Type == "item.completed" && r.Item.Type == "agent_message":
		s.answer = r.Item.Text
	case r.Type == "turn.failed":
		s.failure = cmp.Or(r.Error.Message, unexplained)
	}
}

// Pi exits with 0 when its model fails, and may recover from that by trying again.
func (s *stream) hearPi(r record) {
	if r.Type != "message_end" || r.Message.Role != "assistant" {
		return
	}
	s.answer, s.failure = "", ""
	for _, part := range r.Message.Content {
		s.answer += part.Text
	}
	if r.Message.StopReason == "error" || r.Message.StopReason == "aborted" {
		s.failure = cmp.Or(r.Message.ErrorMessage, unexplained)
	}
}

// Gemini CLI sends a message in pieces.
func (s *stream) hearGemini(r record) {
	switch {
	case r.Type == "tool_use":
		s.answer = ""
	case r.Type == "message" && r.Role == "assistant":
		s.answer += r.Content
	case r.Type == "result" && r.Status != "success":
		s.failure = cmp.Or(r.Error.Message, unexplained)
	}
}
