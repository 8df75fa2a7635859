package signal

import "github.com/runloft/runloft/queries"

// stormOf is how many tries make a storm.
const stormOf = 3

// retryStorms finds a call that fails again and again while nothing changes, and a model that is asked again and again.
func retryStorms(r Run) (findings []finding) {
	var retries, tries []int
	end := func(streak *[]int, describe func(Event) finding) {
		if all := *streak; len(all) >= stormOf {
			f := describe(r.Events[all[0]])
			f.rests, f.wasted = all, span(all[1], all[len(all)-1]+1)
			findings = append(findings, f)
		}
		*streak = nil
	}
	for i, e := range r.Events {
		if e.Kind == queries.EventRetry {
			retries = append(retries, i)
			continue
		}
		end(&retries, modelStorm)
		same := len(tries) > 0 && sameCall(r.Events[tries[0]], e)
		if e.edited() || e.byPerson() || same && e.succeeded() || !same && e.failed() {
			end(&tries, callStorm)
		}
		if e.failed() {
			tries = append(tries, i)
		}
	}
	end(&retries, modelStorm)
	end(&tries, callStorm)
	return findings
}

// sameCall tells errors that were reported without their call by their cause.
func sameCall(a, b Event) bool {
	return a.Tool == b.Tool && a.Command == b.Command && (a.Tool != "" || a.Failure == b.Failure)
}

func modelStorm(Event) finding {
	return finding{
		subject: shared("model api", "model api", "Requests to the model fail, and are retried again and again"),
		example: "The model's API failed several times in a row.",
	}
}

func callStorm(e Event) finding {
	name, called := e.program(), code(e.program())
	switch {
	case e.Kind == queries.EventEdit:
		name, called = "edit", "an edit of one file"
	case e.Tool == "":
		name, called = e.Failure.Basis, "a step that fails with "+code(e.Failure.Title)
	}
	return finding{
		subject: shared(name, name, "Agents retry "+called+" again and again, with nothing changed"),
		example: e.quoted() + " failed several times in a row, with " + code(e.Failure.Title) + ".", mode: e.Failure.Mode,
	}
}
