package forgetest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"strings"
)

// serveGit serves git's HTTP protocol, with git's own program for it.
func (g *github) serveGit(w http.ResponseWriter, r *http.Request) {
	repo, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), ".git/")
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil // CGI takes no chunks
	who, pushing := accountOf(r), rest == "git-receive-pack"
	_, _, basic := r.BasicAuth()
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case who == "" || !basic:
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		w.WriteHeader(http.StatusUnauthorized)
	case g.repos[repo] == 0:
		w.WriteHeader(http.StatusNotFound)
	case (pushing || r.URL.Query().Get("service") == "git-receive-pack") && !mayPush(who, repo):
		w.WriteHeader(http.StatusForbidden)
	default:
		program, _ := exec.LookPath("git") // the site was made with it
		backend := cgi.Handler{Path: program, Args: []string{"-c", "receive.autogc=false", "http-backend"}, Stderr: io.Discard, Env: append(gitEnv(),
			"GIT_PROJECT_ROOT="+g.bare(repo), "PATH_INFO=/"+rest, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+who)}
		if backend.ServeHTTP(w, r); pushing {
			g.followBranches()
		}
	}
}

func (g *github) git(args ...string) string {
	out, err := runGit(g.bare(githubRepo), nil, args...)
	if err != nil {
		g.t.Errorf("the fake GitHub: %v", err)
	}
	return strings.TrimSpace(out)
}

// resolve returns the object that a name means, or nothing.
func (g *github) resolve(repo, name string) string {
	sha, _ := runGit(g.bare(repo), nil, "rev-parse", "--verify", "--end-of-options", name+"^{object}")
	return strings.TrimSpace(sha)
}

// records splits the output of git's -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func (g *github) createFork(c *call) (int, any) {
	fork := c.who + "/" + githubName
	g.git("clone", "--bare", "--template=", g.bare(githubRepo), g.bare(fork))
	g.repos[fork] = g.nextID()
	return http.StatusAccepted, object{"id": g.repos[fork], "full_name": fork}
}

func (g *github) deleteFork(c *call) (int, any) {
	fork := c.PathValue("owner") + "/" + githubName
	if c.PathValue("owner") != c.who || os.RemoveAll(g.bare(fork)) != nil {
		return refuse(http.StatusForbidden, "Must have admin rights to Repository.")
	}
	delete(g.repos, fork)
	g.followBranches()
	return http.StatusNoContent, nil
}

func (g *github) getRef(c *call) (int, any) {
	ref := "refs/" + c.PathValue("ref")
	sha := g.resolve(githubRepo, ref)
	if sha == "" {
		return notFound()
	}
	return http.StatusOK, object{"ref": ref, "object": object{"type": "commit", "sha": sha}}
}

func (g *github) deleteRef(c *call) (int, any) {
	g.git("update-ref", "-d", "refs/"+c.PathValue("ref"))
	g.followBranches()
	return http.StatusNoContent, nil
}

func (g *github) getTree(c *call) (int, any) {
	sha := g.resolve(githubRepo, c.PathValue("tree_sha"))
	if sha == "" {
		return notFound()
	}
	var entries []object
	for _, record := range records(g.git("ls-tree", "-z", sha)) {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		entries = append(entries, object{"path": name, "mode": fields[0], "type": fields[1], "sha": fields[2]})
	}
	return http.StatusOK, object{"sha": sha, "tree": entries}
}

func (g *github) changes(base, commit string) []object {
	var files []object
	for rest := records(g.git("diff", "-z", "--name-status", "--find-renames", base+"..."+commit)); len(rest) > 0; rest = rest[2:] {
		file := object{"status": map[byte]string{'A': "added", 'D': "removed", 'M': "modified", 'R': "renamed", 'T': "changed"}[rest[0][0]]}
		if rest[0][0] == 'R' {
			file["previous_filename"], rest = rest[1], rest[1:]
		}
		file["filename"] = rest[1]
		files = append(files, file)
	}
	return files
}

func (g *github) compare(c *call) (int, any) {
	base, head, _ := strings.Cut(c.PathValue("basehead"), "...")
	if base, head = g.resolve(githubRepo, base), g.resolve(githubRepo, head); base == "" || head == "" {
		return notFound()
	}
	var commits []object
	for _, record := range records(g.git("log", "-z", "--reverse", "--format=%H %B", base+".."+head)) {
		sha, message, _ := strings.Cut(record, " ")
		commits = append(commits, object{"sha": sha, "commit": object{"message": strings.TrimSpace(message)}})
	}
	answer := object{"total_commits": len(commits), "commits": c.page(commits)}
	if page := c.URL.Query().Get("page"); page == "" || page == "1" {
		files := g.changes(base, head)
		answer["files"] = files[:min(len(files), 300)]
	}
	return http.StatusOK, answer
}
