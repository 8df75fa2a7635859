package forge

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"
)

type pull struct {
	Number    id        `json:"number"`
	Node      string    `json:"node_id"` // GitHub
	URL       string    `json:"html_url"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	State     string    `json:"state"`
	Draft     bool      `json:"draft"`
	Mergeable *bool     `json:"mergeable"`
	Head      end       `json:"head"`
	Base      end       `json:"base"`
	CreatedAt time.Time `json:"created_at"`
	ClosedAt  time.Time `json:"closed_at"`
	MergedAt  time.Time `json:"merged_at"`
}

// end is the head or the base of a pull request.
type end struct {
	Ref   string `json:"ref"`
	Label string `json:"label"`
	SHA   string `json:"sha"`
	Repo  struct {
		ID id `json:"id"`
	} `json:"repo"` // null once a fork is deleted
}

func (p pull) key() string { return p.Number.String() }

func (p pull) public() Pull {
	branch := p.Head.Ref
	if branch == "refs/pull/"+p.key()+"/head" { // Gitea, once the branch is deleted
		branch = p.Head.Label
	}
	title, marked := unmark(p.Title)
	return Pull{
		ID: p.key(), URL: p.URL, Title: title, Body: p.Body, Branch: branch, Commit: p.Head.SHA,
		// A fork's branch can have the same name, label and commit as ours. One
		// with no branch was pushed to Gitea for review, which any reader may do.
		FromFork: p.Head.Repo.ID != p.Base.Repo.ID || branch == "",
		Base:     p.Base.Ref, Open: p.State == "open", Merged: !p.MergedAt.IsZero(), Draft: p.Draft || marked, ClosedAt: p.ClosedAt,
	}
}

func (h *Host) pullURL(pullID string) string { return h.root + "/pulls/" + url.PathEscape(pullID) }

// Pulls returns the pull requests from a branch, in any state and to any base,
// the newest first. It leaves out forks' and those opened before since.
func (h *Host) Pulls(ctx context.Context, branch string, since time.Time) ([]Pull, error) {
	since = since.Truncate(time.Second) // as the hosts' times are
	query := "?state=all"
	if h.github { // Gitea ignores head, so its whole list is read, back to since
		owner, _, _ := strings.Cut(h.repo.Name, "/")
		query += "&head=" + url.QueryEscape(owner+":"+branch)
	}
	early := func(p pull) bool { return p.Number != 0 && p.CreatedAt.Before(since) }
	all, err := pages(ctx, h, h.root+"/pulls"+query, func(page []pull) ([]pull, bool) {
		return page, !slices.ContainsFunc(page, early)
	})
	pulls := slices.DeleteFunc(publicPulls(slices.DeleteFunc(all, early)), func(p Pull) bool { return p.FromFork || p.Branch != branch })
	return pulls, h.wrap(err, "list the pull requests from "+branch)
}

// OpenPulls returns every open pull request, forks' too, the newest first.
func (h *Host) OpenPulls(ctx context.Context) ([]Pull, error) {
	all, err := list[pull](ctx, h, h.root+"/pulls?state=open")
	return publicPulls(all), h.wrap(err, "list the open pull requests")
}

func publicPulls(all []pull) []Pull {
	var pulls []Pull
	for _, p := range all {
		if p.Number != 0 { // Gitea lists null for one that it fails to load
			pulls = append(pulls, p.public())
		}
	}
	return pulls
}

// Pull returns a pull request, or [ErrNotFound].
func (h *Host) Pull(ctx context.Context, pullID string) (Pull, error) {
	var got pull
	if err := h.get(ctx, h.pullURL(pullID), &got); err != nil {
		return Pull{}, h.wrap(err, "read pull request #"+pullID)
	}
	p := got.public()
	p.MayConflict = p.Open && got.Mergeable != nil && !*got.Mergeable
	return p, nil
}

// PullPaths returns the paths that a pull request changes, sorted, with both
// names of a renamed file. GitHub lists no more than 3,000 files.
func (h *Host) PullPaths(ctx context.Context, pullID string) ([]string, error) {
	changes, err := list[change](ctx, h, h.pullURL(pullID)+"/files")
	return paths(changes), h.wrap(err, "list the files of pull request #"+pullID)
}

// PullBase returns a commit of a pull request's base that lacks its change, even once it has been merged.
func (h *Host) PullBase(ctx context.Context, pullID string) (string, error) {
	var got struct {
		MergeBase string `json:"merge_base"` // Gitea, whose base moves on
		Base      end    `json:"base"`
	}
	err := h.get(ctx, h.pullURL(pullID), &got)
	return cmp.Or(got.MergeBase, got.Base.SHA), h.wrap(err, "read pull request #"+pullID)
}
