package distribute

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/git"
)

var runloft = git.Person{Name: "Runloft", Email: "runloft@localhost"}

// Commit carries out a plan for the checkout's HEAD on a new local branch, and touches neither its files nor its index.
// The branch is named for that commit and the changes, so a repeat finds it made. It is "" if there is nothing to commit.
// check is shown the plan before anything is done.
func Commit(ctx context.Context, checkout git.Checkout, rules []Rule, check func(Plan) error) (plan Plan, branch string, err error) {
	err = checkout.Aside(ctx, "HEAD", func(aside git.Checkout) error {
		if plan, err = PlanFor(os.DirFS(aside.Dir), rules); err != nil {
			return err
		}
		if err := check(plan); err != nil {
			return err
		}
		if err := Write(aside.Dir, plan.Changes); err != nil {
			return err
		}
		ignored := plan.NoteIgnored(ctx, aside)
		if slices.Contains(ignored, claudeRules) {
			return fmt.Errorf("git ignores %s, which %s would import: take that out of .gitignore", claudeRules, claudeFile)
		}
		plan.Changes = slices.DeleteFunc(plan.Changes, func(c Change) bool { return slices.Contains(ignored, c.Path) })
		plan.Placed = slices.DeleteFunc(plan.Placed, func(p Placement) bool { return slices.Contains(ignored, p.File) })
		if len(plan.Changes) == 0 {
			return nil
		}
		head, err := aside.Log(ctx, "--max-count=1")
		if err != nil {
			return err
		}
		sum := sha256.New()
		sum.Write([]byte(head[0].SHA))
		for _, c := range plan.Changes {
			sum.Write([]byte(c.Diff))
		}
		if branch = fmt.Sprintf("runloft/patterns-%.4x", sum.Sum(nil)); aside.HasBranch(ctx, branch) {
			return nil
		}
		return aside.CommitTo(ctx, branch, plan.message(), runloft, plan.Paths()...)
	})
	return plan, branch, err
}

// Paths returns the files that p changes.
func (p *Plan) Paths() []string {
	paths := []string{}
	for _, c := range p.Changes {
		paths = append(paths, c.Path)
	}
	return paths
}

// NoteIgnored warns of each written file that git ignores, and returns those.
func (p *Plan) NoteIgnored(ctx context.Context, checkout git.Checkout) []string {
	ignored, _ := checkout.Ignored(ctx, p.Paths()...) // outside git there are none
	for _, file := range ignored {
		p.Warnings = append(p.Warnings, "git ignores "+file+", so no other checkout will get it.")
	}
	return ignored
}

func (p *Plan) message() string {
	var lines []string
	for _, placed := range p.Placed {
		lines = append(lines, fmt.Sprintf("- %s, version %d\n", placed.Pattern, placed.Version))
	}
	if len(lines) == 0 {
		return "Remove the agents' retired rules\n\nWritten by runloft distribute."
	}
	return "Update the agents' rules\n\nWritten by runloft distribute, from these reviewed patterns:\n\n" + strings.Join(slices.Compact(lines), "")
}
