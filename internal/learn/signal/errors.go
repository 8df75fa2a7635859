package signal

import (
	"strings"

	"github.com/runloft/runloft/internal/ledger/failure/cause"
	"github.com/runloft/runloft/queries"
)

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
		if f.Mode == k.mode && (k.basis == nil || k.basis().MatchString(f.Basis)) && (f.Mode != notFound || e.Tool != "" && !e.works()) {
			return k.subject()
		}
	}
	switch {
	case f.Mode != notFound && e.isShell():
		return shared(f.Fingerprint, f.Basis, code(e.program())+" fails with “"+f.Title+"”")
	case f.Mode != notFound || e.Tool == "":
		return shared(f.Fingerprint, f.Basis, f.Title)
	default:
		name := e.program() + " file not found"
		return shared(name, name, code(e.program())+" fails on a file that does not exist")
	}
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
