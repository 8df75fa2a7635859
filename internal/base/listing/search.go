package listing

import (
	"cmp"
	"regexp"

	"github.com/runloft/runloft/internal/base/fault"
)

const maxSearch = 500 // bytes

// Phones curl quotes, and pasted text has spaces that are not ASCII's.
var term = regexp.MustCompile(`["“”„]([^"“”„]+)["“”„]|[^\s\pZ"“”„]+`)

// CheckSearch refuses a parameter q that is too long to look up word by word.
func CheckSearch(text string) error {
	if len(text) > maxSearch {
		return fault.Invalid.New("A search has up to %d bytes. Keep the words that tell it apart.", maxSearch).In("q")
	}
	return nil
}

// Terms returns what must stand in a search's hit, in any order: each word as it was typed, and each phrase in double quotes.
func Terms(text string) (terms []string) {
	for _, match := range term.FindAllStringSubmatch(text, -1) {
		terms = append(terms, cmp.Or(match[1], match[0]))
	}
	return terms
}
