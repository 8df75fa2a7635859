package stage

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/runloft/runloft/internal/base/jsonfile"
)

// What compacting keeps of each string, list and map.
const (
	keptCharacters = 4000
	keptItems      = 50
)

// compact shortens what is long at any depth of a value, and leaves a mark at each cut.
func compact(value json.RawMessage) json.RawMessage {
	value = bytes.TrimSpace(value)
	// The value is valid, and its first byte gives its type.
	switch value[0] {
	case '"':
		var text string
		_ = json.Unmarshal(value, &text)
		if runes := []rune(text); len(runes) > keptCharacters {
			cut := len(runes) - keptCharacters
			return jsonfile.Encode(string(runes[:keptCharacters/2]) + leftOut(cut, "characters") + string(runes[keptCharacters/2+cut:]))
		}
	case '[':
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items)
		if cut := len(items) - keptItems; cut > 0 {
			items = append(items[:keptItems], jsonfile.Encode(leftOut(cut, "items")))
		}
		for i := range items {
			items[i] = compact(items[i])
		}
		return jsonfile.Encode(items)
	case '{':
		members := membersOf(value)
		if cut := len(members) - keptItems; cut > 0 {
			members = append(members[:keptItems], member{"…", jsonfile.Encode(leftOut(cut, "keys"))})
		}
		for i := range members {
			members[i].value = compact(members[i].value)
		}
		return object(members)
	}
	return value
}

func leftOut(count int, what string) string {
	return fmt.Sprintf("[… Runloft left out %d %s …]", count, what)
}

func membersOf(object json.RawMessage) (members []member) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	for _, _ = decoder.Token(); decoder.More(); {
		name, _ := decoder.Token()
		m := member{name: fmt.Sprint(name)}
		_ = decoder.Decode(&m.value)
		members = append(members, m)
	}
	return members
}
