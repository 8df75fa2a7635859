package signal

import (
	"regexp"
	"strings"

	"github.com/runloft/runloft/internal/ledger/failure/cause"
	"github.com/runloft/runloft/queries"
)

// kindred are errors that each agent or program words in its own way, and that one rule would prevent.
var kindred = []struct {
	mode        string
	basis       func() *regexp.Regexp // nil takes the whole mode
	name, title string
}{
	{"EDIT.TEXT_NOT_FOUND", nil, "edit text not found", "Edits fail because the text to replace is not in the file"},
	{"EDIT.AMBIGUOUS", nil, "edit ambiguous", "Edits fail because the text to replace is in the file more than once"},
	{"EDIT.STALE_READ", nil, "edit before read", "Edits are refused because the file has not been read as it is now"},
	{"EDIT.NO_CHANGE", nil, "edit changes nothing", "Edits are refused because they change nothing"},
	{"GIT.CONFLICT", nil, "git conflict", "A merge or rebase stops at a conflict"},
	{"GIT.WRONG_STATE", lazily(`no upstream`), "no upstream branch", "git fails because the branch has no upstream"},
	{"BUILD.COMPILE_ERROR", lazily(`^undefined: [a-z]+$|imported and not used`), "go imports", "Go edits leave an import missing or unused"},
	{"NET.UNREACHABLE", lazily(`no such host|(?i:could not resolve host)|ENOTFOUND|name resolution`), "no dns", "Commands need the network, and no host can be resolved"},
	{"SHELL.SYNTAX", lazily(`^no matches found`), "zsh glob", "zsh refuses a command whose glob matches no file"},
}

const notFound = "FS.NOT_FOUND"

// mistake reports whether e is a failure that a rule could be about. A search that finds nothing is none, nor is one that gives no reason.
func (e Event) mistake() bool {
	f := e.Failure
	return e.failed() && f.Mode != "TOOL.NO_MATCH" && f.Mode != "TOOL.INTERRUPTED" && !strings.HasSuffix(f.Title, cause.Unstated)
}

// errorOf returns the subject of a failed event.
func errorOf(e Event) subject {
	f := e.Failure
	for _, k := range kindred {
		if f.Mode == k.mode && (k.basis == nil || k.basis().MatchString(f.Basis)) {
			return subject{k.name, k.name, k.title}
		}
	}
	switch {
	case f.Mode != notFound && e.isShell():
		return subject{f.Fingerprint, f.Basis, code(e.program()) + " fails with “" + f.Title + "”"}
	case f.Mode != notFound || e.Tool == "":
		return subject{f.Fingerprint, f.Basis, f.Title}
	case e.works():
		name := e.program() + " file not found"
		return subject{name, name, code(e.program()) + " fails on a file that does not exist"}
	}
	return subject{"guessed path", "guessed path", "Agents guess a file's path, and it does not exist"}
}

// recurringErrors finds each failure that states a cause. It recurs once other runs have it too.
func recurringErrors(r Run) (findings []finding) {
	for i, e := range r.Events {
		if !e.mistake() {
			continue
		}
		way := r.wayOut(i)
		f := finding{subject: errorOf(e), rests: []int{i}, wasted: span(i, way.end), mode: e.Failure.Mode, example: e.mishap(), remedy: way.remedy}
		findings = append(findings, f)
		if e.Failure.Mode == notFound && e.Tool != "" && !e.isShell() && e.Command != "" {
			// If it is the same file each time, a rule can say where the real one is.
			f.subject = r.local("missing "+e.file(), "Agents%s look for "+code(e.file())+", which does not exist")
			findings = append(findings, f)
		}
	}
	return findings
}

// testFailures finds a file whose tests fail more than once.
func testFailures(r Run) (findings []finding) {
	var files []string
	failures := map[string][]int{}
	for i, e := range r.Events {
		if e.Kind != queries.EventTestRun || !e.failed() {
			continue
		}
		if file := failedFile(e); file != "" {
			if failures[file] = append(failures[file], i); len(failures[file]) == 2 {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		for n, i := range failures[file] {
			e := r.Events[i]
			f := finding{subject: r.local(file, "Runs%s fail the tests of "+code(file)+" again and again"), rests: []int{i}, example: e.mishap(), mode: e.Failure.Mode}
			if n > 0 { // a first failure is what tests are for
				way := r.wayOut(i)
				f.wasted, f.remedy = span(i, way.end), way.remedy
			}
			findings = append(findings, f)
		}
	}
	return findings
}

var failureLine = lazily(`FAIL|ERROR|not ok|[✕✗×●]|\n *\d+\) `)

// failedFile returns the first test file that the output names from its first failure on, or else the one that was run.
func failedFile(e Event) string {
	if at := failureLine().FindStringIndex(e.Message); at != nil {
		if file := testFile().FindString(e.Message[strings.LastIndexByte(e.Message[:at[0]], '\n')+1:]); file != "" {
			return file
		}
	}
	return testFile().FindString(e.Command + "\n" + e.Message)
}
