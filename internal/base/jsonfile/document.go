// Package jsonfile edits the settings files that people keep, and leaves their comments and layout as they are.
package jsonfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	byteOrderMark = "\ufeff"
	space         = " \t\r\n"
)

// Document is a JSON object, perhaps with comments, that is edited by splicing
// its text: hujson's own Patch and Format would not keep a person's layout.
// An edit parses the text again, so earlier nodes are stale after it.
type Document struct {
	mark    string // the byte order mark, if there was one
	text    string
	root    *Node
	newline string
	indent  string // one level of it; empty if the file is written on one line
}

// Parse reads a file's text. A blank one is an empty object.
func Parse(text string) (*Document, error) {
	if IsBlank(text) {
		text += "{}\n"
	}
	d := &Document{newline: "\n", indent: "  "}
	if rest, ok := strings.CutPrefix(text, byteOrderMark); ok {
		d.mark, text = byteOrderMark, rest
	}
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("it is not UTF-8 text")
	}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	if err := d.set(text); err != nil {
		return nil, err
	}
	if !d.root.isObject() {
		return nil, errors.New("it is not a JSON object")
	}
	if members := d.root.Items(); len(members) > 0 {
		d.indent = d.indentAt(members[0].start)
	}
	return d, nil
}

// IsBlank reports whether a file holds nothing.
func IsBlank(text string) bool {
	return strings.Trim(strings.TrimPrefix(text, byteOrderMark), space) == ""
}

func (d *Document) String() string { return d.mark + d.text }

// IsEmpty reports whether d is only {}.
func (d *Document) IsEmpty() bool { return strings.Trim(d.text, space) == "{}" }

func (d *Document) set(text string) error {
	// hujson wants a newline to end a comment, even on the last line.
	value, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	d.text, d.root = text, &Node{value: value, start: value.StartOffset}
	return nil
}

// Replace gives a node another text as its value.
func (d *Document) Replace(n *Node, value string) error {
	return d.set(d.text[:n.value.StartOffset] + encode(value, "", "") + d.text[n.end():])
}

// append adds the last element of an array, or the last member of an object,
// laid out like its neighbours and below any comment that ends the container.
func (d *Document) append(container *Node, name string, value any) error {
	items, closer := container.Items(), container.end()-1
	head := strings.TrimRight(d.text[:closer], space)
	tail := d.text[len(head):]
	margin := d.indentAt(container.start)
	if len(items) == 0 && d.indent != "" && !strings.Contains(d.text[len(head):closer], "\n") {
		tail = d.newline + margin + d.text[closer:]
	}
	margin += d.indent

	item := encode(value, "", "")
	if container.isObject() {
		item = encode(name, "", "") + ":" + item
	}
	if startsOnNewLine(tail) {
		if len(items) > 0 && d.line(items[0]) > d.line(container) {
			margin = d.indentAt(items[0].start)
		}
		item = strings.ReplaceAll(encode(value, margin, d.indent), "\n", d.newline)
		if container.isObject() {
			item = encode(name, "", "") + ": " + item
		}
		item = d.newline + margin + item
	}

	if len(items) > 0 {
		last := items[len(items)-1]
		if _, trailing := last.comma(); trailing {
			item += ","
		} else {
			head = head[:last.end()] + "," + head[last.end():]
		}
	}
	return d.set(head + item + tail)
}

// remove undoes append. Comments around n stay.
func (d *Document) remove(n *Node) error {
	if d.IsAlone(n) {
		return d.set(d.text[:n.parent.value.StartOffset+1] + d.text[n.parent.end()-1:])
	}
	head, tail := d.text[:n.start], d.text[n.end():]
	siblings := n.parent.Items()
	if comma, ok := n.comma(); ok {
		tail = d.text[n.end():comma] + d.text[comma+1:]
	} else if len(siblings) > 1 {
		comma, _ = siblings[len(siblings)-2].comma()
		head = head[:comma] + head[comma+1:]
	}
	// The line goes too, unless that would pull what follows into a comment.
	if startsOnNewLine(tail) {
		head = strings.TrimRight(head, space)
	}
	return d.set(head + tail)
}

// IsAlone reports whether n's parent holds nothing else, not even a comment.
func (d *Document) IsAlone(n *Node) bool {
	before, after := d.text[n.parent.value.StartOffset+1:n.start], d.text[n.end():n.parent.end()-1]
	return strings.Trim(before+after, space+",") == ""
}

func (d *Document) line(n *Node) int { return 1 + strings.Count(d.text[:n.start], "\n") }

// indentAt returns the indentation of the line that holds an offset.
func (d *Document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func startsOnNewLine(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " \t\r"), "\n")
}

// Encode writes a value on one line, for a person or a model to read. It must be one that can be encoded.
func Encode[Value any](value Value) json.RawMessage { return json.RawMessage(encode(value, "", "")) }

// encode writes a value as a person would, with > and & as themselves.
func encode(value any, margin, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, indent)
	_ = encoder.Encode(value) // Strings, numbers and our own types always encode.
	return strings.TrimSuffix(text.String(), "\n")
}

// Indent writes a value as a file of its own.
func Indent[Value any](value Value) string { return encode(value, "", "  ") + "\n" }
