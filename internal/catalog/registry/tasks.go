package registry

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/runloft/runloft/internal/base/jsonfile"
)

// Task is a benchmark task. Tasks are read where `bench` runs, and never synced.
type Task struct {
	Name    string
	Hash    string // of all that decides a result, so that only like is compared with like
	Title   string
	Request string
	Input   json.RawMessage // of a staged skill; nil to give it the title and the request
	Setup   string
	Verify  string // whose failure goes back to the agent
	Check   string // which the agent never hears of

	Repo, Checks, Solution Files // the last two are laid over the first
}

const taskExtension = ".txtar"

// LoadTasks reads the built-in tasks and a team's, by name. One of theirs replaces ours of the same name.
func LoadTasks(builtIn, team Source) (tasks []Task, faults Faults) {
	l := &loader{}
	sources := map[string]Source{}
	for _, from := range []Source{builtIn, team} {
		files, err := from.List(TasksFolder)
		if err != nil {
			l.unreadable(TasksFolder, err)
		}
		for _, file := range files {
			if strings.EqualFold(path.Ext(file), taskExtension) {
				sources[file] = from
			} else if strings.Contains(file, taskExtension) {
				l.fault(place{file: file}, "Make its name end in "+taskExtension, "the file would not be read")
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		if content, ok := l.read(sources[file], file); ok {
			tasks = append(tasks, l.task(file, content))
		}
	}
	return tasks, Sorted(l.faults)
}

func (l *loader) task(file string, content []byte) (t Task) {
	text, ok := l.document(file, content)
	if !ok {
		return t
	}
	archive := txtar.Parse([]byte(text))
	if strings.TrimSpace(string(archive.Comment)) == "" {
		l.fault(place{file: file}, "Begin it with `title`, `request`, `verify` and `check`, as YAML", "the task has no head")
		return t
	}
	root := l.parse(file, archive.Comment)
	if root == nil {
		return t
	}
	e := l.entryOf(value{root, place{file, root.Line}}, "the task")
	if e == nil {
		return t
	}
	e.only("title", "request", "input", "setup", "verify", "check")
	e.require("title", "request", "verify", "check")
	t = Task{
		Name: strings.TrimSuffix(strings.TrimPrefix(file, TasksFolder+"/"), path.Ext(file)), Title: e.text("title"), Request: e.text("request"),
		Setup: e.text("setup"), Verify: e.text("verify"), Check: e.text("check"),
	}
	if v, ok := e.get("input"); ok {
		t.Input = asJSON(v.Node)
	}
	t.Repo, t.Checks, t.Solution = l.taskFiles(file, archive)
	t.Hash = fmt.Sprintf("%x", sha256.Sum256(jsonfile.Encode([]Files{t.Repo, t.Checks, {
		"title": []byte(t.Title), "request": []byte(t.Request), "input": t.Input, "setup": []byte(t.Setup), "verify": []byte(t.Verify), "check": []byte(t.Check),
	}})))
	return t
}

func (l *loader) taskFiles(file string, archive *txtar.Archive) (repo, checks, solution Files) {
	parts := map[string]Files{"repo": {}, "checks": {}, "solution": {}}
	at := place{file, strings.Count(string(archive.Comment), "\n") + 1}
	for _, f := range archive.Files {
		part, name, _ := strings.Cut(strings.ReplaceAll(f.Name, `\`, "/"), "/")
		switch {
		case parts[part] == nil || !fs.ValidPath(name) || name == ".":
			l.fault(at, "Make it a plain path that begins with repo/, checks/ or solution/", "%s is in no part of the task", f.Name)
		case parts[part][name] != nil:
			l.fault(at, "Keep one of the two", "%s is there twice", f.Name)
		default:
			parts[part][name] = append([]byte{}, f.Data...)
		}
		at.line += strings.Count(string(f.Data), "\n") + 1
	}
	if len(parts["repo"]) == 0 {
		l.fault(place{file: file}, "Begin each of its files with a line such as `-- repo/main.go --`", "the task has no repository")
	}
	return parts["repo"], parts["checks"], parts["solution"]
}
