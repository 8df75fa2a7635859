package jsonfile

import (
	"slices"

	"github.com/tailscale/hujson"
)

// Node is a value in a document. A nil Node is a value that is not there, and
// has no items, members or text.
type Node struct {
	value  hujson.Value
	parent *Node
	name   string // if it is a member of an object
	start  int    // the offset of its name, or else of its value
}

func (n *Node) isObject() bool { return n.value.Value.Kind() == '{' }
func (n *Node) isArray() bool  { return n.value.Value.Kind() == '[' }

// Name is empty for an element of an array.
func (n *Node) Name() string { return n.name }

// end is the offset just past the value.
func (n *Node) end() int { return n.value.EndOffset }

// comma returns the offset of the comma that follows n, if one does.
func (n *Node) comma() (offset int, ok bool) {
	siblings := n.parent.Items()
	// hujson marks a trailing comma by an AfterExtra that is not nil.
	ok = siblings[len(siblings)-1].start != n.start || n.value.AfterExtra != nil
	return n.end() + len(n.value.AfterExtra), ok
}

// Items returns the members of an object or the elements of an array.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	var items []*Node
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		for _, m := range v.Members {
			items = append(items, &Node{value: m.Value, parent: n, name: unquote(m.Name), start: m.Name.StartOffset})
		}
	case *hujson.Array:
		for _, e := range v.Elements {
			items = append(items, &Node{value: e, parent: n, start: e.StartOffset})
		}
	}
	return items
}

// Member returns the last member of that name, which is the one that
// JavaScript reads.
func (n *Node) Member(name string) *Node {
	for _, item := range slices.Backward(n.Items()) {
		if item.name == name {
			return item
		}
	}
	return nil
}

// Text returns the value of a string.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return unquote(n.value)
}

func unquote(v hujson.Value) string {
	literal, _ := v.Value.(hujson.Literal)
	return literal.String()
}
