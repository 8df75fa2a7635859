package tagging_test

import (
	"testing"

	"github.com/runloft/runloft/internal/catalog/tagging"
)

func TestSpecsAndPlansHaveNoVoteForTheDomain(t *testing.T) {
	t.Parallel()
	tagger, err := tagging.Compile(tagging.Rules{Domains: []tagging.Rule{{ID: "docs", Path: `\.md$`}, {ID: "code", Path: `\.go$`}}})
	if err != nil {
		t.Fatal(err)
	}
	for want, paths := range map[string][]string{
		"code": {"docs/specs/cart-design.md", "/work/repo/docs/plans/cart-plan.md", "cart.go"},
		"docs": {"docs/cart.md", "README.md", "cart.go"},
		"":     {"docs/plans/cart-plan.md"},
	} {
		if got := tagger.Tag(tagging.Clues{Paths: paths}).Domain; got != want {
			t.Errorf("%v are of the domain %q, want %q", paths, got, want)
		}
	}
}
