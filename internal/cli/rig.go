package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/job"
	"github.com/runloft/runloft/internal/work/provider"
	"github.com/runloft/runloft/internal/work/sandbox"
	"github.com/runloft/runloft/queries"
)

// rigFlags say which models answer a skill, and what its sandbox has.
type rigFlags struct {
	Provider       []string `group:"Models" env:"RUNLOFT_PROVIDER" placeholder:"[TIER=]NAME" help:"Who answers: anthropic, claude, codex, pi, gemini or command. A tier is fast, standard or deep."`
	Model          []string `group:"Models" env:"RUNLOFT_MODEL" placeholder:"[TIER=]MODEL" help:"The model. By default, the provider's own choice."`
	Command        string   `group:"Models" placeholder:"LINE" help:"A shell command to be the provider. It gets each prompt on standard input."`
	EnvelopeKB     int      `group:"Models" default:"300" help:"The largest envelope."`
	Scripted       *bool    `group:"Models" negatable:"" help:"Whether the model is a stand-in, whose scores count for nothing. By default a command is, and a model on this machine."`
	Mount          []string `group:"Sandbox" sep:"none" type:"path" placeholder:"PATH" help:"Show this in the sandbox, read-only, beside Go, Node.js, Python and the agent."`
	Network        []string `group:"Sandbox" placeholder:"HOST" help:"Let the sandbox reach this host, beside the model's."`
	Env            []string `group:"Sandbox" placeholder:"NAME" help:"Pass this variable to the agent, beside its key."`
	Setup          string   `group:"Sandbox" placeholder:"LINE" help:"A shell command that runs first in each sandbox."`
	WithoutSandbox bool     `group:"Sandbox" help:"Run with no sandbox. A model's commands can then read, change and reach all that this account can."`
}

// Validate is called by the parser.
func (f rigFlags) Validate() error {
	if f.EnvelopeKB < 1 || f.EnvelopeKB > 3000 { // an event holds 4 MiB
		return errors.New("--envelope-kb must be from 1 to 3000")
	}
	return nil
}

// settings lays the flags over a repository's, which may be none.
func (f rigFlags) settings(repo repository.Repo) (s provider.Settings, err error) {
	repo.Mounts, repo.Network, repo.Env = slices.Concat(repo.Mounts, f.Mount), slices.Concat(repo.Network, f.Network), slices.Concat(repo.Env, f.Env)
	if repo.Setup = cmp.Or(f.Setup, repo.Setup); f.Command != "" {
		repo.Agent, repo.Command, repo.Args = repository.Command, []string{"sh", "-c", f.Command}, nil
	}
	s = provider.Settings{Repo: repo, Getenv: os.Getenv}
	if s.Providers, err = provider.ParseByTier("--provider", f.Provider); err == nil {
		s.Models, err = provider.ParseByTier("--model", f.Model)
	}
	return s, err
}

// rig also returns the folder of the logs.
func (f rigFlags) rig(e *environment, repo repository.Repo) (r job.Rig, logs string, err error) {
	if e.Demo {
		return r, "", errors.New("the demo's database takes no real runs: leave out --demo")
	}
	dir, err := e.dataDir()
	if err != nil {
		return r, "", err
	}
	r = job.Rig{Dir: filepath.Join(dir, "work", "labs"), Limit: f.EnvelopeKB << 10, Scripted: f.Scripted, Executor: func(kind queries.Executor) sandbox.Executor {
		return workerFlags{Executor: kind, WithoutSandbox: f.WithoutSandbox}.executor(dir)
	}}
	r.Settings, err = f.settings(repo)
	return r, logDir(dir), err
}
