// Package forge is a thin client for the REST APIs of GitHub and of Forgejo or
// Gitea. The two mostly agree, so one set of types reads both, and a method
// branches only where they differ.
package forge

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/runloft/runloft/internal/base/cache"
	"github.com/runloft/runloft/internal/catalog/repository"
	"github.com/runloft/runloft/internal/work/forge/rest"
	"github.com/runloft/runloft/internal/work/ticket"
)

var (
	// ErrNotFound is something that the repository lacks. A repository that the
	// token cannot see is another error, so that it is not taken for an empty one.
	ErrNotFound = ticket.ErrNotFound
	// ErrExists is a label or a pull request that is already there.
	ErrExists = errors.New("already exists")
)

// Host is one repository on its host, as one account sees it. It is safe for concurrent use.
type Host struct {
	repo    repository.Repo
	github  bool
	api     string
	graphql string // GitHub only
	root    string // of the repository, within api
	client  rest.Client

	subtrees *cache.Map[string, []treeEntry] // by hash, for the many looks at a branch in one run
}

// New returns a client. It makes no request.
func New(repo repository.Repo, token string) *Host {
	h := &Host{repo: repo, github: repo.Host == repository.GitHub, subtrees: cache.New[string, []treeEntry](64)}
	switch {
	case !h.github:
		h.api = repo.URL + "/api/v1"
	case strings.EqualFold(repo.URL, "https://github.com"):
		h.api, h.graphql = "https://api.github.com", "https://api.github.com/graphql"
	default:
		h.api, h.graphql = repo.URL+"/api/v3", repo.URL+"/api/graphql"
	}
	h.root = h.api + "/repos/" + escape(repo.Name)
	h.client = rest.Client{Server: "the host", Header: http.Header{"Authorization": {"Bearer " + token}}, Token: token}
	if h.github {
		h.client.Header.Set("Accept", "application/vnd.github+json")
		h.client.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	}
	return h
}

// Remote returns the repository's address for git, and the value of the Authorization header to send there.
func (h *Host) Remote() (url, authorization string) {
	return h.repo.Page() + ".git", "Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+h.client.Token))
}

type account struct {
	Login string `json:"login"`
}

// Account returns the name of the token's account.
func (h *Host) Account(ctx context.Context) (string, error) {
	var got account
	err := h.get(ctx, h.api+"/user", &got)
	return got.Login, h.wrap(err, "read the token's account")
}

// HasAccount reports whether the token can see an account of some name.
func (h *Host) HasAccount(ctx context.Context, name string) (bool, error) {
	got, err := h.client.Send(ctx, request{Method: http.MethodGet, URL: h.api + "/users/" + url.PathEscape(name)})
	return got.Status != http.StatusNotFound, h.wrap(err, "look for the account "+name)
}

// MayWriteIssues reports whether the token's scopes allow that, which no host lists. It asks to change an issue that cannot exist.
func (h *Host) MayWriteIssues(ctx context.Context) (bool, error) {
	got, err := h.client.Send(ctx, request{Method: http.MethodPatch, URL: h.issueURL("0"), Body: struct{}{}})
	return got.Status != http.StatusForbidden, h.wrap(err, "try the token's scopes")
}

// Repository returns what the host says of the repository.
func (h *Host) Repository(ctx context.Context) (Repository, error) {
	var got struct {
		DefaultBranch string `json:"default_branch"`
		Permissions   struct {
			Push bool `json:"push"`
		} `json:"permissions"`
	}
	err := h.get(ctx, h.root, &got)
	return Repository{DefaultBranch: got.DefaultBranch, MayPush: got.Permissions.Push}, h.wrap(err, "read the repository")
}

// wrap names the repository and the operation in an error, if there is one.
func (h *Host) wrap(err error, operation string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", h.repo.Name, operation, err)
}

// escape makes a name fit for a URL's path, and keeps its slashes.
func escape(name string) string { return strings.ReplaceAll(url.PathEscape(name), "%2F", "/") }
