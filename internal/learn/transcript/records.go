package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// maxLine is four times the longest line that has been reported. A longer one counts as broken.
const maxLine = 64 << 20

var (
	tolerant = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	// skipping passes over a field of an unexpected type, at the cost of a second pass.
	skipping = json.JoinOptions(tolerant, jsonv1.ReportErrorsWithLegacySemantics(true))
)

// decode reads the fields that a Record declares, and reports whether data is
// JSON. A field of another type than expected stays zero, since formats drift.
func decode[Record any](data []byte) (record Record, ok bool) {
	err := json.Unmarshal(data, &record, tolerant)
	if _, mismatch := errors.AsType[*json.SemanticError](err); !mismatch || !jsontext.Value(data).IsValid(tolerant) {
		return record, err == nil
	}
	record = *new(Record)
	_ = json.Unmarshal(data, &record, skipping)
	return record, true
}

// glimpse reads as much of a record as there is before it ends, is cut short or surprises.
func glimpse[Record any](data []byte) (record Record) {
	_ = json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(data), tolerant), &record)
	return record
}

// records gives each line of a file as a Record. It counts and skips a broken
// line, except a last one with no newline, which is still being written.
func records[Record any](b *builder, from source) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for {
			line, err := from.line()
			if err != nil && !errors.Is(err, io.EOF) {
				b.err = err
				return
			}
			b.noteMarks(line)
			if record, ok := decode[Record](line); ok && !yield(record) {
				return
			} else if !ok && err == nil && len(bytes.TrimSpace(line)) > 0 {
				b.Broken++
			}
			if err != nil {
				return
			}
		}
	}
}

// line returns the next line, which is good until the next is read. It cuts one that is longer than maxLine.
func (s source) line() ([]byte, error) {
	var long []byte
	for {
		part, err := s.ReadSlice('\n')
		full := errors.Is(err, bufio.ErrBufferFull)
		if !full && long == nil {
			return part, err
		}
		if len(long) <= maxLine {
			long = append(long, part...)
		}
		if !full {
			return long, err
		}
	}
}

// object is a field that is read where it is an object, and is sometimes something else.
type object[Fields any] struct{ Fields Fields }

func (o *object[Fields]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	return json.UnmarshalDecode(d, &o.Fields)
}

// content is text that is written as a string, or as a list of parts.
type content string

func (c *content) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	switch d.PeekKind() {
	case '"':
		return json.UnmarshalDecode(d, (*string)(c))
	case '[':
	default:
		return d.SkipValue()
	}
	var parts []object[struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}]
	err := json.UnmarshalDecode(d, &parts)
	var texts []string
	for _, part := range parts {
		if part.Fields.Text != "" {
			texts = append(texts, part.Fields.Text)
		} else if strings.Contains(part.Fields.Type, "image") {
			texts = append(texts, "[an image]")
		}
	}
	*c = content(strings.Join(texts, "\n"))
	return err
}

// timeOf reads an RFC 3339 time. Anything else is the zero time.
func timeOf(text string) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, text)
	return at
}

func hasPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// between returns what lies between the first open and the next end, or "".
func between(text, open, end string) string {
	_, rest, _ := strings.Cut(text, open)
	inside, _, closed := strings.Cut(rest, end)
	if !closed {
		return ""
	}
	return inside
}
