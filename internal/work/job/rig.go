package job

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/internal/work/provider"
	"github.com/runloft/runloft/internal/work/sandbox"
	"github.com/runloft/runloft/internal/work/track"
	"github.com/runloft/runloft/queries"
)

// Rig is all that a machine brings to a job.
type Rig struct {
	Settings provider.Settings
	Executor func(queries.Executor) sandbox.Executor
	Dir      string // for scratch repositories
	Limit    int    // of an envelope, in bytes
	Scripted *bool  // nil to go by where the models are
}

// Outfit is a rig made ready for one skill.
type Outfit struct {
	provider.Plan
	Scripted bool

	rig      Rig
	site     lab.Site
	programs map[string]string
}

// Outfit checks that a skill's providers are there.
func (r Rig) Outfit(ctx context.Context, d skill.Definition) (o Outfit, err error) {
	o.rig = r
	if o.Plan, err = r.Settings.Plan(d); err != nil {
		return o, err
	}
	if o.Scripted = o.LooksScripted(); r.Scripted != nil {
		o.Scripted = *r.Scripted
	}
	o.site = r.Site(ctx, d.Executor, time.Duration(d.MaxDurationS)*time.Second)
	o.site.Spec.Network = slices.Concat(o.site.Spec.Network, o.Network)
	if d.Executor != queries.ExecutorVercelSandbox {
		var mounts []string
		o.programs, mounts, err = o.Programs()
		o.site.Spec.Mounts = append(o.site.Spec.Mounts, mounts...)
	}
	return o, err
}

// Site returns where commands run with no model at hand. A machine of Vercel's has its image's programs, and none of this one's.
func (r Rig) Site(ctx context.Context, executor queries.Executor, lifetime time.Duration) lab.Site {
	repo := r.Settings.Repo
	site := lab.Site{Dir: r.Dir, Executor: r.Executor(executor), Setup: repo.Setup, Log: io.Discard}
	site.Spec = sandbox.Spec{Mounts: repo.Mounts, Network: repo.Network, Lifetime: lifetime}
	if executor != queries.ExecutorVercelSandbox {
		site.Spec.Mounts = slices.Concat(repo.Mounts, provider.Toolchains(ctx))
	}
	return site
}

// Site returns where the skill's lab is to be.
func (o Outfit) Site(log io.Writer) lab.Site {
	site := o.site
	site.Log = log
	return site
}

// Job returns the job of an order in a lab, which records itself as a run.
func (o Outfit) Job(order Order, l *lab.Lab, id uuid.UUID, ledger track.Ledger, console io.Writer) *Job {
	secrets := append(slices.Clone(o.Secrets), redact.KnownIn(o.rig.Settings.Repo.Env, o.rig.Settings.Getenv)...)
	t := &track.Track{Ledger: ledger, Session: id.String(), Machine: order.Skill.Machine, Secrets: secrets, Console: console}
	return &Job{Order: order, Lab: l, Track: t, Providers: o.Open(l, t, l.Log(), o.programs), Limit: o.rig.Limit}
}
