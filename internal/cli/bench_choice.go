package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/runloft/runloft/internal/base/git"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/ledger/trial"
	"github.com/runloft/runloft/internal/work/bench"
)

func (c benchCommand) tasks(e *environment) (tasks []registry.Task, err error) {
	err = e.withTeamFiles(func(team registry.Source, _ *root) (err error) {
		var faults registry.Faults
		tasks, faults = registry.LoadTasks(e.builtIn, team)
		_, err = e.report(findings{Faults: faults})
		return err
	})
	if err != nil || len(c.Task) == 0 {
		return tasks, err
	}
	matches := func(pattern string, t registry.Task) bool {
		ok, _ := path.Match(pattern, t.Name) // a bad pattern matches nothing
		return ok
	}
	for _, pattern := range c.Task {
		if !slices.ContainsFunc(tasks, func(t registry.Task) bool { return matches(pattern, t) }) {
			return nil, fmt.Errorf("--task %s is none of the tasks, which are named as their files in %s, such as %s", pattern, registry.TasksFolder, tasks[0].Name)
		}
	}
	return slices.DeleteFunc(tasks, func(t registry.Task) bool {
		return !slices.ContainsFunc(c.Task, func(pattern string) bool { return matches(pattern, t) })
	}), nil
}

// subjects are the chosen skills as the root has them, or as they are live if there is no root. The live revision comes just before one that is not.
func (c benchCommand) subjects(ctx context.Context, e *environment, store bench.Store, tasks []registry.Task) (subjects []trial.Subject, err error) {
	var live []trial.Subject
	if store != nil {
		if live, err = store.Subjects(ctx, trial.Choice{Review: c.Review}); err != nil || c.Review != 0 {
			return live, err
		}
	}
	candidates, err := c.candidates(ctx, e, live)
	if err != nil {
		return nil, err
	}
	for _, s := range candidates {
		hasTasks := slices.ContainsFunc(tasks, func(t registry.Task) bool { return s.Skill.Takes(t.Name, t.Input == nil) })
		i := slices.IndexFunc(live, func(l trial.Subject) bool { return l.Skill.ID == s.Skill.ID })
		switch {
		case !hasTasks && len(c.Skills) > 0:
			return nil, fmt.Errorf("skill %s takes none of the tasks: it needs stages or a SKILL.md, and their names under `benchmarks`", s.Skill.ID)
		case !hasTasks:
		case store == nil:
			subjects = append(subjects, s)
		case i < 0 && len(c.Skills) > 0:
			return nil, fmt.Errorf("skill %s has no live revision, so no run of it can be stored yet: try it with --no-store", s.Skill.ID)
		case i < 0:
			e.say("warning: skill %s has no live revision, so no run of it can be stored yet. Try it with --no-store.", s.Skill.ID)
		case live[i].Revision == s.Revision:
			subjects = append(subjects, live[i])
		default:
			known, err := store.Subjects(ctx, trial.Choice{Revision: s.Revision})
			if err != nil {
				return nil, fmt.Errorf("skill %s: %w", s.Skill.ID, err)
			}
			subjects = append(subjects, live[i], known[0])
		}
	}
	return subjects, nil
}

func (c benchCommand) candidates(ctx context.Context, e *environment, live []trial.Subject) (all []trial.Subject, err error) {
	err = e.withTeamFiles(func(team registry.Source, root *root) error {
		if all = slices.Clone(live); root == nil && c.ChangedSince != "" {
			return errNoRegistry
		} else if root == nil && live != nil {
			return nil
		}
		loaded, err := registry.Load(e.builtIn, team)
		if err == nil {
			all = subjectsOf(loaded)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(c.Skills) > 0 {
		var definitions []skill.Definition
		for _, s := range all {
			definitions = append(definitions, s.Skill)
		}
		for _, id := range c.Skills {
			if _, err := skill.Find(definitions, id); err != nil {
				return nil, err
			}
		}
		all = slices.DeleteFunc(all, func(s trial.Subject) bool { return !slices.Contains(c.Skills, s.Skill.ID) })
	}
	before, err := c.before(ctx, e)
	return slices.DeleteFunc(all, func(s trial.Subject) bool {
		return slices.ContainsFunc(before, func(old trial.Subject) bool { return old.Revision == s.Revision })
	}), err
}

func subjectsOf(r *registry.Registry) (subjects []trial.Subject) {
	for _, d := range r.Skills {
		subjects = append(subjects, trial.Subject{Revision: registry.SkillRevision(d).Hash, Skill: d.ForModels()})
	}
	return subjects
}

// before returns the skills as they were at --changed-since, as far as they could be read.
func (c benchCommand) before(ctx context.Context, e *environment) (subjects []trial.Subject, err error) {
	if c.ChangedSince == "" {
		return nil, nil
	}
	root, err := e.openRoot()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	err = root.Aside(ctx, c.ChangedSince, func(then git.Checkout) error {
		opened, err := os.OpenRoot(then.Dir)
		if err != nil {
			return err
		}
		folder, _ := registry.OpenFolder(opened.FS())
		loaded, _ := registry.Inspect(e.builtIn, folder)
		subjects = subjectsOf(loaded)
		return opened.Close()
	})
	if errors.Is(err, git.ErrNoCheckout) {
		err = fmt.Errorf("--changed-since needs the registry's history, and it is %w", err)
	}
	return subjects, err
}
