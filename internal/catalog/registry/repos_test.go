package registry_test

import (
	"strings"
	"testing"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/cli/app/apptest"
)

const shop = `repos:
  - name: acme/shop
    host: forgejo
    url: https://git.example.com
    token_env: SHOP_TOKEN
    agent: codex
    verify: go test ./...
    trusted: [maintainer]
    gates: [spec, plan]
    env: [OPENAI_API_KEY]
    network: [api.openai.com]
    mounts: [/opt/go]
    labels: {agent-ready: go}
`

func shopWith(replacements ...string) registry.Files {
	return registry.Files{registry.ReposFile: []byte(strings.NewReplacer(replacements...).Replace(shop))}
}

func TestARepositoryMayBeDeclaredAsPeopleTypeIt(t *testing.T) {
	want := load(t, shopWith()).Repos
	apptest.Equal(t, "the defaults and a label", []any{want[0].Skill, want[0].MaxOpenPRs, want[0].NameOf(repository.Ready)}, []any{"fix-issue", 10, "go"})
	apptest.Check(t, checkSchema(t, shopWith(), registry.ReposFile))
	apptest.Equal(t, "the repositories", load(t, shopWith(
		"forgejo", "gitea", ".com\n", ".com/acme/shop.git\n", "[maintainer]", "['@maintainer']", "[spec, plan]", "[plan, spec]",
	)).Repos, want)
}

func TestAFaultyRepositoryIsRefusedByItsCauseAndShowsNoSecret(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	for want, files := range map[string]registry.Files{
		"owner/name":                      shopWith("acme/shop", "shop"),
		"never its value":                 shopWith("SHOP_TOKEN", secret),
		"with no user or password":        shopWith("https://", "https://bot:"+secret+"@"),
		"gets no credential of any host":  shopWith("OPENAI_API_KEY", "SHOP_TOKEN"),
		"trusts nobody":                   shopWith("[maintainer]", "[]"),
		"a host with no scheme":           shopWith("[api", "[https://api"),
		"a path that begins with /":       shopWith("/opt/go", "~/go"),
		"one of spec, plan":               shopWith("plan]", "diff]"),
		"and no command":                  shopWith("codex", "command"),
		"would both be called agent-done": shopWith(": go}", ": agent-done}"),
		"which has only":                  shopWith("    agent:", "    skill: review-pr\n    agent:"),
	} {
		if got := faultsOf(t, files).Error(); !strings.Contains(got, want) || strings.Contains(got, secret) {
			t.Errorf("want %q, but got %s", want, got)
		}
	}
}
