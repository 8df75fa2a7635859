package signal

import (
	"path"
	"slices"
	"strings"

	"github.com/runloft/runloft/queries"
)

// recoveries finds a call that failed, and the change that then worked.
func recoveries(r Run) (findings []finding) {
	for i, e := range r.Events {
		if !e.mistake() {
			continue
		}
		if way, problem := r.wayOut(i), errorOf(e); way.change != "" {
			findings = append(findings, finding{
				subject: shared(problem.key+"\x00"+way.change, way.change, "Solved by "+way.change+": "+problem.title),
				answers: problem.id(errorPrefix), rests: append([]int{i}, way.steps...), wasted: span(i, way.end),
				mode: e.Failure.Mode, example: e.mishap(), remedy: way.remedy,
			})
		}
	}
	return findings
}

// reach is how many events after a failure are searched for its end.
const reach = 15

// way is how a run got past a failure.
type way struct {
	end    int    // the position of the call that then worked, or else just past the failure
	change string // what was different, in words that other runs would share; empty if that teaches nothing
	remedy string
	steps  []int // the calls that show it
}

// wayOut looks for the call that did what the one at a position failed to.
func (r Run) wayOut(i int) way {
	failed := r.Events[i]
	var helper int // the position of the last call in between that may have mended things
	var edited bool
	for j := i + 1; j < min(i+1+reach, len(r.Events)) && !r.Events[j].byPerson(); j++ {
		e := r.Events[j]
		if !e.succeeded() {
			continue
		}
		switch change, repeated := changeBetween(failed, e), repeats(failed, e); {
		case edited && (change != "" || repeated):
			return way{end: j} // the code was mended, and not the call
		case change != "":
			return way{j, code(change), "Run " + code(e.gist()) + ", not " + code(failed.gist()) + ".", []int{j}}
		case repeated && setUp(failed, e).Command != "":
			return prepared(failed, setUp(failed, e), way{end: j, steps: []int{j}})
		case repeated && helper > 0:
			return prepared(failed, r.Events[helper], way{end: j, steps: []int{helper, j}})
		case repeated:
			return way{end: j}
		case helps(failed, e):
			helper = j
		}
		edited = edited || e.edited() && failed.Kind != queries.EventEdit
	}
	return way{end: i + 1}
}

// repeats reports whether next tries the same thing as failed.
func repeats(failed, next Event) bool {
	switch {
	case failed.Tool != next.Tool:
		return false
	case failed.works():
		return failed.gist() == next.gist()
	case failed.Kind == queries.EventEdit:
		return failed.file() == next.file()
	}
	return failed.program() == next.program()
}

// helps reports whether a call is of the sort that could clear the way for failed.
func helps(failed, e Event) bool {
	switch {
	case failed.Kind == queries.EventEdit:
		return e.Kind != queries.EventEdit && !e.works() && strings.Contains(e.Command, path.Base(failed.file()))
	case failed.works():
		return e.works() && e.Kind != queries.EventTestRun && e.program() != failed.program() && !evasion().MatchString(e.gist()+" ")
	}
	return failed.Failure.Mode == notFound && e.searches()
}

// setUp returns what next runs just before its principal command, as a call of its own, if failed did not and it could matter.
func setUp(failed, next Event) Event {
	before, _, _ := strings.Cut(next.Command, next.principal().text)
	parts := sequence().Split(before, -1)
	if !failed.works() || len(parts) < 2 {
		return Event{}
	}
	step := Event{Tool: next.Tool, Command: parts[len(parts)-2]}.ready()
	moved := step.program() == "cd" && !strings.HasPrefix(failed.Command, "cd ")
	if strings.Contains(failed.Command, step.Command) || !moved && !helps(failed, step) {
		return Event{}
	}
	return step
}

// prepared words a way that lay in doing something else first.
func prepared(failed, helper Event, w way) way {
	switch {
	case failed.Kind == queries.EventEdit:
		w.change, w.remedy = "reading the file first", readFirst
	case failed.works():
		w.change, w.remedy = code(helper.program())+" first", "Run "+code(helper.gist())+" before "+code(failed.gist())+"."
	default:
		w.change, w.remedy = "searching for the file first", searchFirst
	}
	return w
}

// evasion is a change that gets past a failure by hiding it, or by force. No rule should begin from one.
var evasion = lazily(`--(?:no-verify|force|insecure|skip|ignore|new-from|allow-)|(?:^| )(?:sudo|rm|-f|-k|-exec|\|) `)

// changeBetween returns the programs, variables and flags that next adds, if it is another way to run failed's command.
func changeBetween(failed, next Event) string {
	if !failed.isShell() || !next.works() {
		return ""
	}
	old, words := strings.Fields(failed.gist()), strings.Fields(next.gist())
	start := slices.IndexFunc(words, func(word string) bool { return slices.Contains(old, word) && !isSetting(word) })
	if start < 0 || !covers(words, slices.DeleteFunc(slices.Clone(old), isSetting)) {
		return ""
	}
	var added []string
	for i, word := range words {
		if !slices.Contains(old, word) && (i < start || strings.HasPrefix(word, "-") || word == "|") {
			name, _, _ := strings.Cut(word, "=")
			added = append(added, name)
		}
	}
	if change := strings.Join(added, " "); !evasion().MatchString(change + " ") {
		return change
	}
	return ""
}

// covers reports whether a command has all the words of another. Its program may differ,
// if a subcommand shows that the job is the same, as in npm test and pnpm test, or its name does, as in python3.
func covers(words, old []string) bool {
	has := func(word string) bool { return word == "run" || slices.Contains(words, word) }
	if slices.ContainsFunc(old[1:], func(word string) bool { return !has(word) }) {
		return false
	}
	isSubcommand := func(word string) bool { return word != "run" && !strings.ContainsAny(word, "./") }
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, old[0]) }) || slices.ContainsFunc(old[1:], isSubcommand)
}

func isSetting(word string) bool {
	return word == "env" || strings.HasPrefix(word, "-") || strings.Contains(word, "=")
}
