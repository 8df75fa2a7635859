package demo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/rollout"
	"github.com/runloft/runloft/queries"
)

const firstSkills = `skills:
  - id: fix-issue
    owner: alice
  - id: fix-ci
    owner: bob
  - id: write-tests
    owner: carol
  - id: fix-flaky-test
    name: Fix a flaky test
    description: Finds why a test fails only sometimes, and removes the cause.
    executor: local
    max_duration_s: 1800
    tags: [tests]
    owner: bob
    status: experimental
`

var pipeline = auth.Actor{Name: "registry sync", Role: queries.RoleCI}

// change is a pull request to the team's registry, and what became of it.
type change struct {
	moment
	author      auth.Actor
	ref, reason string
	edits       []edit

	failing  *[2][]int // the tasks that the live revision fails and that this does, if it is benchmarked
	comment  string    // bob's
	decision review.Choice
	reviewer auth.Actor
	because  string
	merged   bool
}

// edit replaces the first old in a file, which begins as the built-in one if the team has none.
type edit struct{ path, old, with string }

func instructionsOf(id string) string { return registry.SkillsFolder + "/" + id + "/SKILL.md" }

var changes = []change{
	{
		moment: moment{16, 10}, author: bob, ref: "fix-ci-base-branch", merged: true,
		reason:   "Have fix-ci rebase before it diagnoses\n\nSeveral runs chased failures that main had already fixed.",
		edits:    []edit{{instructionsOf("fix-ci"), "1. **Plan.** ", "1. **Plan.** Rebase on the base branch first. "}},
		decision: review.Approve, reviewer: alice, because: "I saw the same in three runs last week.",
	},
	{
		moment: moment{12, 14}, author: carol, ref: "faster-tests", reason: "Skip VERIFY in write-tests, since CI runs them anyway",
		edits:    []edit{{registry.SkillsFile, "owner: carol\n", "owner: carol\n    state_machine: [PLAN, PATCH, PR]\n"}},
		decision: review.Reject, reviewer: bob, because: "A third of these runs fail their first check. That would land on reviewers instead.",
	},
	{
		moment: moment{9, 11}, author: alice, ref: "batch-updates", reason: "Let update-dependencies take several at once", merged: true,
		edits:    []edit{{instructionsOf("update-dependencies"), "Update one dependency", "Update all that are due"}},
		decision: review.Approve, reviewer: bob, because: "Worth a try. It should mean fewer pull requests.",
	},
	{
		moment: moment{2, 10}, author: alice, ref: "longer-fix-issue",
		reason: "Give fix-issue an hour, on the runner\n\nThe warehouse suite alone takes 11 minutes on a laptop, and runs that need a second attempt time out.",
		edits: []edit{
			{registry.SkillsFile, "owner: alice\n", "owner: alice\n    executor: do_runner\n    max_duration_s: 3600\n"},
			{instructionsOf("fix-issue"), "Run the repository's own checks, all of them.", "Run the tests of the package that you changed, and once they pass, all of the repository's checks."},
		},
		comment: "Does the runner have the warehouse fixtures? They needed a token last time.",
	},
	{
		moment: moment{2, 15}, author: carol, ref: "leaner-fix-issue", reason: "Have fix-issue skip the failing test\n\nIt should save a turn on small tickets.",
		edits:   []edit{{registry.SkillsFolder + "/fix-issue/" + registry.PatchPrompt, "1. Write the test first, and see it fail for the reason that the issue gives.", "1. Go straight to the line that the issue points at."}},
		failing: &[2][]int{{4}, {0, 2, 4, 5, 7, 8}},
	},
	{
		moment: moment{1, 15}, author: bob, ref: "promote-flaky", reason: "Make fix-flaky-test active",
		edits: []edit{{registry.SkillsFile, "status: experimental", "status: active"}},
	},
}

func registryHistory() []episode {
	episodes := []episode{{moment{6, 16}, func(ctx context.Context, w *world) error {
		return w.Rollout.RollBack(ctx, alice, "update-dependencies", rollout.Rollback{Rationale: "When a batch breaks the build, nobody can tell which update did it."})
	}}}
	for _, c := range changes {
		episodes = append(episodes, episode{c.moment, c.play})
	}
	return episodes
}

func (w *world) beginRegistry(ctx context.Context, at time.Time) error {
	w.clock, w.main = at.Add(time.Second), registry.Files{registry.SkillsFile: []byte(firstSkills), registry.ReposFile: []byte(firstRepos)}
	return w.merge(ctx, w.main)
}

func (w *world) commit() *rollout.Commit {
	return &rollout.Commit{SHA: fmt.Sprintf("%.20x", sha256.Sum256([]byte(w.clock.String()))), Time: w.clock}
}

func (w *world) merge(ctx context.Context, files registry.Files) error {
	w.main = files
	_, err := w.Rollout.Submit(ctx, pipeline, rollout.Submission{Format: rollout.Format, Files: files, Ref: "main", Commit: w.commit()})
	return err
}

func (c change) play(ctx context.Context, w *world) error {
	files := maps.Clone(w.main)
	for _, e := range c.edits {
		if files[e.path] == nil { // a team's folder replaces ours whole
			ours, _ := w.builtIn.List(strings.Join(strings.Split(e.path, "/")[:3], "/"))
			for _, path := range ours {
				files[path], _ = w.builtIn.Read(path)
			}
		}
		text := files[e.path]
		if !strings.Contains(string(text), e.old) {
			return fmt.Errorf("%s no longer says %q", e.path, e.old)
		}
		files[e.path] = []byte(strings.Replace(string(text), e.old, e.with, 1))
	}
	outcome, err := w.Rollout.Submit(ctx, pipeline, rollout.Submission{
		Format: rollout.Format, Files: files, Propose: true, Ref: c.ref, Commit: w.commit(), Author: c.author.Name,
		Reason: c.reason, URL: fmt.Sprint(gitHost, "acme/platform/pulls/", 140-c.daysAgo),
	})
	if err != nil {
		return err
	}

	proposed := outcome.Changes[0]
	w.clock = w.clock.Add(25 * time.Minute)
	if c.failing != nil {
		err = w.benchmark(ctx, proposed.ReviewID, *c.failing)
	}
	if err == nil && c.comment != "" {
		err = w.Reviews.Comment(ctx, bob, proposed.ReviewID, c.comment)
	}
	if err == nil && c.decision != "" {
		_, err = w.Reviews.Decide(ctx, c.reviewer, proposed.ReviewID, review.Decision{Choice: c.decision, Hash: proposed.Hash, Rationale: c.because})
	}
	if err != nil || !c.merged {
		return err
	}
	w.clock = w.clock.Add(4 * time.Minute)
	return w.merge(ctx, files)
}
