package distribute

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/solution"
	"github.com/runloft/runloft/internal/learn/hook"
)

// JSON has no comments to mark entries with, so a second file lists those that are Runloft's.
const (
	settingsFile = ".claude/settings.json"
	manifestFile = ".claude/runloft.json"
)

type manifest struct {
	About   string           `json:"about"`
	Entries []jsonfile.Entry `json:"entries"`
}

func entriesOf(s solution.Settings) (entries []jsonfile.Entry) {
	permit := func(list string, rules []string) {
		for _, rule := range rules {
			entries = append(entries, jsonfile.Entry{Path: []string{"permissions", list}, Value: jsonfile.Encode(rule)})
		}
	}
	permit("allow", s.Allow)
	permit("ask", s.Ask)
	permit("deny", s.Deny)
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		entries = append(entries, jsonfile.Entry{Path: []string{"env"}, Key: name, Value: jsonfile.Encode(s.Env[name])})
	}
	for _, h := range s.Hooks {
		entries = append(entries, hook.Group{Matcher: h.Matcher, Hooks: []hook.Handler{{Type: "command", Command: h.Command}}}.Entry(h.Event))
	}
	return entries
}

// planSettings brings Claude Code's settings to have the wanted entries. It removes only those that it added.
func (p *Plan) planSettings(t *tree, wanted []jsonfile.Entry) {
	var had manifest
	if text := t.text(manifestFile); text != "" {
		if err := json.Unmarshal([]byte(text), &had); err != nil {
			t.fail(manifestFile, fmt.Errorf("restore it from git, or delete it: %w", err))
		}
	}
	if len(had.Entries)+len(wanted) == 0 {
		return
	}
	if jsonfile.IsBlank(t.text(settingsFile)) {
		had.Entries = nil // git may ignore that file alone
	}
	doc, err := jsonfile.Parse(t.text(settingsFile))
	var ours []jsonfile.Entry
	if err == nil {
		ours, err = p.editSettings(doc, had.Entries, wanted)
	}
	if err != nil {
		t.fail(settingsFile, err)
		return
	}

	settings, listed := doc.String(), ""
	if doc.IsEmpty() {
		settings = ""
	}
	if len(ours) > 0 {
		listed = jsonfile.Indent(manifest{"The entries that runloft distribute has added to " + settingsFile + ".", ours})
	}
	p.change(t, t.real(settingsFile), settings)
	p.change(t, t.real(manifestFile), listed)
}

// editSettings returns the entries that are then Runloft's.
func (p *Plan) editSettings(doc *jsonfile.Document, had, wanted []jsonfile.Entry) (ours []jsonfile.Entry, err error) {
	for _, e := range had {
		switch node, stays := doc.Find(e), slices.ContainsFunc(wanted, e.Equal); {
		case node == nil && stays:
			p.Edited = append(p.Edited, fmt.Sprintf("%s, which has lost %s", settingsFile, e))
		case node == nil:
		case stays:
			ours = append(ours, e)
		default:
			if err := doc.Remove(node); err != nil {
				return nil, err
			}
		}
	}
	for _, e := range wanted {
		switch {
		case doc.Find(e) != nil:
		case e.Key != "" && doc.At(e.Path...).Member(e.Key) != nil:
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s already sets %s otherwise, and keeps that.", settingsFile, e.Key))
		default:
			if err := doc.Add(e); err != nil {
				return nil, err
			}
			ours = append(ours, e)
		}
	}
	return ours, nil
}
