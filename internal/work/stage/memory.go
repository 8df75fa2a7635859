package stage

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/runloft/runloft/internal/catalog/chain"
)

// Memory is the good answers of an earlier run, in order.
//
// Each has a seal over itself, its stage's prompt and schema, and all that came before: the other answers, the input and the files.
// So an answer is used again only for the very question that it was given to, and only if redaction has left it whole.
type Memory struct {
	last    string // the seal so far
	answers []sealed
}

type sealed struct{ text, seal string }

// Recall reads the details of an earlier run's events, of which there may be none. Origin stands for all that this run starts with.
func Recall(origin string, details []json.RawMessage) *Memory {
	m, text := &Memory{last: origin}, ""
	for _, detail := range details {
		var e Entry
		if json.Unmarshal(detail, &e) != nil || e.Stage == "" {
			continue
		}
		if e.Answer != nil {
			text = *e.Answer
		}
		if e.Seal != "" {
			m.answers = append(m.answers, sealed{text, e.Seal})
		}
	}
	return m
}

// Offers reports whether there is an answer for a stage, which must be the next to be asked.
func (m *Memory) Offers(s chain.Stage) bool {
	return len(m.answers) > 0 && m.sealOf(s, m.answers[0].text) == m.answers[0].seal
}

func (m *Memory) next(s chain.Stage) (text string, ok bool) {
	if !m.Offers(s) {
		m.forget()
		return "", false
	}
	text, m.answers = m.answers[0].text, m.answers[1:]
	return text, true
}

func (m *Memory) forget() { m.answers = nil }

// seal adds an accepted answer to what came before.
func (m *Memory) seal(s chain.Stage, text string) string {
	m.last = m.sealOf(s, text)
	return m.last
}

func (m *Memory) sealOf(s chain.Stage, text string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q", m.last, s.ID, s.Context, s.Prompt, s.Output.JSON, text)))[:32]
}
