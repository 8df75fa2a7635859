package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse reads tickets from JSON arrays, JSON lines, or any run of the two.
func parse(output []byte) (records []record, err error) {
	output, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), output)
	if err != nil || !utf8.Valid(output) {
		return nil, errors.New("its output is not UTF-8")
	}
	items, err := split(output)
	if err != nil {
		return nil, err
	}
	seen := map[string]int{}
	for i, item := range items {
		r, err := readRecord(item)
		if err != nil {
			return nil, fmt.Errorf("ticket %d of its output: %w", i+1, err)
		}
		key := strings.ToLower(r.ID) // as some file systems would
		if first, twice := seen[key]; twice {
			return nil, fmt.Errorf("tickets %d and %d of its output both have the id %s", first+1, i+1, r.ID)
		}
		seen[key], records = i, append(records, r)
	}
	return records, nil
}

func split(output []byte) (items []json.RawMessage, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(output)); ; {
		var value json.RawMessage
		start := decoder.InputOffset()
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return items, nil
		} else if err != nil {
			return nil, notJSON(output, int(start), err)
		}
		var many []json.RawMessage
		if json.Unmarshal(value, &many) != nil {
			many = []json.RawMessage{value}
		}
		items = append(items, many...)
	}
}

// notJSON names the line of a fault in the value that begins at start.
func notJSON(output []byte, start int, err error) error {
	// A decoder's own offset leaves out the space between values, and its error for a cut-off one passes for a broken connection.
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(output[start:], new(any))); ok {
		start, err = start+max(int(fault.Offset)-1, 0), fault
	}
	return fmt.Errorf("line %d of its output is not JSON, and all but tickets belongs on standard error: %w", 1+bytes.Count(output[:start], []byte("\n")), err)
}

// decode reads an object, and says in the program's terms which field has the wrong type.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case wrong.Field == "":
		return fmt.Errorf("it is a JSON %s, and must be an object", wrong.Value)
	}
	want := map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "an array"}[wrong.Type.Kind()]
	return fmt.Errorf("`%s` is a JSON %s, and must be %s", wrong.Field, wrong.Value, want)
}

// word is a string, or a number as it was printed.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || data[0] >= '0' && data[0] <= '9' {
		*w = word(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(w))
}

// label is a word, or an object with a name, as trackers' own tools print it.
type label word

func (l *label) UnmarshalJSON(data []byte) error {
	var object struct {
		Name word `json:"name"`
	}
	if json.Unmarshal(data, &object) == nil && object.Name != "" {
		*l = label(object.Name)
		return nil
	}
	return (*word)(l).UnmarshalJSON(data)
}

// layouts all have a zone, or no time of day, so none has two readings.
var layouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", time.DateOnly}

func readTime(key, text string) (time.Time, error) {
	for _, layout := range layouts {
		if at, err := time.Parse(layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1)); err == nil {
			return at.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("`%s` is %.60q, and must be a time with its zone, such as 2026-03-01T09:30:00Z", key, text)
}
