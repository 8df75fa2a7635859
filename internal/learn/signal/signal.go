// Package signal finds what is notable in one run.
//
// Each kind of signal is a pure function of the run. A signal's ID is made from
// what it is about, so the same thing has the same ID in every run and every
// detection. IDs are stored, and named by patterns, so a subject must keep its key.
package signal

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Kind is a sort of signal.
type Kind string

// The kinds.
const (
	RecurringError Kind = "recurring_error"
	TestFailure    Kind = "test_failure"
	RetryStorm     Kind = "retry_storm"
	BudgetOverrun  Kind = "budget_overrun"
	Correction     Kind = "correction"
	EditChurn      Kind = "edit_churn"
	FastResolution Kind = "fast_resolution"
	Recovery       Kind = "recovery"
)

// detector is a kind of signal, and how to find it.
type detector struct {
	kind   Kind
	prefix string // of its IDs
	find   func(Run) []finding
	// avoidable is the share of its cost that a rule is taken to save. That is a judgement:
	// an error can be prevented outright, but a costly run was often just a large task.
	avoidable float64
}

const errorPrefix = "error"

var detectors = []detector{
	{RecurringError, errorPrefix, recurringErrors, 1},
	{RetryStorm, "retries", retryStorms, 1},
	{Correction, "correction", corrections, 1},
	{TestFailure, "tests", testFailures, 0.5},
	{Recovery, "recovery", recoveries, 0.5},
	{EditChurn, "churn", editChurn, 0.25},
	{BudgetOverrun, "overrun", budgetOverrun, 0.1},
	{FastResolution, "fast", fastResolution, 0.1},
}

// KindOf returns the kind of the signal that has an ID, or "" if it is no signal's.
func KindOf(id string) Kind {
	for _, d := range detectors {
		if strings.HasPrefix(id, d.prefix+"-") {
			return d.kind
		}
	}
	return ""
}

// IsSuccess reports whether k is something that went well.
func (k Kind) IsSuccess() bool { return k == FastResolution || k == Recovery }

// Signal is all that one run shows of one subject.
type Signal struct {
	ID      string
	Kind    Kind
	Title   string
	Local   bool   // only runs with the same Home can show it
	Events  []int  // the numbers of the events that it rests on
	Count   int    // how often it happened
	Example string // what happened, as a sentence
	Remedy  string // what worked or what a person said, as a sentence; it may be empty
	Mode    string // of its failure, if it has one
	Answers string // for a recovery, the ID of the error
	At      time.Time
	Cost    Spend   // what was lost to it, or for a fast resolution what was saved
	Worth   float64 // what a rule might save of that, in dollars
}

// subject is what a signal is about.
type subject struct {
	key   string // tells it from all others of its kind
	name  string // a few words of the key, for people who read the ID
	title string
	local bool
}

// local returns a subject that means something only in r's repository, which the title names at its first %s.
func (r Run) local(name, title string) subject {
	where := ""
	if r.Repo != "" {
		where = " in " + r.Repo
	}
	return subject{key: Home(r.Repo) + "\x00" + name, name: name, title: strings.Replace(title, "%s", where, 1), local: true}
}

// Home is what a local signal knows its repository by: the last part of its name, since that is all that some transcripts give.
func Home(repo string) string { return strings.ToLower(repo[strings.LastIndexByte(repo, '/')+1:]) }

// shared returns a subject that means the same in every repository.
func shared(key, name, title string) subject { return subject{key: key, name: name, title: title} }

func (s subject) id(prefix string) string {
	const room = 36
	var slug string
	for word := range strings.FieldsFuncSeq(strings.ToLower(s.name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if len(slug)+len(word) >= room {
			break
		}
		slug += word + "-"
	}
	return fmt.Sprintf("%s-%s%.4x", prefix, slug, sha256.Sum256([]byte(s.key)))
}

// finding is one time that a signal showed. It names events by their positions in the run.
type finding struct {
	subject
	rests   []int
	wasted  []int
	share   float64 // of the whole run, for one that has no wasted events to point to
	example string
	remedy  string
	mode    string
	answers string
}

// maxEvents is how many events a signal names.
const maxEvents = 20

// Detect returns a run's signals.
func Detect(r Run) (signals []Signal) {
	r.Events = slices.Clone(r.Events)
	for i, e := range r.Events {
		r.Events[i] = e.ready()
	}
	for _, d := range detectors {
		var ids []string
		byID := map[string][]finding{}
		for _, f := range d.find(r) {
			id := f.id(d.prefix)
			if byID[id] = append(byID[id], f); len(byID[id]) == 1 {
				ids = append(ids, id)
			}
		}
		for _, id := range ids {
			signals = append(signals, d.merge(r, id, byID[id]))
		}
	}
	return signals
}

func (d detector) merge(r Run, id string, findings []finding) Signal {
	first := findings[0]
	s := Signal{ID: id, Kind: d.kind, Title: first.title, Local: first.local, Count: len(findings), Example: first.example, Mode: first.mode, Answers: first.answers}
	var rests, wasted []int
	for _, f := range findings {
		rests, wasted, s.Remedy = append(rests, f.rests...), append(wasted, f.wasted...), cmp.Or(s.Remedy, f.remedy)
	}
	rests = distinct(rests)
	for _, i := range rests[:min(len(rests), maxEvents)] {
		s.Events = append(s.Events, r.Events[i].Seq)
	}
	if s.At, s.Cost = r.Events[rests[0]].At, r.costOf(distinct(wasted)); first.share > 0 {
		s.Cost = r.total().times(first.share)
	}
	s.Worth = d.avoidable * s.Cost.worth()
	return s
}

func distinct(positions []int) []int { return slices.Compact(slices.Sorted(slices.Values(positions))) }

// span returns the positions from first up to, but not including, end.
func span(first, end int) (positions []int) {
	for i := first; i < end; i++ {
		positions = append(positions, i)
	}
	return positions
}
