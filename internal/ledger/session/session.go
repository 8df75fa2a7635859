// Package session stores what agents' transcripts say, as runs with events.
//
// Everything is known by an id from its source, so a session may be sent again,
// whole or in part, and only what is new or has changed is written.
package session

import (
	"time"

	"github.com/runloft/runloft/queries"
)

// Session is a transcript, or the part of it that is new, in the form that all agents share.
type Session struct {
	Agent   string `json:"agent"`
	ID      string `json:"id"`                // unique among all sessions, subagents too
	Parent  string `json:"parent,omitempty"`  // the id of the session that this one is a subagent of
	ForkOf  string `json:"fork_of,omitempty"` // the id of the session that this one goes on from, if the transcript names it
	Version string `json:"version,omitempty"`
	Repo    string `json:"repo,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Title   string `json:"title,omitempty"`
	PRURL   string `json:"pr_url,omitempty"`
	Ending
	RestsOn RestsOn `json:"rests_on,omitzero"`

	// UsageInParent marks a subagent whose parent's usage already includes its own.
	UsageInParent bool `json:"usage_in_parent,omitempty"`

	// Marks are of the patterns that the transcript shows before the first response.
	Marks []Mark `json:"marks,omitempty"`

	Events    []Event    `json:"events,omitempty"`
	Responses []Response `json:"responses,omitempty"`
}

// RestsOn names the response that each of these was inferred from, if it was.
// A fork has no claim to what rests on a response that it only copied.
type RestsOn struct {
	Title   string `json:"title,omitempty"`
	PRURL   string `json:"pr_url,omitempty"`
	Outcome string `json:"outcome,omitempty"`
}

// Ending is how a session stood at its last event. No transcript says how it
// turned out, so that is inferred.
type Ending struct {
	Outcome Outcome   `json:"outcome,omitempty"`
	Basis   string    `json:"basis,omitempty"` // what the outcome rests on, as a sentence
	AsOf    time.Time `json:"as_of"`
}

// Outcome is how a session turned out. It is empty if that is not known.
type Outcome string

// The outcomes.
const (
	Success   Outcome = "success"
	Fail      Outcome = "fail"
	Abandoned Outcome = "abandoned"
)

// Event is something that a person, the agent or a tool did. A tool call and its result are one event.
type Event struct {
	ID      string            `json:"id"` // stays the same when the file grows, moves or is rewritten
	Kind    queries.EventKind `json:"kind"`
	At      time.Time         `json:"at"`
	Message string            `json:"message,omitempty"` // the text, or a call's output

	Tool       string `json:"tool,omitempty"`    // set on every call, and on nothing else
	Command    string `json:"command,omitempty"` // what the call was for: a command line, a path, a query
	Result     Result `json:"result,omitempty"`
	DurationMS int    `json:"duration_ms,omitempty"`
	Diff       string `json:"diff,omitempty"` // unified, of an edit

	Model    string `json:"model,omitempty"`    // that made the call
	Skill    string `json:"skill,omitempty"`    // that this invoked
	Child    string `json:"child,omitempty"`    // the id of the subagent that this began
	Response string `json:"response,omitempty"` // the id of the response that this is part of, or led to
}

// Result is how a call ended. It is empty while the transcript has none.
type Result string

// The results. Only Failed is a failure, with a cause.
const (
	Succeeded Result = "success"
	Failed    Result = "failure"
	Rejected  Result = "rejected"  // or interrupted, by a person
	Cancelled Result = "cancelled" // because a call beside it failed
)

// IsFailure reports whether e belongs in a failure group.
func (e Event) IsFailure() bool { return e.Result == Failed || e.Kind == queries.EventError }

// Response is what one answer of a model consumed. Its kinds of token do not overlap.
type Response struct {
	ID    string    `json:"id"` // unique among all of the agent's sessions, but for copies
	At    time.Time `json:"at"`
	Model string    `json:"model,omitempty"`
	Claim Claim     `json:"claim,omitempty"`

	Input        int64 `json:"input_tokens,omitempty"`
	Output       int64 `json:"output_tokens,omitempty"` // with reasoning
	CacheRead    int64 `json:"cache_read_tokens,omitempty"`
	CacheWrite   int64 `json:"cache_write_tokens,omitempty"`
	CacheWrite1h int64 `json:"cache_write_1h_tokens,omitempty"` // the part of CacheWrite that is kept for an hour

	CostUSD *float64 `json:"cost_usd,omitempty"` // if the transcript gives it
	Fast    bool     `json:"fast,omitempty"`     // it was served in a faster mode, at a higher price
	Summed  bool     `json:"summed,omitempty"`   // it is several responses, so no one prompt's length is known
	Partial bool     `json:"partial,omitempty"`  // the agent never wrote its final count, so Output is a lower bound
}

// Claim is a session's right to a response that other transcripts may hold too.
type Claim string

// The claims.
const (
	// Own is for a response that was certainly made in this session.
	Own Claim = ""
	// Shared is for one that a fork may have copied. It counts, with its events,
	// for the session that is imported first.
	Shared Claim = "shared"
	// Borrowed is for a copy of a subagent's. It counts until the subagent's own arrives.
	Borrowed Claim = "borrowed"
)
