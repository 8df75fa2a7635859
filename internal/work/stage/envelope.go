// Package stage asks a model one typed question at a time.
package stage

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/work/journal"
)

// The failure modes of a stage.
const (
	BadAnswer = "STAGE.BAD_ANSWER"
	TooLarge  = "STAGE.TOO_LARGE"
)

// DefaultLimit is the most bytes in an envelope. That is about 90,000 tokens.
const DefaultLimit = 300 << 10

// ArtifactPath is where a context that fits no envelope is put, in the provider's current folder.
const ArtifactPath = ".runloft-context.json"

// Envelope is all that a model is sent.
type Envelope struct {
	Task         string          `json:"task"`
	Instructions []string        `json:"instructions"`
	Context      json.RawMessage `json:"context"`
	OutputSchema json.RawMessage `json:"output_schema"`
	ReturnFormat string          `json:"return_format"`
}

// Fit is what was done to make an envelope small enough.
type Fit string

// The fits.
const (
	Whole     Fit = ""
	Compacted Fit = "compacted"
	InFile    Fit = "in_file"
)

// Question is an envelope, ready to send.
type Question struct {
	Envelope Envelope
	Fit      Fit
	Artifact json.RawMessage // the whole context, if that is in a file
}

// Bounds are what a provider can take.
type Bounds struct {
	Limit      int // bytes
	ReadsFiles bool
}

// Rejection is why an answer is sent back. It joins the next context as `previous_attempt`.
type Rejection struct {
	Note   string   `json:"note"`
	Faults []string `json:"faults"`
	Answer string   `json:"answer"`
}

type artifact struct {
	Path string `json:"context_artifact_path"`
	Note string `json:"context_artifact_note"`
}

// Assemble makes a stage's question. Of values it takes only those that the stage declares. The rejection may be nil.
func Assemble(s chain.Stage, values chain.Values, rejection *Rejection, bounds Bounds) (Question, error) {
	var members []member
	for _, name := range s.Context {
		if value, ok := values[name]; ok {
			members = append(members, member{name, value})
		}
	}
	if rejection != nil {
		members = append(members, member{"previous_attempt", jsonfile.Encode(rejection)})
	}
	whole := object(members)
	q := Question{Envelope: Envelope{Task: s.Task, Instructions: s.Instructions, Context: whole, OutputSchema: s.Output.JSON, ReturnFormat: "json_only"}}
	if q.size() <= bounds.Limit {
		return q, nil
	}

	for i := range members {
		members[i].value = compact(members[i].value)
	}
	if q.Fit, q.Envelope.Context = Compacted, object(members); q.size() <= bounds.Limit {
		return q, nil
	}
	tooLarge := fmt.Sprintf("The envelope of stage %s has %d KB when compacted, and the limit is %d KB.", s.ID, q.size()>>10, bounds.Limit>>10)
	if !bounds.ReadsFiles {
		return q, journal.Failure{Mode: TooLarge, Why: tooLarge + " Its provider cannot read the context from a file: give it less input, raise --envelope-kb, or choose an agent's CLI."}
	}
	q.Fit, q.Artifact = InFile, whole
	q.Envelope.Context = jsonfile.Encode(artifact{ArtifactPath, "The context is too large for this message. All of it is in that file in your current folder, as one JSON object. Read it before you answer."})
	if q.size() > bounds.Limit {
		return q, journal.Failure{Mode: TooLarge, Why: tooLarge + " Its prompt and schema alone are past that: shorten them, or raise --envelope-kb."}
	}
	return q, nil
}

// Text is the message to the model.
func (q Question) Text() string { return string(jsonfile.Encode(q.Envelope)) }

func (q Question) size() int { return len(q.Text()) }

// Example returns a stage's envelope, with its schemas' examples for a context, and a placeholder where they give none.
func Example(s chain.Stage) Envelope {
	values := chain.Values{}
	for _, source := range s.Sources {
		if values[source.Name] = source.Example; source.Example == nil {
			values[source.Name] = jsonfile.Encode("‹from " + source.From + "›")
		}
	}
	q, _ := Assemble(s, values, nil, Bounds{Limit: DefaultLimit}) // one that is too large is shown compacted
	return q.Envelope
}

type member struct {
	name  string
	value json.RawMessage
}

// object keeps its members in order.
func object(members []member) json.RawMessage {
	texts := make([]string, len(members))
	for i, m := range members {
		texts[i] = string(jsonfile.Encode(m.name)) + ":" + string(jsonfile.Encode(m.value))
	}
	return json.RawMessage("{" + strings.Join(texts, ",") + "}")
}
