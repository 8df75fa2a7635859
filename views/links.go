package views

import (
	"context"
	"fmt"
	"net/url"

	"github.com/google/uuid"
)

// EventsPerPage is the length of a page of a timeline.
const EventsPerPage = 200

// link is a path on this server, with a query.
type link struct {
	path  string
	query url.Values
}

func to(path string) link { return link{path: path, query: url.Values{}} }

// here is the current page with its filters, from its first row.
func here(ctx context.Context) link {
	u := frame(ctx).URL
	return link{path: u.EscapedPath(), query: u.Query()}.with("cursor", "").with(resumeParam, "").with(shownParam, "")
}

// cursor is empty on the first page of a list.
func cursor(ctx context.Context) string { return frame(ctx).URL.Query().Get("cursor") }

// at moves l's query to another path.
func (l link) at(path string) link { return link{path: path, query: l.query} }

// with sets a parameter. An empty value removes it, so defaults stay out of URLs.
func (l link) with(name, value string) link {
	query := url.Values{}
	for key := range l.query {
		if key != name && l.query.Get(key) != "" {
			query.Set(key, l.query.Get(key))
		}
	}
	if value != "" {
		query.Set(name, value)
	}
	return link{path: l.path, query: query}
}

func (l link) String() string {
	if len(l.query) == 0 {
		return l.path
	}
	return l.path + "?" + l.query.Encode()
}

// unless gives "" for a parameter's default value.
func unless[Value ~string](value, usual Value) string {
	if value == usual {
		return ""
	}
	return string(value)
}

func runURL(id uuid.UUID) string         { return "/runs/" + id.String() }
func skillURL(id string) string          { return "/skills/" + id }
func revisionURL(id, hash string) string { return skillURL(id) + "/revisions/" + hash }
func modeURL(code string) string         { return "/failures/modes/" + code }
func groupURL(fingerprint string) string { return "/failures/" + fingerprint }

// eventURL is an event's place on its run's timeline.
func eventURL(id uuid.UUID, seq int) string {
	return fmt.Sprintf("%s?from=%d#e%d", runURL(id), (seq-1)/EventsPerPage*EventsPerPage+1, seq)
}

// wholeEventURL is the page that shows an event uncut.
func wholeEventURL(id uuid.UUID, seq int) string { return fmt.Sprintf("%s/events/%d", runURL(id), seq) }
