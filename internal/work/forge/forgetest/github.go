package forgetest

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/runloft/runloft/internal/base/testenv"
	"github.com/runloft/runloft/internal/catalog/repository"
)

const (
	githubName = "widgets"
	githubRepo = owner + "/" + githubName
)

var githubTokens = map[string]string{bot: "token-of-" + bot, maintainer: "token-of-" + maintainer, stranger: "token-of-" + stranger}

// github is the fake: one repository, and its forks.
type github struct {
	t   testing.TB
	url string
	dir string // of the bare repositories

	mu       sync.Mutex
	lastID   int
	repos    map[string]int // their ids
	labels   []object
	issues   []*issue // pull requests too, by number less one
	statuses map[string][]object
	runs     map[string][]object
	noDrafts bool
}

const inRepo = "/repos/{owner}/{repo}"

// routes names operations as the description does. Three dots mark a parameter that may hold slashes.
var routes = []struct {
	method, path string
	handle       handler
}{
	{"GET", "/user", (*github).getUser},
	{"GET", "/users/{username}", (*github).getAccount},
	{"GET", inRepo, (*github).getRepo},
	{"DELETE", inRepo, (*github).deleteFork},
	{"POST", inRepo + "/forks", (*github).createFork},
	{"GET", inRepo + "/labels", (*github).listLabels},
	{"POST", inRepo + "/labels", (*github).createLabel},
	{"GET", inRepo + "/issues", (*github).listIssues},
	{"POST", inRepo + "/issues", (*github).createIssue},
	{"GET", inRepo + "/issues/{issue_number}", onIssue((*github).getIssue)},
	{"PATCH", inRepo + "/issues/{issue_number}", onIssue((*github).editIssue)},
	{"GET", inRepo + "/issues/{issue_number}/timeline", onIssue((*github).listTimeline)},
	{"POST", inRepo + "/issues/{issue_number}/comments", onIssue((*github).comment)},
	{"POST", inRepo + "/issues/{issue_number}/labels", onIssue((*github).addLabels)},
	{"DELETE", inRepo + "/issues/{issue_number}/labels/{name}", onIssue((*github).removeLabel)},
	{"GET", inRepo + "/pulls", (*github).listPulls},
	{"POST", inRepo + "/pulls", (*github).createPull},
	{"GET", inRepo + "/pulls/{pull_number}", onIssue((*github).getPull)},
	{"PATCH", inRepo + "/pulls/{pull_number}", onIssue((*github).editPull)},
	{"GET", inRepo + "/pulls/{pull_number}/files", onIssue((*github).listPullFiles)},
	{"PUT", inRepo + "/pulls/{pull_number}/merge", onIssue((*github).merge)},
	{"GET", inRepo + "/pulls/{pull_number}/comments", onIssue((*github).listNotes)},
	{"GET", inRepo + "/pulls/{pull_number}/reviews", onIssue((*github).listReviews)},
	{"POST", inRepo + "/pulls/{pull_number}/reviews", onIssue((*github).createReview)},
	{"PUT", inRepo + "/pulls/{pull_number}/reviews/{review_id}/dismissals", onIssue((*github).dismiss)},
	{"POST", inRepo + "/statuses/{sha}", (*github).createStatus},
	{"GET", inRepo + "/commits/{ref}/status", (*github).listStatuses},
	{"POST", inRepo + "/check-runs", (*github).createRun},
	{"GET", inRepo + "/commits/{ref}/check-runs", (*github).listRuns},
	{"GET", inRepo + "/git/ref/{ref...}", (*github).getRef},
	{"DELETE", inRepo + "/git/refs/{ref...}", (*github).deleteRef},
	{"GET", inRepo + "/git/trees/{tree_sha}", (*github).getTree},
	{"GET", inRepo + "/compare/{basehead...}", (*github).compare},
}

func described(path string) string { return strings.ReplaceAll(path, "...", "") }

var description struct {
	sync.Once
	doc *openapi3.T
	err error
}

// GitHub returns a repository on a fake GitHub Enterprise Server. A request or
// an answer that departs from GitHub's description fails the test.
func GitHub(t testing.TB) *Site {
	t.Helper()
	file := testenv.File(t, "RUNLOFT_TEST_GITHUB_API")
	description.Do(func() {
		var paths []string
		for _, r := range routes {
			paths = append(paths, described(r.path))
		}
		description.doc, description.err = loadDescription(file, paths)
	})
	if description.err != nil {
		t.Fatalf("load GitHub's description: %v", description.err)
	}
	g := &github{t: t, dir: t.TempDir(), lastID: 1000, repos: map[string]int{githubRepo: 1}, statuses: map[string][]object{}, runs: map[string][]object{}}
	mux := http.NewServeMux()
	for _, r := range routes {
		mux.Handle(r.method+" /api/v3"+r.path, g.serve(description.doc, r.method, described(r.path), r.handle))
	}
	mux.HandleFunc("POST /api/graphql", g.serveGraphQL)
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the fake GitHub has no %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusBadRequest)
	})
	mux.HandleFunc("/", g.serveGit)
	s := newSite(t, repository.GitHub, githubName, mux, githubTokens)
	s.fake, s.bare, g.url = g, g.bare(githubRepo), s.Repo.URL
	s.git(s.bare, "init", "--bare", "--template=", "--initial-branch=main")
	s.check(importCommit(s.bare, "refs/heads/main", "", "Initial commit", Files{"README.md": "# " + githubName + "\n"}))
	return s
}

// ForbidDrafts makes a site on GitHub one whose plan has no draft pull requests.
func (s *Site) ForbidDrafts() {
	s.fake.mu.Lock()
	defer s.fake.mu.Unlock()
	s.fake.noDrafts = true
}

func (g *github) bare(repo string) string {
	return filepath.Join(g.dir, strings.ReplaceAll(repo, "/", "-")+".git")
}

func (g *github) nextID() int {
	g.lastID++
	return g.lastID
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }

func user(name string) object { return object{"login": name} }

func mayPush(who, repo string) bool {
	return repo == githubRepo && who != stranger || repo == who+"/"+githubName
}

func (g *github) getUser(c *call) (int, any) {
	return http.StatusOK, object{"login": c.who, "user_view_type": "private"}
}

func (g *github) getAccount(c *call) (int, any) {
	if name := c.PathValue("username"); githubTokens[name] != "" {
		return http.StatusOK, object{"login": name, "user_view_type": "private"}
	}
	return notFound()
}

func (g *github) getRepo(c *call) (int, any) {
	return http.StatusOK, object{
		"id": g.repos[githubRepo], "full_name": githubRepo, "default_branch": "main",
		"permissions": object{"pull": true, "push": mayPush(c.who, githubRepo)},
	}
}
