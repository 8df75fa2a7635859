package stage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/track"
	"github.com/runloft/runloft/queries"
)

const (
	maxReturns = 2  // of a bad answer
	maxFaults  = 20 // that go back with it
	maxAnswer  = 1 << 20
)

// Provider puts questions to a model.
type Provider interface {
	// Ask returns the model's answer, as it came.
	Ask(ctx context.Context, q Question) (string, error)
	// ReadsFiles reports whether the model can read the checkout, and a question's artifact.
	ReadsFiles() bool
}

// Entry is the detail of a stage's event: its envelope, its answer, or what became of that.
type Entry struct {
	Stage    string    `json:"stage"`
	Attempt  int       `json:"attempt,omitempty"`
	Envelope *Envelope `json:"envelope,omitempty"`
	Fit      Fit       `json:"fit,omitempty"`
	Answer   *string   `json:"answer,omitempty"`
	Faults   []string  `json:"faults,omitempty"`
	Seal     string    `json:"seal,omitempty"` // of an accepted answer
}

// Answer is one that fits its schema.
type Answer struct {
	JSON json.RawMessage

	question   Question
	readsFiles bool
}

// Check is what code asks of an answer beyond its schema. It returns a Faults to have the answer sent back.
type Check func(Answer) error

// Faults is what is wrong with an answer.
type Faults struct {
	List []string
	Mode string // of the run's failure, if this was the last attempt; by default BadAnswer
}

func (f Faults) Error() string { return strings.Join(f.List, "\n") }

// Add adds a fault.
func (f *Faults) Add(format string, args ...any) {
	f.List = append(f.List, fmt.Sprintf(format, args...))
}

// OrNil returns f as an error, unless it is empty.
func (f Faults) OrNil() error {
	if len(f.List) == 0 {
		return nil
	}
	return f
}

// Asker asks the stages of one run.
type Asker struct {
	Chain     chain.Chain
	Values    chain.Values // it adds the properties that each accepted answer's schema declares
	Providers map[skill.Tier]Provider
	Limit     int
	Track     *track.Track
	Memory    *Memory
}

// Ask returns a stage's first answer that passes its schema and a check.
func (a *Asker) Ask(ctx context.Context, id string, check Check) (Answer, error) {
	s, _ := a.Chain.Stage(id) // the chain vouches for a procedure's stages
	if answer, ok, err := a.recall(ctx, s, check); ok || err != nil {
		return answer, err
	}
	var rejection *Rejection
	for attempt := 1; ; attempt++ {
		q, err := a.question(s, rejection)
		if err != nil {
			return Answer{}, err
		}
		text, err := a.exchange(ctx, s, attempt, q)
		if err != nil {
			return Answer{}, err
		}
		answer, err := a.judge(ctx, s, q, text, check)
		faults, bad := errors.AsType[Faults](err)
		if !bad {
			return answer, err
		}
		faults.List = faults.List[:min(len(faults.List), maxFaults)]
		first, _, _ := strings.Cut(faults.List[0], "\n")
		message := fmt.Sprintf("The answer of %s is refused: %.300s", id, first)
		if err := a.Track.Note(ctx, queries.LevelWarn, message, jsonfile.Encode(Entry{Stage: id, Attempt: attempt, Faults: faults.List})); err != nil {
			return Answer{}, err
		}
		if attempt > maxReturns {
			if faults.Mode == "" {
				faults.Mode = BadAnswer
			}
			return Answer{}, journal.Failure{Mode: faults.Mode, Why: fmt.Sprintf("Stage %s gave no good answer in %d attempts.", id, attempt), Detail: faults.Error()}
		}
		rejection = &Rejection{Note: "Your last answer was refused for these faults. Mend them, and give the whole answer again.", Faults: faults.List, Answer: text}
	}
}

func (a *Asker) question(s chain.Stage, rejection *Rejection) (Question, error) {
	return Assemble(s, a.Values, rejection, Bounds{Limit: a.Limit, ReadsFiles: a.Providers[s.Tier].ReadsFiles()})
}

var fitNotes = map[Fit]string{Compacted: " Its context is compacted.", InFile: " Its context is in a file."}

func (a *Asker) exchange(ctx context.Context, s chain.Stage, attempt int, q Question) (string, error) {
	message := "Asking " + s.ID + "."
	if attempt > 1 {
		message = fmt.Sprintf("Asking %s again, attempt %d of %d.", s.ID, attempt, maxReturns+1)
	}
	if err := a.Track.Step(ctx, s.State, "", message+fitNotes[q.Fit], jsonfile.Encode(Entry{Stage: s.ID, Attempt: attempt, Envelope: &q.Envelope, Fit: q.Fit})); err != nil {
		return "", err
	}
	text, err := a.Providers[s.Tier].Ask(ctx, q)
	if err != nil {
		return "", err
	}
	text = text[:min(len(text), maxAnswer)] // and so it is no JSON
	return text, a.Track.Note(ctx, queries.LevelDebug, "The answer of "+s.ID+".", jsonfile.Encode(Entry{Stage: s.ID, Attempt: attempt, Answer: &text}))
}

var fenced = regexp.MustCompile("(?is)^```(?:json)?\\s(.*)```$")

// judge accepts an answer, or returns its Faults. A fence around all of it is the only thing that it forgives.
func (a *Asker) judge(ctx context.Context, s chain.Stage, q Question, text string, check Check) (Answer, error) {
	document := []byte(fenced.ReplaceAllString(strings.TrimSpace(text), "$1"))
	if faults := s.Output.Check(document); faults != nil {
		return Answer{}, Faults{List: faults}
	}
	answer := Answer{JSON: jsonfile.Encode(json.RawMessage(document)), question: q, readsFiles: a.Providers[s.Tier].ReadsFiles()}
	if err := check(answer); err != nil {
		return Answer{}, err
	}
	var given chain.Values
	_ = json.Unmarshal(answer.JSON, &given) // its schema is an object's
	for _, name := range s.Output.Names() {
		if given[name] != nil && s.Repairs == "" && a.Chain.Constants[name] == nil {
			a.Values[name] = given[name]
		}
	}
	return answer, a.Track.Note(ctx, queries.LevelInfo, "The answer of "+s.ID+" is accepted.", jsonfile.Encode(Entry{Stage: s.ID, Seal: a.Memory.seal(s, text)}))
}

// recall takes the answer of the run that this one resumes, if that still passes.
func (a *Asker) recall(ctx context.Context, s chain.Stage, check Check) (_ Answer, ok bool, _ error) {
	text, ok := a.Memory.next(s)
	if !ok {
		return Answer{}, false, nil
	}
	q, err := a.question(s, nil)
	if err == nil {
		err = a.Track.Step(ctx, s.State, "", "Stage "+s.ID+" has its answer from the earlier run.", jsonfile.Encode(Entry{Stage: s.ID, Answer: &text}))
	}
	if err != nil {
		return Answer{}, false, err
	}
	answer, err := a.judge(ctx, s, q, text, check)
	if _, bad := errors.AsType[Faults](err); bad {
		a.Memory.forget()
		return Answer{}, false, nil
	}
	return answer, true, err
}
