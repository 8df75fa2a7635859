package listing

import "github.com/runloft/runloft/internal/base/fault"

const maxSearch = 500 // bytes

// CheckSearch refuses a parameter q that is too long to look up word by word.
func CheckSearch(text string) error {
	if len(text) > maxSearch {
		return fault.Invalid.New("A search has up to %d bytes. Keep the words that tell it apart.", maxSearch).In("q")
	}
	return nil
}
