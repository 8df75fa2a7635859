package listing

import (
	"encoding/base64"
	"encoding/json"
	"time"

	"github.com/runloft/runloft/internal/base/fault"
)

// The number of rows on a page.
const (
	DefaultLimit = 100
	MaxLimit     = 1000
)

// Paging asks for one page of a list.
type Paging struct {
	Limit  int    `query:"limit"`
	Cursor string `query:"cursor"`
}

// Page is some rows of a list. NextCursor is empty on the last page.
type Page[Row any] struct {
	Rows       []Row
	NextCursor string
	Reached    time.Time // how far back a Sweep had read when its time ran out. Such a page is short, and may be empty.
}

// Position is where a page begins, and how long it is. Key is the sort key of
// the row before it.
type Position[Key any] struct {
	Key   Key
	Limit int
}

// Seek returns the position that p asks for. The first page has the key first.
func Seek[Key any](p Paging, first Key) (Position[Key], error) {
	at := Position[Key]{Key: first, Limit: p.Limit}
	if p.Limit == 0 {
		at.Limit = DefaultLimit
	}
	if at.Limit < 1 || at.Limit > MaxLimit {
		return at, fault.Invalid.New("limit is %d, but must be from 1 to %d.", p.Limit, MaxLimit).In("limit")
	}
	if p.Cursor == "" {
		return at, nil
	}
	encoded, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || json.Unmarshal(encoded, &at.Key) != nil {
		return at, fault.Invalid.New("cursor must be the next_cursor of an earlier page of this list.").In("cursor")
	}
	return at, nil
}

// Cut makes a page of the rows from a position on. Give it at least one row
// more than the limit, if there is one, so that it can tell that more follow.
func Cut[Row, Key any](rows []Row, at Position[Key], key func(Row) Key) Page[Row] {
	if len(rows) <= at.Limit {
		return Page[Row]{Rows: rows}
	}
	return Page[Row]{Rows: rows[:at.Limit], NextCursor: Cursor(key(rows[at.Limit-1]))}
}

// Cursor returns the cursor of the page that follows the row with key.
func Cursor[Key any](key Key) string {
	encoded, _ := json.Marshal(key) // keys are numbers, text and times
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// Slice pages a short list that is held whole in memory.
func Slice[Row any](rows []Row, p Paging) (Page[Row], error) {
	at, err := Seek(p, uint(0))
	if err != nil {
		return Page[Row]{}, err
	}
	rest := rows[min(at.Key, uint(len(rows))):]
	return Cut(rest, at, func(Row) uint { return at.Key + uint(at.Limit) }), nil
}
