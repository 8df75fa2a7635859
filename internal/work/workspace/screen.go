package workspace

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/redact"
)

// steersCI matches the files that a host or a CI service runs on a push, with the repository's secrets at hand.
var steersCI = regexp.MustCompile(`(?i)^(\.(github|gitea|forgejo)(/(workflows|actions)(/.*)?)?|\.(circleci|buildkite|woodpecker)(/.*)?|` +
	`(\.gitlab-ci|\.drone|\.travis|\.woodpecker|\.cirrus|azure-pipelines|bitbucket-pipelines)\.ya?ml|Jenkinsfile)$`)

// Concern is a change that a person must see before it is pushed.
type Concern struct {
	Change
	Reason string // completes a sentence that begins with the path
	Patch  string // with its secrets hidden
}

// Screen returns the concerns in what a commit adds to both its first parent and the base.
func (w *Workspace) Screen(ctx context.Context, commit string, secrets redact.Known) (concerns []Concern, err error) {
	ours, err := w.Changes(ctx, w.Base, commit)
	if err != nil {
		return nil, err
	}
	changes, err := w.Changes(ctx, commit+"^", commit)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if !slices.Contains(ours, c) {
			continue // a merge has brought it
		}
		patch, err := w.git(ctx, "diff", "--text", commit+"^", commit, "--", c.Path)
		if err != nil {
			return nil, err
		}
		concern := Concern{Change: c}
		switch added := redact.Storable(c.Path + "\n" + addedBy(patch)); {
		case secrets.Text(added) != added:
			concern.Reason = "gains what looks like a secret"
		case steersCI.MatchString(c.Path):
			concern.Reason = "steers CI, which may run it with the repository's secrets"
		default:
			continue
		}
		concern.Path, concern.Patch = secrets.Text(c.Path), secrets.Text(patch)
		concerns = append(concerns, concern)
	}
	return concerns, nil
}

func addedBy(patch string) string {
	var added strings.Builder
	_, hunks, _ := strings.Cut(patch, "\n@@")
	for line := range strings.Lines(hunks) {
		if text, ok := strings.CutPrefix(line, "+"); ok {
			added.WriteString(text)
		}
	}
	return added.String()
}

// HasWorkflows reports whether a commit has any for a host to run, other than the one that checks Runloft's registry.
func (w *Workspace) HasWorkflows(ctx context.Context, commit string) bool {
	files, _ := w.Files(ctx, commit, ".github/workflows", ".gitea/workflows", ".forgejo/workflows")
	return slices.ContainsFunc(files, func(f Change) bool { return !strings.HasSuffix(f.Path, "/runloft.yml") })
}
