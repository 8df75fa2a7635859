package workspace

import (
	"context"
	"fmt"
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
	Secret, CI bool
	Patch      string // with its secrets hidden
	Hidden     int    // lines that have gone with them
}

// Unreviewable reports whether CI would run something that a reviewer could not be shown.
func (c Concern) Unreviewable() bool { return c.CI && (c.Secret || c.Hidden > 0) }

func (c Concern) String() string {
	switch {
	case c.CI:
		return c.Path + " steers CI, which may run it with the repository's secrets."
	case c.Hidden > 0:
		return fmt.Sprintf("%s gains what looks like a secret, and %d of its lines are hidden here for that reason.", c.Path, c.Hidden+1)
	}
	return c.Path + " gains what looks like a secret."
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
		added := redact.Storable(c.Path + "\n" + addedBy(patch))
		concern := Concern{Change: c, Secret: secrets.Text(added) != added, CI: steersCI.MatchString(c.Path), Patch: secrets.Text(patch)}
		concern.Path, concern.Hidden = secrets.Text(c.Path), strings.Count(patch, "\n")-strings.Count(concern.Patch, "\n")
		if concern.Secret || concern.CI {
			concerns = append(concerns, concern)
		}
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
