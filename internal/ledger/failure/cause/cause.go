// Package cause finds what a failure is about, so that failures with one cause
// share a fingerprint.
//
// It takes the agent's framing off the message, picks the line that states the
// cause, and masks what varies in that line. A change that moves the
// fingerprint of a stored failure needs a new version.
package cause

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const (
	version  = "v1"
	maxTitle = 160 // runes
)

// Unstated ends the title of a failure that gives no reason.
const Unstated = " failed without stating a cause"

// Error is a failure as an agent reported it. Tool and Command may be empty.
type Error struct{ Message, Tool, Command string }

// Cause is what the members of a group of failures have in common.
type Cause struct {
	// Fingerprint is the algorithm's version and a hash of Basis.
	Fingerprint string
	// Title is one line of at most 160 runes. It keeps this error's own names
	// and numbers, so the members of a group may differ in it.
	Title string
	// Basis is the text that was hashed, with * for what varies.
	Basis string
	// Excerpt is the few lines that state the cause, unmasked and unindented.
	// It is empty if the error states no cause.
	Excerpt string
}

// Find returns the cause of e. It is pure, and its work is bounded: of a very
// long message it reads the start and the end.
func Find(e Error) Cause {
	out := read(e.Message)
	s, ok := state(out)
	if !ok {
		title := unstated(e.Tool, cmp.Or(e.Command, out.command))
		return newCause(title, strings.ToLower(title), "") // agents differ in how they spell a tool
	}
	text := tidy(s.text)
	title, basis := text, normalise(text)
	if s.test != "" {
		// Assertions read alike once masked, so the test tells them apart.
		title = strings.TrimSuffix(s.test+" failed: "+title, ": ")
		basis = strings.TrimSuffix(testName(s.test)+" failed: "+basis, ": ")
	}
	return newCause(title, basis, strings.TrimSpace(strings.Join(s.lines, "\n")))
}

// Evidence is what the built-in modes are matched against: the lines that state
// the cause, or else which program failed without stating one.
func (c Cause) Evidence() string {
	if c.Excerpt != "" {
		return c.Excerpt
	}
	return strings.TrimSpace(c.Title[strings.LastIndex(c.Title, ":")+1:])
}

// SharedTitle is a title that fits every member of the group.
func (c Cause) SharedTitle() string {
	if c.Excerpt == "" {
		return c.Title
	}
	return shorten(c.Basis)
}

func newCause(title, basis, excerpt string) Cause {
	sum := sha256.Sum256([]byte(basis))
	return Cause{
		Fingerprint: version + "-" + hex.EncodeToString(sum[:8]),
		Title:       shorten(title),
		Basis:       basis,
		Excerpt:     excerpt,
	}
}

// unstated names a failure that gives no reason by what was being run.
func unstated(tool, command string) string {
	tool, name := squeeze(printable(Plain(clip(tool, maxLine)))), Program(command)
	if tool != "" && name != "" {
		name = tool + ": " + name
	}
	return cmp.Or(name, tool, "A step") + Unstated
}

// shorten cuts the middle out of a long title, because a chain of wrapped
// errors ends with its root.
func shorten(title string) string {
	const tail = 55
	r := []rune(squeeze(title))
	if len(r) <= maxTitle {
		return string(r)
	}
	return string(r[:maxTitle-tail-1]) + "…" + string(r[len(r)-tail:])
}
