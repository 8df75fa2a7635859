package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/runloft/runloft/internal/base/git"
	"github.com/runloft/runloft/internal/catalog/chain"
	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/forge"
	"github.com/runloft/runloft/internal/work/integration"
	"github.com/runloft/runloft/internal/work/job"
	"github.com/runloft/runloft/internal/work/kernel"
	"github.com/runloft/runloft/internal/work/worker"
)

// maxInput leaves room for the rest of a run's start.
const maxInput = 3 << 20

// brief is what a run is about.
type brief struct {
	input   json.RawMessage
	given   bool
	repo    repository.Repo // empty unless --repo or --issue chooses one
	top     git.Checkout    // its Dir is empty outside a repository
	branch  string
	base    string // a commit
	earlier []json.RawMessage
}

func (b brief) explain(unfit error) error {
	if b.given {
		return unfit
	}
	return fmt.Errorf("%w\nGive it one with --input FILE, or --issue N", unfit)
}

func (e *environment) reposOnDisk(context.Context) ([]repository.Repo, error) {
	loaded, err := e.readRegistry()
	if err != nil {
		return nil, err
	}
	return loaded.Repos, nil
}

func (c runCommand) brief(ctx context.Context, d skill.Definition, v venue) (b brief, err error) {
	b.input, b.given = json.RawMessage("{}"), c.Input != "" || c.Issue != "" || c.Resume != nil
	if b.top.Dir, _, err = (git.Checkout{Dir: "."}).Top(ctx); err == nil {
		b.branch, err = b.top.Branch(ctx)
	}
	needsFiles := d.Machine.Has(skill.Patch) && !c.DryRun || c.Base != "" || c.Issue != "" && d.Procedure != ""
	if err != nil && (needsFiles || !errors.Is(err, git.ErrNoCheckout)) {
		return b, fmt.Errorf("skill %s works on the current checkout: %w", d.ID, err)
	}
	if c.Repo != "" || c.Issue != "" {
		repos, err := v.repos(ctx)
		if err == nil {
			b.repo, err = worker.OneOf(repos, c.Repo)
		}
		if err != nil {
			return b, err
		}
	}
	if c.Resume != nil {
		past, err := v.Past(ctx, *c.Resume)
		if err != nil {
			return b, err
		}
		if past.SkillID != d.ID || len(d.Stages) == 0 {
			return b, fmt.Errorf("--resume takes a run of the same skill, which must have stages, and %s is none", c.Resume)
		}
		b.input, b.earlier = past.Input, past.Details
	}
	return b, c.fill(ctx, d, &b)
}

func (c runCommand) fill(ctx context.Context, d skill.Definition, b *brief) (err error) {
	switch {
	case c.Input != "":
		b.input, err = readInput(c.Input)
	case c.Issue != "":
		err = c.readIssue(ctx, d, b)
	case c.Pull != "":
		err = errors.New("--pull goes with --issue")
	}
	if base := cmp.Or(c.Base, b.base); err == nil && base != "" {
		b.base, err = b.top.Resolve(ctx, base)
	}
	return err
}

func readInput(name string) (_ json.RawMessage, err error) {
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return nil, fmt.Errorf("read --input: %w", err)
		}
		defer file.Close()
	}
	content, err := io.ReadAll(io.LimitReader(file, maxInput+1))
	text, isText := registry.Text(content)
	switch {
	case err != nil:
		return nil, fmt.Errorf("read --input: %w", err)
	case len(content) > maxInput:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxInput>>20)
	case !isText:
		return nil, fmt.Errorf("%s is not UTF-8: save it as UTF-8", name)
	}
	if line, slip := chain.FindSlip(text); slip != nil {
		return nil, fmt.Errorf("%s:%d: %w. %s", name, line, slip, chain.SlipRemedy)
	}
	return chain.Encode(json.RawMessage(text)), nil
}

func (c runCommand) readIssue(ctx context.Context, d skill.Definition, b *brief) error {
	token := strings.TrimSpace(os.Getenv(b.repo.TokenEnv))
	if token == "" {
		return fmt.Errorf("%s is not set: export it, with a token that may read %s", b.repo.TokenEnv, b.repo.Name)
	}
	host := forge.New(b.repo, token)
	issue, err := host.Issue(ctx, string(c.Issue))
	if err != nil || d.Procedure != skill.Integration {
		b.input = chain.Encode(job.Request{Title: issue.Title, Request: cmp.Or(issue.Body, issue.Title)})
		return err
	}
	pull, err := c.pullOf(ctx, host, b.repo, issue)
	if err != nil {
		return err
	}
	paths, err := host.PullPaths(ctx, pull.ID)
	if err != nil {
		return err
	}
	if b.base, err = host.PullBase(ctx, pull.ID); err != nil {
		return err
	}
	checkout, err := os.OpenRoot(b.top.Dir)
	if err != nil {
		return err
	}
	defer checkout.Close()
	b.input, err = integration.InputOf(b.repo.Name, issue, pull, paths, checkout.FS())
	return err
}

func (c runCommand) pullOf(ctx context.Context, host *forge.Host, repo repository.Repo, issue forge.Issue) (forge.Pull, error) {
	if c.Pull != "" {
		return host.Pull(ctx, string(c.Pull))
	}
	about, err := host.Repository(ctx)
	if err != nil {
		return forge.Pull{}, err
	}
	pull, _, err := (&kernel.Kernel{Host: host, Base: cmp.Or(repo.Base, about.DefaultBranch)}).Match(ctx, issue)
	if err == nil && pull.ID == "" {
		err = fmt.Errorf("issue %s has no pull request from %s: name the one that implements it with --pull", issue.ID, kernel.Branch(issue.ID))
	}
	return pull, err
}
