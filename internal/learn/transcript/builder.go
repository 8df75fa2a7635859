package transcript

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

// builder gathers a transcript from what an adapter finds, in the order of the file.
type builder struct {
	Transcript
	now      time.Time // of the record in hand
	latest   time.Time // of any record so far
	model    string    // that is answering
	response string    // the id of the response whose content is in hand, if that is known yet
	answered bool      // the agent has said or done something
	err      error     // from reading the file

	events    map[string]int // positions, by id
	responses map[string]int
	alike     map[string]int // how often an event without an id of its own has been seen
}

func newBuilder(agent string) *builder {
	b := &builder{events: map[string]int{}, responses: map[string]int{}, alike: map[string]int{}}
	b.Agent = agent
	return b
}

// find returns the event that was added with an id, or nil. It is good until the next is added.
func (b *builder) find(id string) *session.Event {
	if i, ok := b.events[session.Identifier(id)]; ok {
		return &b.Events[i]
	}
	return nil
}

// at moves the clock to a record's time, unless it has none that could be true.
func (b *builder) at(t time.Time) {
	if session.Plausible(t) {
		b.now = t.UTC().Truncate(time.Microsecond)
	}
	if b.now.After(b.latest) {
		b.latest = b.now
	}
}

// in notes a folder that the agent works in.
func (b *builder) in(dir string) {
	if dir != "" && !slices.Contains(b.Dirs, dir) {
		b.Dirs = append(b.Dirs, dir)
	}
}

// noteMarks finds the patterns in a record from before the agent's first answer. Some agents write their instructions there.
func (b *builder) noteMarks(record []byte) {
	if b.answered {
		return
	}
	for _, mark := range session.MarksIn(record) {
		if !slices.Contains(b.Marks, mark) {
			b.Marks = append(b.Marks, mark)
		}
	}
}

// add appends an event, or replaces the one that has its id, which keeps its
// place and time. Without an id it gets one from its time and text.
func (b *builder) add(e session.Event) {
	if e.ID == "" {
		e.ID = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%d %s %s %.200s", b.now.UnixMicro(), e.Kind, e.Tool, e.Message)))
		b.alike[e.ID]++
		e.ID += fmt.Sprint("-", b.alike[e.ID])
	}
	e.At, e.Response = b.now, cmp.Or(e.Response, b.response)
	e.Scrub()
	b.answered = b.answered || e.Tool != "" || e.Kind == queries.EventMessage
	if i, ok := b.events[e.ID]; ok {
		e.At = b.Events[i].At
		b.Events[i] = e
		return
	}
	b.events[e.ID], b.Events = len(b.Events), append(b.Events, e)
}

// say adds an event that is only text, unless the text is blank.
func (b *builder) say(kind queries.EventKind, id, text string) {
	if kind == queries.EventPrompt {
		b.response = "" // it leads to the next one
	}
	if text = strings.TrimSpace(text); text != "" {
		b.add(session.Event{ID: id, Kind: kind, Message: text})
	}
}

// interrupt notes that a person stopped the agent. Agents often write one stop several ways.
func (b *builder) interrupt(id string) {
	if n := len(b.Events); n == 0 || b.Events[n-1].Kind != queries.EventHumanIntervention || b.now.Sub(b.Events[n-1].At) > time.Second {
		b.say(queries.EventHumanIntervention, id, interrupted)
	}
}

const interrupted = "Interrupted the agent."

// invoke notes that a skill's instructions were loaded other than by a tool call.
func (b *builder) invoke(id, skill string) {
	b.add(session.Event{ID: id, Kind: queries.EventDecision, Message: "Loaded the skill " + skill + ".", Skill: skill})
}

// complete notes that the agent has ended its turn, if it was at work.
func (b *builder) complete() {
	if len(b.Events) == 0 {
		return
	}
	if last := b.Events[len(b.Events)-1]; last.Kind == queries.EventMessage || last.Tool != "" {
		b.add(session.Event{ID: "end of " + last.ID, Kind: queries.EventCompletion, Message: "The agent ended its turn.", Response: last.Response})
	}
}

// minMessageID is the length of an id that can be trusted to be unique. A
// gateway or a local model may number each session's messages from 1.
const minMessageID = 20

// maxTokens is far more than one response can have. A record that says more is broken.
const maxTokens = 1e10

// use records what a response consumed. Of several records with one id, the
// one with the most output stands, since agents write it as it streams.
func (b *builder) use(r session.Response) {
	for _, tokens := range []*int64{&r.Input, &r.Output, &r.CacheRead, &r.CacheWrite, &r.CacheWrite1h} {
		if *tokens > maxTokens {
			b.Broken++
			return
		}
		*tokens = max(*tokens, 0)
	}
	if r.CostUSD != nil && (*r.CostUSD <= 0 || *r.CostUSD > 1e6) {
		r.CostUSD = nil // an agent that does not know a price writes 0
	}
	if r.ID == "" || r.Input+r.Output+r.CacheRead+r.CacheWrite == 0 {
		return
	}
	r.At, r.Model, r.CacheWrite1h = b.now, cmp.Or(r.Model, b.model), min(r.CacheWrite1h, r.CacheWrite)
	r.Scrub()
	i, seen := b.responses[r.ID]
	if !seen {
		b.responses[r.ID], b.Responses = len(b.Responses), append(b.Responses, r)
	} else if old := b.Responses[i]; r.Output >= old.Output {
		r.At, r.Partial = old.At, r.Partial && old.Partial
		b.Responses[i] = r
	}
}

func (b *builder) finish() *Transcript {
	if b.ID == "" || b.now.IsZero() {
		return &Transcript{Broken: b.Broken} // only bookkeeping so far
	}
	// What came before any time was known takes the next, and so does what led to a response.
	at, response := b.now, ""
	for i := range slices.Backward(b.Events) {
		e := &b.Events[i]
		if e.At.IsZero() {
			e.At = at
		}
		if _, known := b.responses[e.Response]; !known {
			e.Response = response
		}
		at, response = e.At, e.Response
	}
	for i, r := range b.Responses {
		if r.At.IsZero() {
			b.Responses[i].At = at
		}
	}

	b.infer()
	b.ScrubTags()
	return &b.Transcript
}

// infer fills in what the file does not say of itself.
func (b *builder) infer() {
	var from session.Event
	if b.Title == "" {
		b.Title, from = titleOf(b.Events)
		b.RestsOn.Title = from.Response
	}
	if b.PRURL == "" {
		b.PRURL, from = pullRequestOf(b.Events)
		b.RestsOn.PRURL = from.Response
	}
	b.Ending, from = endingOf(b.Events)
	b.RestsOn.Outcome, b.AsOf = from.Response, b.latest
}

// titleOf is the start of the first prompt that is more than a bare /command, or else of the first thing that a person did.
func titleOf(events []session.Event) (string, session.Event) {
	const length = 120
	isPrompt := func(e session.Event) bool { return e.Kind == queries.EventPrompt }
	for _, fits := range []func(session.Event) bool{
		func(e session.Event) bool {
			return isPrompt(e) && (!strings.HasPrefix(e.Message, "/") || strings.Contains(e.Message, " "))
		},
		isPrompt,
		func(e session.Event) bool { return e.Kind == queries.EventDecision },
	} {
		if i := slices.IndexFunc(events, fits); i >= 0 {
			title := []rune(strings.Join(strings.Fields(events[i].Message), " "))
			if len(title) > length {
				return string(title[:length]) + "…", events[i]
			}
			return string(title), events[i]
		}
	}
	return "", session.Event{}
}
