package registry

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/base/spelling"
)

// value is a YAML value, and where it stands.
type value struct {
	*yaml.Node
	at place
}

// entry is a YAML mapping. Its getters report what is wrong with a field to
// the loader, and then return a zero value, as they do for an absent field.
type entry struct {
	*loader
	name   string // as messages call it: "skill fix-ci"
	at     place
	fields map[string]value
}

// entryOf returns v as an entry, or nil if it is no mapping.
func (l *loader) entryOf(v value, name string) *entry {
	var nodes map[string]yaml.Node
	if v.Decode(&nodes) != nil {
		l.fault(v.at, "Write it as `key: value` lines", "%s is not a set of keys and values", name)
		return nil
	}
	e := &entry{loader: l, name: name, at: v.at, fields: map[string]value{}}
	for key, node := range nodes {
		e.fields[key] = value{unaliased(&node), place{v.at.file, node.Line}}
	}
	return e
}

// get returns a field, unless it is absent or null.
func (e *entry) get(key string) (value, bool) {
	v, ok := e.fields[key]
	return v, ok && !isNull(v.Node)
}

// reject reports a field whose value is not what it must be.
func (e *entry) reject(v value, key, want string) {
	found := "a list"
	switch v.Kind {
	case yaml.ScalarNode:
		found = strconv.Quote(v.Value)
	case yaml.MappingNode:
		found = "a set of keys"
	default:
	}
	e.fault(v.at, "Make it "+want, "`%s` of %s is %s", key, e.name, found)
}

// require reports whether each of keys has a value.
func (e *entry) require(keys ...string) bool {
	complete := true
	for _, key := range keys {
		if v, ok := e.get(key); ok && (v.Kind != yaml.ScalarNode || strings.TrimSpace(v.Value) != "") {
			continue
		}
		complete = false
		remedy := fmt.Sprintf("Give `%s` a value", key)
		if typed, ok := spelling.Nearest(key, slices.Sorted(maps.Keys(e.fields))); ok && typed != key {
			remedy = fmt.Sprintf("Rename `%s` to `%s`", typed, key)
		}
		e.fault(e.at, remedy, "%s has no `%s`", e.name, key)
	}
	return complete
}

func (e *entry) text(key string) string {
	v, ok := e.get(key)
	if !ok {
		return ""
	}
	return strings.TrimSpace(e.scalar(v, key))
}

func (e *entry) scalar(v value, key string) string {
	if v.Kind != yaml.ScalarNode || isNull(v.Node) {
		e.reject(v, key, "text, in quotes if it holds `: ` or brackets")
		return ""
	}
	return redact.Storable(v.Value)
}

// items returns the elements of a list.
func (e *entry) items(key string) []value {
	v, ok := e.get(key)
	if !ok {
		return nil
	}
	if v.Kind != yaml.SequenceNode {
		e.reject(v, key, "a list: `[a, b]`, or a `- ` line for each item")
		return nil
	}
	items := make([]value, len(v.Content))
	for i, node := range v.Content {
		items[i] = value{unaliased(node), place{v.at.file, node.Line}}
	}
	return items
}

// texts returns a list of text. It is never nil, which Postgres would store as NULL.
func (e *entry) texts(key string) []string {
	texts := []string{}
	for _, item := range e.items(key) {
		texts = append(texts, e.scalar(item, key))
	}
	return texts
}

// words returns a list of short texts, less the blank ones. Without any it is nil.
func (e *entry) words(key string) (words []string) {
	for _, text := range e.texts(key) {
		if text = strings.TrimSpace(text); text != "" {
			words = append(words, text)
		}
	}
	return words
}

// part returns a field that is a mapping. One that is absent or faulty has no fields.
func (e *entry) part(key string) *entry {
	name := "`" + key + "`"
	if v, ok := e.get(key); ok {
		if part := e.entryOf(v, name); part != nil {
			return part
		}
	}
	return &entry{loader: e.loader, name: name, at: e.at}
}

func (e *entry) number(key string, lowest, highest float64) float64 {
	v, ok := e.get(key)
	if !ok {
		return 0
	}
	n, err := strconv.ParseFloat(v.Value, 64)
	if inRange := n >= lowest && n <= highest; err != nil || !inRange {
		e.reject(v, key, fmt.Sprintf("a number from %g to %s", lowest, strconv.FormatFloat(highest, 'f', -1, 64)))
		return 0
	}
	return n
}

func (e *entry) integer(key string, lowest, highest int) int {
	v, ok := e.get(key)
	if !ok {
		return 0
	}
	n, err := strconv.Atoi(v.Value)
	if err != nil || n < lowest || n > highest {
		e.reject(v, key, fmt.Sprintf("a whole number from %d to %d", lowest, highest))
		return 0
	}
	return n
}

func (e *entry) flag(key string) bool {
	var set bool
	if v, ok := e.get(key); ok && v.Decode(&set) != nil {
		e.reject(v, key, "true or false")
	}
	return set
}

// choice returns a field that must be one of options.
func choice[Option ~string](e *entry, key string, options ...Option) Option {
	chosen := Option(e.text(key))
	if chosen != "" && !slices.Contains(options, chosen) {
		e.reject(e.fields[key], key, "one of "+joined(options))
	}
	return chosen
}

func joined[Word ~string](words []Word) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}

// only refuses the fields that are not among known, where passing over a slip would widen what e applies to.
func (e *entry) only(known ...string) {
	for _, key := range slices.Sorted(maps.Keys(e.fields)) {
		if slices.Contains(known, key) {
			continue
		}
		remedy := "Use only " + joined(known)
		if meant, ok := spelling.Nearest(key, known); ok {
			remedy = fmt.Sprintf("Rename it to `%s`", meant)
		}
		e.fault(e.fields[key].at, remedy, "`%s` is no key of %s", key, e.name)
	}
}

// extra returns the fields that are not among known, as a JSON object, and
// warns of those that look like a misspelling of one.
func (e *entry) extra(known ...string) json.RawMessage {
	object := map[string]json.RawMessage{}
	for _, key := range slices.Sorted(maps.Keys(e.fields)) {
		if slices.Contains(known, key) {
			continue
		}
		object[redact.Storable(key)] = asJSON(e.fields[key].Node)
		if meant, ok := spelling.Nearest(key, known); ok {
			e.warn(e.fields[key].at, fmt.Sprintf("Rename it if you meant `%s`", meant), "`%s` of %s has no effect", key, e.name)
		}
	}
	encoded, _ := json.Marshal(object) // asJSON gives valid JSON
	return encoded
}
