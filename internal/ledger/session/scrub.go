package session

import (
	"fmt"
	"strings"

	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/queries"
)

// How many bytes of a text are kept. What people read, and what states a cause, gets the most.
const (
	keptOfWords   = 16 << 10 // prompts and messages
	keptOfFailure = 12 << 10
	keptOfDiff    = 6 << 10
	keptOfCommand = 2 << 10
	keptOfOutput  = 1000
	keptOfName    = 200
)

// Scrub redacts e's secrets, and cuts each long text to its head and tail. It is idempotent.
func (e *Event) Scrub() {
	kept := keptOfWords
	if e.IsFailure() {
		kept = keptOfFailure
	} else if e.Tool != "" || e.Kind == queries.EventRetry {
		kept = keptOfOutput
	}
	e.Message, e.Command, e.Diff = cut(e.Message, kept), cut(e.Command, keptOfCommand), cut(e.Diff, keptOfDiff)
	e.ID, e.Child, e.Response = Identifier(e.ID), Identifier(e.Child), Identifier(e.Response)
	e.Tool, e.Model, e.Skill = name(e.Tool), name(e.Model), name(e.Skill)
}

// Scrub is [Event.Scrub] for r.
func (r *Response) Scrub() { r.ID, r.Model = Identifier(r.ID), name(r.Model) }

// ScrubTags is [Event.Scrub] for all of s but its events and responses.
func (s *Session) ScrubTags() {
	for _, id := range []*string{&s.ID, &s.Parent, &s.ForkOf, &s.RestsOn.Title, &s.RestsOn.PRURL, &s.RestsOn.Outcome} {
		*id = Identifier(*id)
	}
	for _, text := range []*string{&s.Agent, &s.Version, &s.Repo, &s.Branch, &s.Title, &s.PRURL, &s.Basis} {
		*text = name(*text)
	}
	if !strings.HasPrefix(s.PRURL, "https://") && !strings.HasPrefix(s.PRURL, "http://") {
		s.PRURL = ""
	}
}

// Identifier returns an id as it is stored.
func Identifier(id string) string {
	if len(id) > keptOfName {
		return digest(id).String()
	}
	return redact.ID(id)
}

func name(text string) string {
	if text = redact.Text(text[:min(len(text), keptOfName+margin)]); len(text) > keptOfName {
		text = strings.ToValidUTF8(text[:keptOfName-len("…")], "") + "…"
	}
	return strings.Clone(text) // so that it does not keep a long text in memory
}

const (
	// margin is how far past a cut secrets are looked for, so that none is split
	// beyond recognition. The longest, a private key, is shorter.
	margin = 4 << 10
	// slack is room for the label of a cut, so that a text is cut only once.
	slack = 100
)

func cut(text string, kept int) string {
	size, half := len(text), kept/2
	head, tail, ok := cleanEnds(text, half+margin)
	if !ok {
		if text = redact.Text(text); len(text) <= kept+slack {
			return text
		}
		head, tail = text, text
	}

	head, tail = Ends(head, tail, half)
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, max(0, size-len(head)-len(tail)), tail), "")
}

// Ends returns the start of head and the end of tail, each of up to size bytes, and in whole lines if that loses under half.
func Ends(head, tail string, size int) (string, string) {
	head, tail = head[:min(size, len(head))], tail[max(0, len(tail)-size):]
	if i := strings.LastIndexByte(head, '\n'); i > size/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i >= 0 && i < size/2 {
		tail = tail[i+1:]
	}
	return head, tail
}

// cleanEnds spares a long text from being searched whole, if neither end holds a secret.
// Redacting an end would shrink it, and so draw its margin into what is kept.
func cleanEnds(text string, window int) (head, tail string, ok bool) {
	if len(text) <= 2*window {
		return "", "", false
	}
	head, tail = strings.ToValidUTF8(text[:window], ""), strings.ToValidUTF8(text[len(text)-window:], "")
	return head, tail, redact.Text(head) == head && redact.Text(tail) == tail
}
