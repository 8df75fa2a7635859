package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/internal/catalog/review"
	"github.com/runloft/runloft/internal/catalog/rollout"
	"github.com/runloft/runloft/internal/cli/app/apptest"
	"github.com/runloft/runloft/queries"
)

// propose opens a review of a riskier fix-ci, whose owner and instructions end in text, and returns its path.
func propose(app *apptest.App, author, text string) string {
	app.Sync(nil)
	const path = "ssot/skills/fix-ci/SKILL.md"
	instructions, _ := apptest.BuiltIn.Read(path)
	return review.Path(app.Submit(rollout.Submission{
		Propose: true, Author: author, Ref: "faster" + text, Reason: "Make it faster. See https://example.com/7." + text,
		Files: registry.Files{
			registry.SkillsFile: fmt.Appendf(nil, "skills: [{id: fix-ci, state_machine: [PLAN, PATCH], owner: 'bo%s'}]", text),
			path:                append(instructions, "Hurry."+text...),
		},
	}).Changes[0].ReviewID)
}

func TestAReviewShowsWhoWhatWhyAndTheEvidence(t *testing.T) {
	app, ada := setUp(t)
	ada.Visit("/reviews").WantText(".empty", "Nothing is waiting")
	agent := app.Admin()
	run := agent.StartWith(`{"skill_id": "fix-ci", "agent": "a", "title": "An earlier run"}`)
	agent.Report(run, "the build is sulking")
	agent.Post(run+"/finish", `{"status": "failed"}`)
	bo := app.SignIn("bo", queries.RoleReviewer)
	path := propose(app, "bo", "")

	ada.Visit("/").WantText("main", "Waiting for review", "Skill fix-ci Make it faster.").WantText(".menu .count", "1")
	page := ada.Visit("/reviews").WantText("article", "proposed by bo", "takes effect with its merge").WantCount("a[href='https://example.com/7']", 1).
		WantText("#risks", "drops VERIFY").WantText("#evidence", "An earlier run", "the build is sulking", "0 completed, 1 failed").
		WantText(".changes del", "PLAN, PATCH, VERIFY").WantText(".diff ins", "Hurry.").WantText(".diff details summary", "unchanged lines")
	decision := func(choice, rationale string) url.Values {
		return form("decision", choice, "rationale", rationale, "hash", page.Find("[name=hash]").AttrOr("value", ""))
	}

	app.SignIn("vic", queries.RoleViewer).Visit(path).WantCount("main form[method=post]", 0)
	bo.Visit(path).WantCount("button[value=approve]", 0).WantText("form", "such as a admin or ada")
	bo.Submit(path+"/decision", decision("approve", "My draft")).Want(http.StatusForbidden).WantText("textarea", "My draft")
	bo.Submit(path+"/comments", form("rationale", "CI checks it anyway.")).WantText("#discussion", "bo commented", "CI checks it anyway.")
	ada.Submit(path+"/decision", decision("reject", "Not without VERIFY.")).WantText("main", "is rejected", "Nothing is waiting")
	ada.Visit("/reviews?state=closed").WantText("#discussion", "ada rejected this", "Not without VERIFY.")
	ada.Submit(path+"/decision", decision("approve", "A second thought")).Want(http.StatusConflict).WantText("textarea", "A second thought")
	ada.Submit(path+"/reopen", nil).WantText("article", "Needs review", "asked again")
	ada.Visit("/audit?action=review").WantCount("tbody tr[data-failure]", 2).WantText("tbody", "review.reject", "Not without VERIFY.")
}

func TestAnApprovalIsWithdrawnBeforeItsMerge(t *testing.T) {
	app, ada := setUp(t)
	path := propose(app, "bo", "")
	page := ada.Visit(ada.Visit("/skills/fix-ci").Href(".notice a"))
	ada.Submit(path+"/withdraw", nil).Want(http.StatusConflict)
	ada.Submit(path+"/decision", form("decision", "approve", "rationale", "Fine.", "hash", page.Find("[name=hash]").AttrOr("value", "")))
	ada.Submit(path+"/withdraw", form("rationale", "I misread it.")).WantText("article", "Withdrawn", "I misread it.", "Review it again")
}

func TestASkillsPageComparesItsRevisions(t *testing.T) {
	app, ada := setUp(t)
	agent := app.Admin()
	app.Sync(nil)
	for range 5 {
		agent.Complete(agent.Start("fix-issue"))
	}
	app.Wait(time.Minute)
	app.Sync(registry.Files{registry.SkillsFile: []byte("skills: [{id: fix-issue, max_duration_s: 60}]")})
	for i := range 5 {
		if i == 4 {
			ada.Visit("/skills/fix-issue").WantText("#revisions", "Too few runs")
		}
		agent.Post(agent.Start("fix-issue")+"/finish", `{"status": "failed"}`)
	}

	page := ada.Visit("/skills/fix-issue").WantText("#instructions", "Reproduce the fault").
		WantText("#revisions tbody tr:first-child", "Live", "0% (0/5)", "-97.5, worse").WantText("#revisions tbody tr:last-child", "100% (5/5)", "Roll back")
	ada.Visit(page.Href("#revisions tbody tr:last-child a[href^='/runs']")).WantCount("tbody tr", 5).WantCount("tr[data-failure]", 0)
	ada.Visit(page.Href("#revisions tbody tr:last-child [data-row]")).WantText(".changes", "was 60", "becomes 1800")
}

func TestAnOperatorBrowsesCorrectsAndDeletesMemory(t *testing.T) {
	app, ada := setUp(t)
	ada.Visit("/memory").WantText(".empty", "Nothing is remembered yet")
	agent := app.Client(queries.RoleAgent, "shop")
	run := agent.StartWith(`{"skill_id": "fix-ci", "agent": "a", "title": "The writer"}`)
	write := func(scope string) {
		agent.Put("/memory", `{"scope": "`+scope+`", "key": "a/b &\nc", "value": "make\u200btest", "run_id": "`+strings.TrimPrefix(run, "/runs/")+`"}`).Want(http.StatusOK)
	}
	write("run")
	write("project")
	ada.Visit(ada.Visit(run).Href("a[href^='/memory?']")).WantCount("tbody tr", 2)
	ada.Visit("/memory?q=b").WantText(".empty", "No entries match")
	list := ada.Visit("/memory?scope=project&project=shop&q=a/").WantCount("tbody tr", 1).WantText("tbody a[href='"+run+"']", "The writer")

	entry := list.Href("[data-row]")
	ada.Visit(entry).WantText("textarea", `"make\u200btest"`)
	app.SignIn("vic", queries.RoleViewer).Visit(entry).WantCount("main form", 0)
	ada.Submit(entry, form("version", "1", "value", "make check")).Want(http.StatusBadRequest).WantText("textarea", "make check")
	write("project")
	ada.Submit(entry, form("version", "1", "value", `"make check"`)).Want(http.StatusConflict).WantText("textarea", "make check")
	ada.Submit(entry, form("version", "2", "value", `"make check"`, "expires_at", "2999-01-02T03:04")).
		WantText(".facts", "Version3", "ada", "2999-01-02 03:04:00").WantCount(".facts a[href^='/runs']", 0)
	ada.Submit(strings.Replace(entry, "?", "/delete?", 1), form("version", "3")).WantCount("tbody tr", 1)
	ada.Visit(entry).Want(http.StatusNotFound)
	ada.Visit("/audit?action=memory").WantText("tbody", "memory.correct", "memory.delete").WantCount("tbody tr", 2)
}

func TestProposersAndAgentsTextStaysText(t *testing.T) {
	app, ada := setUp(t)
	const text = "<img src=x>"
	path := propose(app, text, text)
	app.Admin().Put("/memory", `{"scope": "org", "key": "`+text+`", "value": "</textarea>`+text+`"}`).Want(http.StatusOK)
	ada.Submit(path+"/comments", form("rationale", `https://example.com/"`+text))
	for _, path := range []string{"/", path, "/audit", "/memory", ada.Visit("/memory").Href("[data-row]")} {
		ada.Visit(path).Want(http.StatusOK).WantText("main", text).WantCount("main img", 0)
	}
}
