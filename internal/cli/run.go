package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/auth"
	"github.com/runloft/runloft/internal/base/client"
	"github.com/runloft/runloft/internal/base/git"
	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/ledger/run"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/internal/work/job"
	"github.com/runloft/runloft/internal/work/journal"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/internal/work/track"
	"github.com/runloft/runloft/queries"
	"github.com/runloft/runloft/web/api"
)

type runCommand struct {
	Skill  string     `arg:"" help:"The skill's id."`
	Input  string     `xor:"input" placeholder:"FILE" help:"The input, as a JSON object; - for standard input."`
	Issue  issueID    `xor:"input" placeholder:"N" help:"Build the input from this issue and, for integration, its pull request."`
	Pull   issueID    `placeholder:"N" help:"The issue's pull request, if no worker made it."`
	Repo   string     `placeholder:"OWNER/NAME" help:"Take the agent, the sandbox and verify from this repository of ssot/repos.yaml."`
	Base   string     `placeholder:"REF" help:"For integration: a commit without the implementation, on which a proof must fail."`
	Verify string     `placeholder:"LINE" help:"A shell command that the work must pass."`
	Resume *uuid.UUID `xor:"mode" placeholder:"RUN" help:"Go on from this run's last good stage."`
	DryRun bool       `xor:"mode" help:"Print the first envelope. It needs no model and no database."`
	Write  bool       `help:"Apply the changes to the checkout, if the run completes. Otherwise they are saved as a patch."`
	remote
	rigFlags
}

// venue is where a run is recorded.
type venue struct {
	track.Book
	id    uuid.UUID
	pages string
	repos func(context.Context) ([]repository.Repo, error)
}

func (c runCommand) Run(ctx context.Context, e *environment) error {
	if c.DryRun {
		return c.rehearse(ctx, e)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a pager that quits must not leave the run running
	id := uuid.Must(uuid.NewV7())
	if c.Server != "" {
		server, err := client.Connect(c.Server, c.Token)
		if err != nil {
			return err
		}
		name, _ := os.Hostname()
		book := track.Remote{Client: server, RunID: id, Machine: session.Machine{Name: cmp.Or(name, "unnamed"), Via: session.ByHand}}
		return c.perform(ctx, e, venue{book, id, strings.TrimRight(c.Server, "/"), e.reposOnDisk})
	}
	return e.withRegistry(ctx, func(services api.Services, actor auth.Actor, pages string) error {
		book := track.Local{Registry: services.Registry, Runs: services.Runs, Sessions: services.Sessions, Actor: actor, RunID: id}
		return c.perform(ctx, e, venue{book, id, pages, services.Registry.Repos})
	})
}

// withRegistry is withServices with the registry in force, for the person at the terminal.
func (e *environment) withRegistry(ctx context.Context, work func(_ api.Services, actor auth.Actor, pages string) error) error {
	return e.withServices(ctx, func(services api.Services) error {
		if _, err := e.loadRegistry(ctx, services.Rollout); err != nil {
			return err
		}
		pages, err := publicURL(ctx, services)
		if err != nil {
			return err
		}
		actor := auth.Console
		actor.Person = loginName()
		return work(services, actor, pages)
	})
}

func (c runCommand) perform(ctx context.Context, e *environment, v venue) error {
	definition, err := v.Skill(ctx, c.Skill)
	if err != nil {
		return err
	}
	b, err := c.brief(ctx, definition, v)
	if err != nil {
		return err
	}
	order, err := job.NewOrder(definition, b.input)
	if err != nil {
		return b.explain(err)
	}
	rig, logs, err := c.rig(e, b.repo)
	if err != nil {
		return err
	}
	outfit, err := rig.Outfit(ctx, definition)
	if err != nil {
		return err
	}
	log, err := journal.OpenLog(logs, v.id, time.Now())
	if err != nil {
		return err
	}
	defer log.Close()
	l, base, err := b.openLab(ctx, outfit.Site(log))
	if err != nil {
		return err
	}
	defer l.Close()

	if err := v.Start(ctx, run.Start{
		RunID: &v.id, SessionID: v.id.String(), SkillID: definition.ID, Agent: outfit.Providers()[0], Title: order.Title(),
		Repo: b.repo.Name, Ref: b.branch, TaskID: string(c.Issue), Input: b.input, ResumedFrom: c.Resume, Scripted: outfit.Scripted,
	}); err != nil {
		return err
	}
	r := runResult{RunID: v.id, URL: v.pages + "/runs/" + v.id.String(), Scripted: outfit.Scripted, skill: definition}
	e.say("%s, with %s\n  Run  %s\n  Log  %s", definition.Name, outfit, r.URL, journal.LogPath(logs, v.id))
	j := outfit.Job(order, l, v.id, v, e.stderr)
	j.Verify, j.Base, j.Earlier = b.Verify, base, b.earlier
	if b.terms != (terms{}) {
		_ = j.Track.Note(ctx, queries.LevelDebug, "The run has these terms.", jsonfile.Encode(b.terms)) // if the ledger is away, the next write says so
	}
	r.Result, err = j.Do(ctx)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	// What the ledger cannot take is still handed over.
	err = errors.Join(err, v.Finish(ctx, r.Finish()), c.handOver(ctx, &r, b.top, strings.TrimSuffix(journal.LogPath(logs, v.id), ".log")+".patch"), e.print(r))
	if err == nil && r.Status != queries.RunCompleted {
		err = errors.New(strings.TrimSuffix(fmt.Sprintf("the run ended as %s: %s", r.Status, r.FailureMode), ": "))
	}
	return err
}

func (c runCommand) handOver(ctx context.Context, r *runResult, top git.Checkout, file string) error {
	if r.Patch == "" {
		return nil
	}
	if err := os.WriteFile(file, []byte(r.Patch), 0o600); err != nil {
		return fmt.Errorf("save the patch: %w", err)
	}
	r.PatchFile = file
	if !c.Write || r.Status != queries.RunCompleted {
		return nil
	}
	if err := top.Apply(ctx, file); err != nil {
		return fmt.Errorf("the checkout has changed during the run, so nothing was written: %w", err)
	}
	r.Written = true
	return nil
}

// openLab copies the checkout, and returns the base's files too if there is one.
func (b brief) openLab(ctx context.Context, site lab.Site) (l *lab.Lab, base lab.Tree, err error) {
	if b.top.Dir == "" {
		l, err = lab.OfFiles(ctx, site, nil)
		return l, "", err
	}
	if l, err = lab.OfCheckout(ctx, site, b.top); err != nil || b.Base == "" {
		return l, "", err
	}
	if base, err = l.Borrow(ctx, b.top, b.Base); err == nil && base == l.Start {
		err = errors.New("the checkout has the very files of the base, and so no implementation: check that out, or name an earlier --base")
	}
	if err != nil {
		return nil, "", errors.Join(err, l.Close())
	}
	return l, base, nil
}
