// Package provider turns runtime settings into the models that answer a skill, by tier.
package provider

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/redact"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/catalog/skill"
	"github.com/runloft/runloft/internal/work/agent"
	"github.com/runloft/runloft/internal/work/lab"
	"github.com/runloft/runloft/internal/work/stage"
	"github.com/runloft/runloft/internal/work/track"
)

// API names the one provider that is no agent's CLI.
const API = "anthropic"

var apiModels = ByTier{skill.Fast: "claude-haiku-5-5", skill.Standard: "claude-sonnet-5-6", skill.Deep: "claude-opus-5-6"}

// vendor is the variables by which an API is reached.
type vendor struct{ key, base, usual string }

var (
	anthropic = vendor{"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"}
	openAI    = vendor{"OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com"}
	google    = vendor{"GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"}

	// vendors has, for each provider, those whose keys it is given.
	vendors = map[string][]vendor{
		API: {anthropic}, "claude": {anthropic}, "codex": {openAI}, "gemini": {google}, "pi": {anthropic, openAI, google}, "command": nil,
	}
)

// ByTier is a setting for each tier. The empty tier's holds for the others.
type ByTier map[skill.Tier]string

// ParseByTier reads flags such as "claude" and "deep=codex".
func ParseByTier(flag string, values []string) (ByTier, error) {
	settings := ByTier{}
	for _, value := range values {
		tier, setting, ok := strings.Cut(value, "=")
		if !ok {
			tier, setting = "", value
		} else if !slices.Contains(skill.Tiers, skill.Tier(tier)) {
			return nil, fmt.Errorf("%s names the tier %q, which must be fast, standard or deep", flag, tier)
		}
		settings[skill.Tier(tier)] = strings.TrimSpace(setting)
	}
	return settings, nil
}

func (b ByTier) of(tier skill.Tier) string { return cmp.Or(b[tier], b[""]) }

// Settings are what whoever runs a skill has chosen.
type Settings struct {
	Providers, Models ByTier
	Repo              repository.Repo // its agent is the usual provider, with its command, arguments and variables
	Getenv            func(string) string
}

// ProviderOf returns the name of the one that answers a tier of a skill.
func (s Settings) ProviderOf(d skill.Definition, tier skill.Tier) string {
	usual := API
	if len(d.Stages) == 0 {
		usual = string(repository.Claude)
	}
	return cmp.Or(s.Providers.of(tier), string(s.Repo.Agent), usual)
}

type choice struct{ provider, model string }

func (s Settings) choiceOf(d skill.Definition, tier skill.Tier) choice {
	c := choice{s.ProviderOf(d, tier), s.Models.of(tier)}
	if c.provider == API {
		c.model = cmp.Or(c.model, apiModels[tier])
	}
	return c
}

// Plan is who answers each tier of one skill.
type Plan struct {
	Network []string // that the agents need
	Secrets redact.Known

	settings  Settings
	skill     skill.Definition
	choices   map[skill.Tier]choice
	variables map[string][]string // by provider
	endpoints []string
}

// Plan checks that each tier of a skill has a provider that can be reached. A skill with no stages has the standard tier alone.
func (s Settings) Plan(d skill.Definition) (Plan, error) {
	p := Plan{settings: s, skill: d, choices: map[skill.Tier]choice{}, variables: map[string][]string{}}
	stages := d.Stages
	if len(stages) == 0 {
		stages = []skill.Stage{{Tier: skill.Standard}}
	}
	for _, st := range stages {
		c := s.choiceOf(d, st.Tier)
		if c.provider == API && len(d.Stages) == 0 {
			return p, fmt.Errorf("skill %s has no stages, so it needs an agent's CLI, and not --provider %s", d.ID, API)
		}
		if _, planned := p.variables[c.provider]; !planned {
			if err := p.reach(c.provider); err != nil {
				return p, err
			}
		}
		p.choices[st.Tier] = c
	}
	return p, nil
}

func (p *Plan) reach(provider string) error {
	s := p.settings
	candidates, known := vendors[provider]
	if !known {
		return fmt.Errorf("--provider is %q, but must be one of %s", provider, strings.Join(slices.Sorted(maps.Keys(vendors)), ", "))
	}
	var names, wanted []string
	for _, v := range candidates {
		if wanted = append(wanted, v.key); s.Getenv(v.key) == "" {
			continue
		}
		base, err := url.Parse(cmp.Or(s.Getenv(v.base), v.usual))
		if err != nil || base.Host == "" {
			return fmt.Errorf("%s must be a URL, such as %s", v.base, v.usual)
		}
		names, p.endpoints, p.Secrets = append(names, v.key), append(p.endpoints, base.Host), append(p.Secrets, s.Getenv(v.key))
		if s.Getenv(v.base) != "" {
			names = append(names, v.base)
		}
		if provider != API {
			p.Network = append(p.Network, base.Host)
		}
	}
	switch {
	case names == nil && candidates != nil && (provider == API || len(s.Repo.Env) == 0):
		return fmt.Errorf("provider %s needs %s: export it, or choose another with --provider", provider, strings.Join(wanted, " or "))
	case provider == string(repository.Command) && len(s.Repo.Command) == 0:
		return errors.New("provider command needs --command, which gets each prompt on standard input")
	case names == nil && provider != string(repository.Command):
		p.endpoints = append(p.endpoints, s.Repo.Network...)
	}
	env, err := agent.Environment(repository.Repo{Agent: repository.Agent(provider), Env: slices.Concat(names, s.Repo.Env)}, s.Getenv)
	p.variables[provider] = env
	return err
}

// Providers returns the names of those that the plan uses.
func (p Plan) Providers() []string { return slices.Sorted(maps.Keys(p.variables)) }

// String tells one set of settings from another, as in "claude" or "fast: pi, standard: pi, deep: codex".
// It names the tiers that the skill does not use too, so that a change of a stage's tier can be compared.
func (p Plan) String() string {
	var named, plain []string
	for _, tier := range skill.Tiers {
		if len(p.skill.Stages) == 0 && tier != skill.Standard {
			continue
		}
		c := p.settings.choiceOf(p.skill, tier)
		name := strings.TrimSpace(c.provider + " " + c.model)
		if c.provider == string(repository.Command) {
			name += fmt.Sprintf(" %.4x", sha256.Sum256(fmt.Append(nil, p.settings.Repo.Command)))
		}
		named, plain = append(named, string(tier)+": "+name), append(plain, name)
	}
	if len(slices.Compact(plain)) == 1 {
		return plain[0]
	}
	return strings.Join(named, ", ")
}

// LooksScripted reports whether any model is on this machine, or is not known: a command may be anything.
func (p Plan) LooksScripted() bool {
	return len(p.endpoints) == 0 || slices.Contains(p.Providers(), string(repository.Command)) || slices.ContainsFunc(p.endpoints, func(host string) bool {
		name := (&url.URL{Host: host}).Hostname()
		address, err := netip.ParseAddr(name)
		return strings.EqualFold(name, "localhost") || err == nil && (address.IsLoopback() || address.IsUnspecified())
	})
}

// Set is the providers of one run, by tier.
type Set map[skill.Tier]stage.Provider

// Open returns a run's providers. Tiers with the same choice share one. Programs has the path of each agent's.
func (p Plan) Open(l *lab.Lab, t *track.Track, log io.Writer, programs map[string]string) Set {
	s, set, opened := p.settings, Set{}, map[choice]stage.Provider{}
	for tier, c := range p.choices {
		switch {
		case opened[c] != nil:
		case c.provider == API:
			opened[c] = Anthropic{URL: cmp.Or(s.Getenv(anthropic.base), anthropic.usual), Key: strings.TrimSpace(s.Getenv(anthropic.key)), Model: c.model, Track: t}
		default:
			opened[c] = &CLI{repo: s.repoFor(c, programs[c.provider]), env: append(slices.Clone(p.variables[c.provider]), "RUNLOFT_MODEL="+c.model), lab: l, track: t, log: log}
		}
		set[tier] = opened[c]
	}
	return set
}

func (s Settings) repoFor(c choice, program string) repository.Repo {
	repo := repository.Repo{Name: s.Repo.Name, Agent: repository.Agent(c.provider)}
	if repo.Agent == s.Repo.Agent {
		repo.Command, repo.Args = s.Repo.Command, s.Repo.Args
	}
	if len(repo.Command) == 0 && program != "" {
		repo.Command = []string{program}
	}
	if c.model != "" && repo.Agent != repository.Command {
		repo.Args = slices.Concat(repo.Args, []string{"--model", c.model})
	}
	return repo
}

// Close deletes the agents' boxes.
func (s Set) Close() {
	for _, p := range s {
		if c, ok := p.(*CLI); ok && c.agent != nil {
			c.seat.Close()
			c.agent = nil
		}
	}
}
