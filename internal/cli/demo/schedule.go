package demo

import (
	"slices"
	"time"

	"github.com/runloft/runloft/internal/base/listing"
)

const (
	historyDays = 32
	// longestRun is just over the longest limit of a built-in skill.
	longestRun = 31 * time.Minute

	// The runs on a weekday, as the month begins and as it ends.
	firstRate, lastRate = 13.0, 36.0
	weekendShare        = 0.18
)

// hourWeights is how busy each hour of the day is.
var hourWeights = []int{1, 1, 2, 1, 0, 0, 1, 2, 8, 18, 24, 22, 10, 15, 23, 24, 20, 13, 6, 3, 2, 2, 1, 1}

// slot is a run to come. What it leaves empty is drawn by lot.
type slot struct {
	at     time.Time
	job    *routine
	person string
	meets  *mishap
	// A slot that stays running reports nothing after its first worksFor.
	worksFor time.Duration
}

// moment is an hour of a day, which is counted back from today.
type moment struct{ daysAgo, hour int }

func (w *world) dateOf(m moment) time.Time {
	year, month, day := w.now.Date()
	return time.Date(year, month, day-m.daysAgo, m.hour, 0, 0, 0, w.now.Location())
}

// schedule returns the runs after from, oldest first.
func (w *world) schedule(from time.Time) []slot {
	var slots []slot
	for daysAgo := historyDays; daysAgo >= 0; daysAgo-- {
		for range w.runsOn(daysAgo) {
			hour := draw(w.dice, hourWeights, func(weight int) int { return weight })
			slots = append(slots, slot{at: w.within(moment{daysAgo, hour})})
		}
	}
	if !w.toppingUp {
		slots = append(slots, w.scripted()...)
	}
	// What begins in the last minutes is fixed, so that the same few are running.
	slots = slices.DeleteFunc(slots, func(s slot) bool { return !s.at.After(from) || w.now.Sub(s.at) < longestRun })
	slots = append(slots,
		slot{at: w.now.Add(-14 * time.Minute), worksFor: 2 * time.Minute, job: fixIssue, person: admin.Name},
		slot{at: w.now.Add(-4 * time.Minute), worksFor: 4 * time.Minute, job: writeTests},
		slot{at: w.now.Add(-130 * time.Second), worksFor: 130 * time.Second, job: fixIssue},
		slot{at: w.now.Add(-50 * time.Second), worksFor: 50 * time.Second, job: fixCI},
	)
	slices.SortFunc(slots, func(a, b slot) int { return a.at.Compare(b.at) })
	return slots
}

func (w *world) within(m moment) time.Time {
	return w.dateOf(m).Add(time.Duration(w.IntN(3600)) * time.Second)
}

func (w *world) runsOn(daysAgo int) int {
	rate := lastRate
	if !w.toppingUp {
		rate -= (lastRate - firstRate) * float64(daysAgo) / historyDays
	}
	if day := w.dateOf(moment{daysAgo, 12}).Weekday(); day == time.Saturday || day == time.Sunday {
		rate *= weekendShare
	}
	return int(rate*(0.85+0.3*w.Float64()) + 0.5)
}

// scripted returns the runs that the story cannot leave to chance: the few of
// the rare skill, and one to open each spell, so that its group is there to triage.
func (w *world) scripted() []slot {
	var slots []slot
	for _, m := range docsUpdates {
		slots = append(slots, slot{at: w.within(m), job: updateDocs})
	}
	for _, m := range mishaps {
		for _, s := range m.spells {
			slots = append(slots, slot{at: w.within(moment{s.first, 9}), job: fixIssue, meets: m})
		}
	}
	return slots
}

// rateOf returns the chance that a run which can meet m does so, by the clock.
// A top-up goes on as the first month ended.
func (w *world) rateOf(m *mishap) float64 {
	daysAgo := 0
	if !w.toppingUp {
		daysAgo = int(w.dateOf(moment{daysAgo: -1}).Sub(w.clock) / listing.Day)
	}
	for _, s := range m.spells {
		if s.first >= daysAgo && daysAgo >= s.last {
			return s.rate
		}
	}
	return m.rate
}
