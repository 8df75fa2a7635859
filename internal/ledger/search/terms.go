package search

import (
	"regexp"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/convert"
	"github.com/runloft/runloft/internal/base/listing"
)

var (
	gap        = regexp.MustCompile("[\\s\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+") // Postgres has no \pZ
	apostrophe = regexp.MustCompile(`['‘’]`)
	plainWord  = regexp.MustCompile(`^(\d+|\pL[\pL\p{Nd}]*)$`) // not 4e1f, which Postgres splits into a number and a letter
)

// patternOf matches a term, with any gap for a gap and any apostrophe for an apostrophe. Go and Postgres read it alike.
func patternOf(term string) string {
	pattern := regexp.QuoteMeta(strings.ToValidUTF8(term, ""))
	for _, class := range []*regexp.Regexp{gap, apostrophe} {
		pattern = class.ReplaceAllLiteralString(pattern, class.String())
	}
	return pattern
}

// beyondWords returns the patterns of the terms that the index cannot vouch for, since it knows no order and no punctuation.
func (f Filter) beyondWords() []string {
	return convert.Each(slices.DeleteFunc(listing.Terms(f.Text), plainWord.MatchString), patternOf)
}

// Pattern matches any of f's terms.
func (f Filter) Pattern() *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(convert.Each(listing.Terms(f.Text), patternOf), "|"))
}

// Excerpt returns the part of a text round a pattern's first match, or else its start.
func Excerpt(text string, pattern *regexp.Regexp) string {
	const before, length = 60, 300
	start := 0
	if at := pattern.FindStringIndex(text); at != nil && at[0] > before {
		start = at[0] - before
	}
	excerpt := strings.ToValidUTF8(text[start:min(len(text), start+length)], "")
	if start > 0 {
		excerpt = "…" + excerpt
	}
	if start+length < len(text) {
		excerpt += "…"
	}
	return strings.Join(strings.Fields(excerpt), " ")
}
