// Package listing reads what every list takes: a period, a limit and a cursor.
package listing

import (
	"regexp"
	"strconv"
	"time"

	"github.com/runloft/runloft/internal/base/fault"
)

// Day is the width of a bar in every trend. Days begin at midnight UTC.
const Day = 24 * time.Hour

// AllTime is the value of `since` that sets no bound.
const AllTime = "all"

// The bounds of a period that has none.
var (
	Dawn = time.Date(1970, 1, 1, 0, 0, 0, 0, time.UTC)
	Dusk = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
)

// Window is a period as a person or program writes it. Each bound is an age
// such as 24h or 7d, a date, or an RFC 3339 time.
type Window struct {
	Since string `query:"since"`
	Until string `query:"until"`
}

// Period includes Since, and ends just before Until.
type Period struct{ Since, Until time.Time }

// Period returns what w means at now.
func (w Window) Period(now time.Time) (Period, error) {
	since, err := parseBound("since", w.Since, now, Dawn)
	if err != nil {
		return Period{}, err
	}
	until, err := parseBound("until", w.Until, now, Dusk)
	return Period{Since: since, Until: until}, err
}

var age = regexp.MustCompile(`^(\d{1,5})([mhd])$`)

func parseBound(field, text string, now, unbounded time.Time) (time.Time, error) {
	if text == "" || text == AllTime {
		return unbounded, nil
	}
	if parts := age.FindStringSubmatch(text); parts != nil {
		count, _ := strconv.Atoi(parts[1]) // the pattern admits only a few digits
		unit := map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": Day}[parts[2]]
		return now.Add(-time.Duration(count) * unit), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fault.Invalid.New(
		"%s is %q, but must be an age such as 24h or 7d, a date such as 2026-03-01, or an RFC 3339 time.", field, text).In(field)
}

// From returns p, but begun at first if it has no start.
func (p Period) From(first time.Time) Period {
	if p.Since.Equal(Dawn) {
		p.Since = first
	}
	return p
}

// Days is the bars of a trend, each of one or more whole days.
type Days struct {
	First time.Time
	Count int
	Width int // of a bar, in days
}

const (
	// TrendDays is the most bars that a period's trend has: the days that "30d" touches.
	TrendDays = 31
	maxWeeks  = 17 // in a bar
	week      = 7
)

// LastDays returns count days, of which the last is today.
func LastDays(now time.Time, count int) Days {
	return Days{First: now.UTC().Truncate(Day).AddDate(0, 0, 1-count), Count: count, Width: 1}
}

// Days returns bars for the days that p touches up to now, or for about the last ten years of them.
// Past TrendDays each bar is one or more weeks, from a Monday.
func (p Period) Days(now time.Time) Days {
	if p.Until.Before(now) {
		now = p.Until.Add(-time.Nanosecond)
	}
	touched := func(unit time.Duration) int { return max(1, int(now.Sub(p.Since.Truncate(unit))/unit)+1) }
	if touched(Day) <= TrendDays {
		return LastDays(now, touched(Day))
	}
	weeks := min(touched(week*Day), TrendDays*maxWeeks)
	width := (weeks + TrendDays - 1) / TrendDays
	count := (weeks + width - 1) / width
	monday := now.UTC().Truncate(week * Day) // Go's time begins on one
	return Days{First: monday.AddDate(0, 0, week*(1-count*width)), Count: count, Width: week * width}
}

// AreWeeks reports whether no week is split between bars.
func (d Days) AreWeeks() bool { return d.Width%week == 0 && d.First.Weekday() == time.Monday }

// Total is how many days the bars stand for.
func (d Days) Total() int { return d.Count * d.Width }

// Index returns the position of the bar that holds at, if it is one of d.
func (d Days) Index(at time.Time) (int, bool) {
	i := int(at.Sub(d.First)/Day) / d.Width
	return i, !at.Before(d.First) && i < d.Count
}

// At returns the start of the bar at position i.
func (d Days) At(i int) time.Time { return d.First.AddDate(0, 0, i*d.Width) }
