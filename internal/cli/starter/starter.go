// Package starter holds the files that `runloft init` writes.
package starter

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"text/template"

	"github.com/runloft/runloft/internal/catalog/registry"
)

// SchemaFolder holds the JSON Schemas of the registry's files.
const SchemaFolder = "ssot/schemas"

var (
	//go:embed example
	example embed.FS
	//go:embed workflow.yml.tmpl
	workflowText string

	workflow   = template.Must(template.New("").Delims("[[", "]]").Parse(workflowText))
	branchName = regexp.MustCompile(`^\w[\w./-]*$`)
)

// Host is a git host that runs Actions.
type Host string

// The hosts.
const (
	GitHub  Host = "github"
	Forgejo Host = "forgejo"
)

// Options say what to write.
type Options struct {
	Hosts       []Host
	Branch      string
	Root        string // the path from the top of the repository to the folder that holds ssot/
	Version     string // of Runloft, for the workflows to install
	HasRegistry bool   // so that no example is wanted
}

// Files returns what a repository needs to own a registry, by paths from its top.
func Files(builtIn registry.Source, o Options) (registry.Files, error) {
	if !branchName.MatchString(o.Branch) {
		return nil, fmt.Errorf("--branch is %q, but must be letters, digits and . / - _", o.Branch)
	}
	own, err := registryFiles(builtIn, o.HasRegistry)
	if err != nil {
		return nil, err
	}
	files := registry.Files{}
	for name, content := range own {
		files[path.Join(o.Root, name)] = content
	}
	for _, host := range o.Hosts {
		var text bytes.Buffer
		if err := workflow.Execute(&text, struct {
			Options
			OnGitHub bool
		}{o, host == GitHub}); err != nil {
			return nil, err
		}
		files["."+string(host)+"/workflows/runloft.yml"] = text.Bytes()
	}
	return files, nil
}

func registryFiles(builtIn registry.Source, onlySchemas bool) (registry.Files, error) {
	files := registry.Files{}
	if err := copyInto(files, builtIn, SchemaFolder); err != nil || onlySchemas {
		return files, err
	}
	examples, err := fs.Sub(example, "example")
	if err != nil {
		return nil, err
	}
	for _, path := range []string{registry.BenchmarkFile, registry.ReposFile} {
		if files[path], err = builtIn.Read(path); err != nil {
			return nil, err
		}
	}
	return files, copyInto(files, registry.Folder{FS: examples}, ".")
}

func copyInto(files registry.Files, from registry.Source, dir string) error {
	paths, err := from.List(dir)
	for _, path := range paths {
		if files[path], err = from.Read(path); err != nil {
			break
		}
	}
	return err
}
