package hook

import (
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/jsonfile"
)

// settings is the format that all agents but Pi share:
//
//	{"hooks": {EVENT: [{"hooks": [{"type": "command", "command": …}]}]}}
type settings struct {
	agent   string
	events  []string // at which a transcript has grown
	timeout int      // in the agent's own unit
	ownFile bool     // the file is named for Runloft, and so goes once it is empty
}

const sessionStart = "SessionStart"

// Group is an entry of an event's list.
type Group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

// Handler is a command that an agent runs.
type Handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"`
}

// Entry returns g as it stands in a settings file.
func (g Group) Entry(event string) jsonfile.Entry {
	return jsonfile.Entry{Path: []string{"hooks", event}, Value: jsonfile.Encode(g)}
}

// add changes only the command of an entry that is there, and puts a new one
// last, because Codex remembers by their places which hooks are trusted.
func (s settings) add(text, program string) (string, error) {
	doc, err := jsonfile.Parse(text)
	if err != nil {
		return "", err
	}
	commandAt := func(event string) string {
		if event == sessionStart {
			return startCommand(program, s.agent)
		}
		return command(program)
	}
	for i := range ourHandlers(doc) {
		if h := ourHandlers(doc)[i]; h.command.Text() != commandAt(h.event) {
			if err := doc.Replace(h.command, commandAt(h.event)); err != nil {
				return "", err
			}
		}
	}
	for _, event := range append(slices.Clone(s.events), sessionStart) {
		if slices.ContainsFunc(ourHandlers(doc), func(h installed) bool { return h.event == event }) {
			continue
		}
		if err := doc.Add(Group{Hooks: []Handler{{Type: "command", Command: commandAt(event), Timeout: s.timeout}}}.Entry(event)); err != nil {
			return "", err
		}
	}
	return doc.String(), nil
}

func (s settings) remove(text string) (string, error) {
	if jsonfile.IsBlank(text) {
		return text, nil
	}
	doc, err := jsonfile.Parse(text)
	if err != nil {
		return "", err
	}
	for range ourHandlers(doc) {
		h := ourHandlers(doc)[0]
		if doc.IsAlone(h.handler) {
			h.handler = h.group // with any matcher
		}
		if err := doc.Remove(h.handler); err != nil {
			return "", err
		}
	}
	if s.ownFile && doc.IsEmpty() {
		return "", nil
	}
	return doc.String(), nil
}

// installed is a handler of ours.
type installed struct {
	event                   string
	group, handler, command *jsonfile.Node
}

// ourHandlers looks at every event, since a person may have copied our entry.
func ourHandlers(doc *jsonfile.Document) (found []installed) {
	for _, event := range doc.At("hooks").Items() {
		for _, group := range event.Items() {
			for _, handler := range group.Member("hooks").Items() {
				if command := handler.Member("command"); strings.HasSuffix(command.Text(), commandEnd) {
					found = append(found, installed{event.Name(), group, handler, command})
				}
			}
		}
	}
	return found
}
