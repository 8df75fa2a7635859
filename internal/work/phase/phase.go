// Package phase names where an issue can stand.
package phase

import "github.com/runloft/runloft/internal/catalog/repository"

// Phase is where an issue stands. It is worked out afresh each time, from git and the host.
type Phase string

// The phases in which a worker acts.
const (
	Plan   Phase = "PLAN"
	Patch  Phase = "PATCH"
	Verify Phase = "VERIFY"
	PR     Phase = "PR"
)

// The phases in which an issue waits.
const (
	SpecReview Phase = "SPEC_REVIEW"
	PlanReview Phase = "PLAN_REVIEW"
	Checks     Phase = "CHECKS"     // for the host's
	NeedsInfo  Phase = "NEEDS_INFO" // for a person to start it again
	Done       Phase = "DONE"       // for a person to merge
)

// The phases in which nothing more is expected.
const (
	Idle   Phase = "IDLE" // no trusted person has asked for it
	Merged Phase = "MERGED"
	Closed Phase = "CLOSED"
)

// Settled is the phases in which nothing more is expected, as they are stored.
var Settled = []string{string(Idle), string(Merged), string(Closed)}

// At returns the phase in which an issue waits at a gate for a document.
func At(gate repository.Gate) Phase {
	return map[repository.Gate]Phase{repository.Spec: SpecReview, repository.Plan: PlanReview}[gate]
}

// Label returns the one that tells the host of a phase, or "" if the host is not told.
func (p Phase) Label() repository.Label {
	return map[Phase]repository.Label{
		SpecReview: repository.SpecReview, PlanReview: repository.PlanReview, NeedsInfo: repository.NeedsInfo, Done: repository.Done, Merged: repository.Done,
	}[p]
}
