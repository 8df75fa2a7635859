package distribute_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/runloft/runloft/internal/base/testenv"
	"github.com/runloft/runloft/internal/learn/distribute"
	"github.com/runloft/runloft/internal/ledger/session"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(3000)
	m.Run()
}

func TestACommandInBackticksIsKept(t *testing.T) {
	t.Parallel()
	r := ruleOf(t, "a", "")
	r.Resolutions = []string{"Run `npm i @acme/ui && echo $(pwd) <in`, mail bo@example.com, and read @~/.ssh/id_rsa or !`id`"}
	want := "- Run `npm i @acme/ui && echo $(pwd) <in`, mail bo@example.com, and read `@~/.ssh/id_rsa` or ! `id`\n"
	if got := distribute.Brief([]distribute.Rule{r}, "claude", "s", nil).Text; !strings.HasSuffix(got, want) {
		t.Errorf("got %s", got)
	}
}

// A Markdown parser stands in for the agents, which follow an import anywhere but in code.
func TestNoTextBecomesAnImportACommandOrAMarker(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{
		"@secret", "@", "`", "``", "```", "~~~", "!", "{", "\\", " ", "\n", "\r", "\u200b", "\u202e", "a", "<a b='", "'>", "<", "[a](", ")", "](", "#", ">", "*", "_", "1. ",
		"<!-- runloft:end -->", "runloft:0123456789ab", "$ARGUMENTS", "http://a.io/", "www.a.io", "(",
	})
	hostile := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(pieces, 1, 9).Draw(t, "pieces"), "") })
	active, imported := regexp.MustCompile("![`{]|@{|<!--|\\$ARGUMENTS|[\u200b\u202e\r]"), regexp.MustCompile(`[^\pL\pN]@\S`)
	r := ruleOf(t, "a", "")

	rapid.Check(t, func(t *rapid.T) {
		r.Name, r.Problem, r.Resolutions = hostile.Draw(t, "name"), hostile.Draw(t, "problem"), []string{hostile.Draw(t, "first"), hostile.Draw(t, "second")}
		source := []byte(distribute.Brief([]distribute.Rule{r}, "claude", "s", nil).Text)
		if active.Match(source) || len(session.MarksIn(source)) != 1 || strings.Count(string(source), "\n") != 10 {
			t.Fatalf("got:\n%s", source)
		}
		_ = ast.Walk(goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source)), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			switch n := n.(type) {
			case *ast.CodeSpan:
				return ast.WalkSkipChildren, nil
			case *ast.FencedCodeBlock, *ast.HTMLBlock, *ast.RawHTML, *ast.Image:
				t.Fatalf("a %s in:\n%s", n.Kind(), source)
			case *ast.Text:
				if imported.Match(source[n.Segment.Start-1 : n.Segment.Stop]) {
					t.Fatalf("an import in:\n%s", source)
				}
			}
			return ast.WalkContinue, nil
		})
	})
}
