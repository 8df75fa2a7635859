package signal

import (
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

var (
	// corrective is how a person begins who is putting an agent right.
	corrective = lazily(`(?i)^\W*(?:no+\b|nope\b|don['’]?t\b|do not\b|stop\b|wait\b|wrong\b|never\b|undo\b|revert\b|please (?:don['’]?t|do not|stop)\b|` +
		`that['’]?s (?:not|wrong)|why (?:did|do|are|would) you\b|i (?:said|told you)\b|use \S+,? (?:not|instead)\b|we (?:use|don['’]?t|never)\b)`)
	// boilerplate is what an intervention says beside the person's own words.
	boilerplate = lazily(`(?s)^(?:Interrupted the agent\.|Rejected a call of \S+(?: tool)?\.)\s*(?:The user .*)?`)

	askers = []string{"askuserquestion", "ask_user", "ask_user_question", "request_user_input"}
)

func (e Event) asks() bool { return slices.Contains(askers, strings.ToLower(e.Tool)) }

// corrections finds a call that a person refused, put right or took over at, and a question that the agent had to ask.
func corrections(r Run) (findings []finding) {
	answered := -1 // the call that was last corrected
	for i, e := range r.Events {
		if e.asks() {
			findings = append(findings, finding{
				subject: r.local("questions", "Agents%s stop to ask a person what to do"),
				rests:   []int{i}, wasted: []int{i}, example: "The agent asked a question, and waited for the answer.",
			})
		}
		if !e.byPerson() {
			continue
		}
		call, ok := r.callBefore(i)
		if !ok || call == answered {
			continue
		}
		said := r.wordsFrom(i)
		tookOver := e.Kind == queries.EventHumanIntervention && !slices.ContainsFunc(r.Events[i:], Event.isStep)
		if r.Events[call].Result != session.Rejected && !tookOver && !corrective().MatchString(said) {
			continue
		}
		answered = call
		f := finding{subject: r.correctionOf(r.Events[call]), rests: []int{call, i}, wasted: []int{call}, example: "A person stepped in at " + r.Events[call].quoted() + "."}
		if said != "" {
			f.remedy = "A person said: “" + clip(said, 200) + "”"
		}
		findings = append(findings, f)
	}
	return findings
}

// callBefore returns the call that a person at a position is answering: one that they refused, or else the last that did something.
func (r Run) callBefore(i int) (int, bool) {
	const near = 4
	for j := i - 1; j >= max(0, i-near) && r.Events[j].Kind != queries.EventPrompt; j-- {
		if e := r.Events[j]; e.Result == session.Rejected || e.Kind == queries.EventEdit || e.works() {
			return j, !e.asks()
		}
	}
	return 0, false
}

// wordsFrom returns the first words of a person's own, from a position until the agent goes on.
func (r Run) wordsFrom(i int) string {
	for _, e := range r.Events[i:] {
		if e.isStep() {
			break
		}
		if said := boilerplate().ReplaceAllString(e.Message, ""); said != "" && e.byPerson() {
			return said
		}
	}
	return ""
}

func (r Run) correctionOf(call Event) subject {
	switch {
	case call.Kind == queries.EventEdit && testFile().MatchString(call.Command):
		return r.local("test edits", "People%s reject or correct agents' edits of tests")
	case call.Kind == queries.EventEdit:
		return r.local(call.file(), "People%s reject or correct agents' edits of "+code(call.file()))
	case call.Tool == "ExitPlanMode":
		return r.local("plans", "People%s send agents' plans back")
	}
	return r.local(call.program(), "People%s stop or correct agents that run "+code(call.program()))
}
