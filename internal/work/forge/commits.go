package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/work/forge/rest"
)

// Head returns the commit of a branch, or [ErrNotFound].
func (h *Host) Head(ctx context.Context, branch string) (string, error) {
	var got struct {
		Commit struct {
			ID string `json:"id"`
		} `json:"commit"` // Gitea
		Object struct {
			SHA string `json:"sha"`
		} `json:"object"` // GitHub
	}
	at := "/branches/" // Gitea's refs match by prefix
	if h.github {
		at = "/git/ref/heads/" // GitHub's branches follow a renaming
	}
	err := h.get(ctx, h.root+at+escape(branch), &got)
	commit := cmp.Or(got.Commit.ID, got.Object.SHA)
	if rest.Refused(err, http.StatusConflict, "empty") {
		err = fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	return commit, h.wrap(err, "read the branch "+branch)
}

type change struct {
	Path     string `json:"filename"`
	Previous string `json:"previous_filename"`
}

func (c change) key() string { return c.Path }

func paths(changes []change) []string {
	var all []string
	for _, c := range changes {
		all = append(all, c.Path)
		if c.Previous != "" {
			all = append(all, c.Previous)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

type comparedCommit struct {
	SHA    string `json:"sha"`
	Commit struct {
		Message string `json:"message"`
	} `json:"commit"`
	Files []change `json:"files"` // Gitea
}

func (c comparedCommit) key() string { return c.SHA }

type comparison struct {
	Commits []comparedCommit `json:"commits"`
	Files   []change         `json:"files"` // GitHub, on the first page
}

// Compare returns what a commit has that the branch base lacks. GitHub's paths
// are those of the net change. Gitea's are those of each commit, so they include
// a change that was undone, and what a merge brought in.
func (h *Host) Compare(ctx context.Context, base, commit string) (Comparison, error) {
	var changes []change
	commits, err := pages(ctx, h, h.root+"/compare/"+escape(base)+"..."+url.PathEscape(commit), func(p comparison) ([]comparedCommit, bool) {
		changes = append(changes, p.Files...)
		return p.Commits, h.github // Gitea gives all at once
	})
	if err != nil {
		return Comparison{}, h.wrap(err, "compare "+commit+" with "+base)
	}
	if !h.github {
		slices.Reverse(commits)
	}
	var result Comparison
	for _, c := range commits {
		result.Messages = append(result.Messages, strings.TrimRight(c.Commit.Message, "\n"))
		changes = append(changes, c.Files...)
	}
	result.Paths = paths(changes)
	return result, nil
}

type treeEntry struct {
	Name string `json:"path"`
	Mode string `json:"mode"`
	Type string `json:"type"`
	SHA  string `json:"sha"`
}

func (e treeEntry) key() string { return e.Name }

type treePage struct {
	Entries   []treeEntry `json:"tree"`
	Truncated bool        `json:"truncated"`
}

// Files returns the regular files directly in some folders of a commit or a
// branch, by their paths from the repository's root. A missing folder has none.
//
// It walks git's trees, because GitHub's list of a folder's contents stops at
// 1,000 entries and calls a submodule a file.
func (h *Host) Files(ctx context.Context, commit string, folders ...string) (files []File, err error) {
	root, err := h.tree(ctx, commit)
	if err != nil {
		return nil, h.wrap(err, "list the files of "+commit)
	}
	for _, folder := range folders {
		folder = path.Clean("/" + folder)[1:]
		entries, err := h.descend(ctx, root, folder)
		if err != nil {
			return nil, h.wrap(err, fmt.Sprintf("list the folder %q of %s", folder, commit))
		}
		for _, e := range entries {
			if strings.HasPrefix(e.Mode, "100") {
				files = append(files, File{Path: path.Join(folder, e.Name), Blob: e.SHA})
			}
		}
	}
	return files, nil
}

// descend returns the entries of a folder below a tree.
func (h *Host) descend(ctx context.Context, entries []treeEntry, folder string) ([]treeEntry, error) {
	if folder == "" {
		return entries, nil
	}
	name, below, _ := strings.Cut(folder, "/")
	i := slices.IndexFunc(entries, func(e treeEntry) bool { return e.Name == name && e.Type == "tree" })
	if i < 0 {
		return nil, nil
	}
	subtree, known := h.subtrees.Get(entries[i].SHA)
	if !known {
		var err error
		if subtree, err = h.tree(ctx, entries[i].SHA); err != nil {
			return nil, err
		}
		h.subtrees.Put(entries[i].SHA, subtree)
	}
	return h.descend(ctx, subtree, below)
}

func (h *Host) tree(ctx context.Context, sha string) ([]treeEntry, error) {
	at := h.root + "/git/trees/" + url.PathEscape(sha)
	if !h.github {
		return pages(ctx, h, at, func(p treePage) ([]treeEntry, bool) { return p.Entries, p.Truncated })
	}
	var got treePage
	err := h.get(ctx, at, &got)
	if got.Truncated {
		err = errors.New("the folder has more entries than the host will list")
	}
	return got.Entries, err
}
