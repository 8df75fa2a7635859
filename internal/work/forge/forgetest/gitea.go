package forgetest

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/runloft/runloft/internal/base/testenv"
	"github.com/runloft/runloft/internal/catalog/repository"
)

//go:embed gitea.sh
var giteaScript string

const giteaAPI = "http://localhost/api/v1" // reached by its socket

// gitea is the one server of a test binary.
var gitea struct {
	sync.Mutex
	started bool
	err     error
	stop    func()
	dir     string
	client  *http.Client
	tokens  map[string]string
	repos   int
}

// Gitea returns a fresh repository on a real Gitea, which the first call starts.
func Gitea(t testing.TB) *Site {
	t.Helper()
	program := testenv.File(t, "RUNLOFT_TEST_GITEA")
	gitea.Lock()
	defer gitea.Unlock()
	if !gitea.started {
		gitea.started = true
		if gitea.err = startGitea(program); gitea.err == nil {
			gitea.err = populateGitea()
		}
	}
	if gitea.err != nil {
		t.Fatalf("start Gitea: %v", gitea.err)
	}
	gitea.repos++
	name := fmt.Sprint("widgets-", gitea.repos)
	s := newSite(t, repository.Forgejo, name, &httputil.ReverseProxy{
		Transport: gitea.client.Transport,
		ErrorLog:  log.New(io.Discard, "", 0), // of clients that a test has cut off
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "localhost"
			r.SetXForwarded()
		},
	}, gitea.tokens)
	s.bare = filepath.Join(gitea.dir, "repositories", owner, name+".git")
	s.check(callAPI(gitea.client, "Bearer "+s.Maintainer.Token, http.MethodPost, giteaAPI+"/orgs/"+owner+"/repos",
		object{"name": name, "private": true, "auto_init": true, "readme": "Default", "default_branch": "main"}, nil))
	return s
}

// Stop ends Gitea, if it was started, and waits until its files are gone.
// Without it the same happens, but only just after the test binary has ended.
func Stop() {
	gitea.Lock()
	defer gitea.Unlock()
	if gitea.stop != nil {
		gitea.stop()
	}
	gitea.started, gitea.stop = false, nil
}

func startGitea(program string) error {
	program, err := filepath.Abs(program)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(context.Background(), "sh", "-c", giteaScript, "sh", program)
	lifeline, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	dir, dirErr := os.MkdirTemp("", "runloft-gitea-")
	cmd.Args = append(cmd.Args, dir)
	if err := errors.Join(inErr, outErr, dirErr); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	if err := cmd.Start(); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	gitea.dir = dir
	gitea.stop = func() {
		lifeline.Close()
		_ = cmd.Wait() // a failure to start has been reported
	}
	gitea.client = &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(dir, "socket"))
		},
	}}
	var said []string
	for lines := bufio.NewScanner(out); lines.Scan(); said = append(said, lines.Text()) {
		if lines.Text() == "ready" {
			return nil
		}
	}
	return fmt.Errorf("it ended, saying:\n%s", strings.Join(said, "\n"))
}

// populateGitea makes the accounts, and an organisation whose teams give them their rights in every repository.
func populateGitea() error {
	const password = "test-password"
	var err error
	as := func(name, method, path string, body, into any) {
		if err == nil {
			basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password)) // a token cannot make a token
			err = callAPI(gitea.client, basic, method, giteaAPI+path, body, into)
		}
	}
	gitea.tokens = map[string]string{}
	for name, scopes := range map[string][]string{
		bot:        {"read:user", "write:issue", "write:repository"}, // the least that Runloft needs
		maintainer: {"all"},
		stranger:   {"all"},
	} {
		as("admin0", http.MethodPost, "/admin/users", object{"username": name, "password": password, "email": name + "@example.test", "must_change_password": false}, nil)
		var token struct{ SHA1 string }
		as(name, http.MethodPost, "/users/"+name+"/tokens", object{"name": "test", "scopes": scopes}, &token)
		gitea.tokens[name] = token.SHA1
	}
	as(maintainer, http.MethodPost, "/orgs", object{"username": owner}, nil)
	for name, code := range map[string]string{bot: "write", stranger: "read"} {
		var team struct{ ID int }
		as(maintainer, http.MethodPost, "/orgs/"+owner+"/teams", object{
			"name": name, "includes_all_repositories": true, "permission": "read",
			"units_map": object{"repo.code": code, "repo.issues": "write", "repo.pulls": "write"},
		}, &team)
		as(maintainer, http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", team.ID, name), nil, nil)
	}
	return err
}
