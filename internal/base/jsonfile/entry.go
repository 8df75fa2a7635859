package jsonfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Entry is an element of the list at Path, or with a Key a member of the object there.
type Entry struct {
	Path  []string        `json:"path"`
	Key   string          `json:"key,omitempty"`
	Value json.RawMessage `json:"value"`
}

func (e Entry) String() string {
	return strings.TrimSuffix(strings.Join(e.Path, ".")+"."+e.Key, ".") + ": " + string(canonical(e.Value))
}

// Equal reports whether two entries say the same, however their values are laid out.
func (e Entry) Equal(other Entry) bool {
	return slices.Equal(e.Path, other.Path) && e.Key == other.Key && bytes.Equal(canonical(e.Value), canonical(other.Value))
}

func canonical(value []byte) []byte {
	copied := jsontext.Value(value).Clone()
	_ = copied.Canonicalize() // what is not valid stays as it is
	return copied
}

// At returns the node at a path of members, or nil.
func (d *Document) At(path ...string) *Node {
	n := d.root
	for _, name := range path {
		n = n.Member(name)
	}
	return n
}

// Find returns the node that is e, or nil.
func (d *Document) Find(e Entry) *Node {
	for _, item := range d.At(e.Path...).Items() {
		value := item.value.Clone()
		if value.Minimize(); e.Equal(Entry{e.Path, item.name, value.Pack()}) {
			return item
		}
	}
	return nil
}

// Add puts e last in its list or object, and makes whatever is missing on the way there.
func (d *Document) Add(e Entry) error {
	name, value, path := e.Key, e.Value, e.Path
	for d.At(path...) == nil {
		if name == "" {
			value = Encode([]json.RawMessage{value})
		} else {
			value = Encode(map[string]json.RawMessage{name: value})
		}
		name, path = path[len(path)-1], path[:len(path)-1]
	}
	switch container := d.At(path...); {
	case name == "" && !container.isArray():
		return fmt.Errorf("line %d: %s is not a list", d.line(container), strings.Join(path, "."))
	case name != "" && !container.isObject():
		return fmt.Errorf("line %d: %s is not an object", d.line(container), strings.Join(path, "."))
	default:
		return d.append(container, name, value)
	}
}

// Remove takes a node out, with each list or object around it that held nothing else.
func (d *Document) Remove(n *Node) error {
	for n.parent != d.root && d.IsAlone(n) {
		n = n.parent
	}
	return d.remove(n)
}
