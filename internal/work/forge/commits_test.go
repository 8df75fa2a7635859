package forge_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/runloft/runloft/internal/work/forge"
	"github.com/runloft/runloft/internal/work/forge/forgetest"
)

func TestCommits(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		ctx, bot := t.Context(), site.Bot
		const branch, base = "agent/1-é#x", "release/1"
		start := of(bot.Head(ctx, "main")).ok(t)
		bot.Commit(branch, "First\n\nWith: a trailer", forgetest.Files{"docs/my specs/a.md": "", "docs/my specs/b é.md": "hello\n"})
		bot.Commit(branch, "Second", forgetest.Files{"README.md": forgetest.Deleted, "docs/my specs/deep/README.md": readme(t, site)})
		commit := bot.Commit(branch, "Third", forgetest.Files{"docs/my specs/link": forgetest.Symlink, "docs/my specs/module": forgetest.Submodule, "docs/my specs/z.md": ""})
		bot.Commit(base, "Not the branch's", forgetest.Files{"other": "other"})
		same(t, site.Writes(), 4)

		shortPages(site)
		of(bot.Head(ctx, branch)).is(t, commit)
		wraps(t, of(bot.Head(ctx, "agent/1")).err, forge.ErrNotFound)

		of(bot.Compare(ctx, base, commit)).is(t, forge.Comparison{
			Messages: []string{"First\n\nWith: a trailer", "Second", "Third"},
			Paths: []string{
				"README.md", "docs/my specs/a.md", "docs/my specs/b é.md", "docs/my specs/deep/README.md",
				"docs/my specs/link", "docs/my specs/module", "docs/my specs/z.md",
			},
		})
		of(bot.Compare(ctx, base, start)).is(t, forge.Comparison{})
		wraps(t, of(bot.Compare(ctx, "missing", commit)).err, forge.ErrNotFound)

		const empty, hello = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "ce013625030ba8dba906f756967f9e9ca394464a"
		of(bot.Files(ctx, commit, "docs/my specs/")).is(t, []forge.File{
			{Path: "docs/my specs/a.md", Blob: empty}, {Path: "docs/my specs/b é.md", Blob: hello}, {Path: "docs/my specs/z.md", Blob: empty},
		})
		of(bot.Files(ctx, start, ".")).is(t, []forge.File{{Path: "README.md"}}, cmpopts.IgnoreFields(forge.File{}, "Blob"))
		for _, folder := range []string{"docs", "missing", "docs/missing/deeper", "docs/my specs/a.md"} {
			of(bot.Files(ctx, commit, folder)).is(t, nil)
		}
		says(t, of(bot.Files(ctx, strings.Repeat("f", 40), "docs")).err, "list the files")
	})
}

func TestOnlyWhatMayHaveChangedIsListedAgain(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		var trees atomic.Int64
		site.Intercept(func(_ http.ResponseWriter, r *http.Request, pass func()) {
			if pass(); site.Bot.Sent(r) {
				trees.Add(1)
			}
		})
		want := func(requests int64, paths ...string) {
			t.Helper()
			files := of(site.Bot.Files(t.Context(), "main", "docs/specs", "missing", "docs/plans")).ok(t)
			same(t, each(files, func(f forge.File) string { return f.Path }), paths)
			same(t, trees.Swap(0), requests)
		}
		site.Maintainer.Commit("main", "First", forgetest.Files{"docs/specs/a.md": "", "docs/plans/b.md": ""})
		want(4, "docs/specs/a.md", "docs/plans/b.md")
		want(1, "docs/specs/a.md", "docs/plans/b.md")
		site.Maintainer.Commit("main", "Second", forgetest.Files{"docs/plans/c.md": ""})
		want(3, "docs/specs/a.md", "docs/plans/b.md", "docs/plans/c.md")
	})
}

func TestChecks(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, site *forgetest.Site) {
		ctx, bot, ci := t.Context(), site.Bot, site.Maintainer
		commit := of(bot.Head(ctx, "main")).ok(t)
		of(bot.Checks(ctx, commit)).is(t, nil)

		want := forge.Checks{
			{Name: "build", State: forge.Passed},
			{Name: "deploy", State: forge.Pending},
			{Name: "lint", State: forge.Failed, Output: "2 problems", URL: "https://ci.example.test/1"},
		}
		ci.SetStatus(commit, forge.Check{Name: "build", State: forge.Failed})
		for _, check := range want {
			ci.SetStatus(commit, check)
		}
		ci.SetStatus(commit, forge.Check{Name: "scan", State: "error"})
		want = append(want, forge.Check{Name: "scan", State: forge.Failed})
		shortPages(site)
		of(bot.Checks(ctx, commit)).is(t, want)

		if site.IsGitHub() {
			ci.SetCheckRun(commit, "t1", "", "", "")
			ci.SetCheckRun(commit, "t2", "neutral", "", "")
			ci.SetCheckRun(commit, "t4", "skipped", "", "")
			ci.SetCheckRun(commit, "t3", "timed_out", "Too slow", "After an hour")
			want = append(want, forge.Check{Name: "t3", State: forge.Failed, Output: "Too slow\nAfter an hour"}, forge.Check{Name: "t4", State: forge.Skipped})
		} else {
			ci.SetStatus(commit, forge.Check{Name: "t1", State: forge.Pending})
			ci.SetStatus(commit, forge.Check{Name: "t2", State: "warning"})
		}
		want = append(want, forge.Check{Name: "t1", State: forge.Pending}, forge.Check{Name: "t2", State: forge.Passed})
		byName := cmpopts.SortSlices(func(a, b forge.Check) bool { return a.Name < b.Name })
		of(bot.Checks(ctx, commit)).is(t, want, byName, cmpopts.IgnoreFields(forge.Check{}, "URL"))
	})
}
