package capture

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/runloft/runloft/internal/base/git"
	"github.com/runloft/runloft/internal/learn/transcript"
	"github.com/runloft/runloft/internal/ledger/session"
	"github.com/runloft/runloft/queries"
)

// place is where a session worked.
type place struct {
	Dir  string `json:"dir"`
	Repo string `json:"repo"` // empty if it is not known
}

// atlas finds the repositories of this machine's folders, and asks git once about each.
type atlas struct {
	mutex    sync.Mutex
	known    map[string]string
	notebook *Notebook
}

// RepoNamed returns a repository's name, given that, its URL or its path.
func RepoNamed(text string) string { return repoOfRemote(text) }

// RepoOf returns the repository that a session which begins in a folder is of. It may be empty.
func RepoOf(ctx context.Context, dir string) string {
	a := atlas{known: map[string]string{}}
	return cmp.Or(a.checkoutAbove(ctx, dir), repoOfPath(dir))
}

// locate returns the place that a session began in, and then any other that it went on to.
func (a *atlas) locate(ctx context.Context, t *transcript.Transcript) []place {
	var start place
	if len(t.Dirs) > 0 {
		start.Dir = t.Dirs[0]
	}
	// The checkout's name comes first, so that all agents agree, unless the folder has since been put to another use.
	start.Repo = a.repoAt(ctx, start.Dir)
	if recorded := repoOfRemote(t.Remote); recorded != "" && !sameLastPart(recorded, start.Repo) {
		start.Repo = recorded
	}
	if start.Repo == "" && len(t.Dirs) > 0 {
		start.Repo = repoOfPath(start.Dir)
	}

	places := []place{start}
	for _, dir := range t.Dirs {
		repo := a.repoAt(ctx, dir)
		if repo == "" {
			// A plain folder is a place of its own, unless it is a part of the first or only for scratch work.
			repo = repoOfPath(dir)
			if isWithin(dir, start.Dir) || scratch.MatchString(dir) || sameLastPart(repo, start.Repo) {
				continue
			}
		} else if repo == start.Repo {
			continue
		}
		places = append(places, place{dir, repo})
	}
	for _, dir := range editedDirs(t.Events) {
		if repo := a.checkoutAbove(ctx, dir); repo != "" && repo != start.Repo {
			places = append(places, place{dir, repo})
		}
	}
	return places
}

func editedDirs(events []session.Event) (dirs []string) {
	for _, e := range events {
		if e.Kind == queries.EventEdit && filepath.IsAbs(e.Command) {
			dirs = append(dirs, filepath.Dir(e.Command))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func sameLastPart(a, b string) bool { return strings.EqualFold(path.Base(a), path.Base(b)) }

func isWithin(dir, root string) bool {
	rest, ok := strings.CutPrefix(dir, root)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}

// repoAt returns "" for a folder that is in no checkout. One that is gone keeps the repository that it had.
func (a *atlas) repoAt(ctx context.Context, dir string) string {
	if _, err := os.Stat(dir); err != nil {
		if repo := a.notebook.repoAt(dir); repo != "" {
			return repo
		}
		return a.checkoutAbove(ctx, dir)
	}
	repo := a.checkoutAbove(ctx, dir)
	a.notebook.noteRepo(dir, repo)
	return repo
}

func (a *atlas) checkoutAbove(ctx context.Context, dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	for dir = filepath.Clean(dir); !isHome(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return a.repoOfCheckout(ctx, dir)
		}
	}
	return ""
}

func (a *atlas) repoOfCheckout(ctx context.Context, dir string) string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if _, asked := a.known[dir]; !asked {
		checkout := git.Checkout{Dir: dir}
		a.known[dir] = repoOfRemote(checkout.Remote(ctx))
		if a.known[dir] == "" {
			a.known[dir] = repoOfPath(cmp.Or(checkout.MainTree(ctx), dir))
		}
	}
	return a.known[dir]
}

var (
	// host is all of a remote's URL up to its path, with any password.
	host    = regexp.MustCompile(`^([a-z+]+://[^/]*/|[^/]*:/?)`)
	home    = regexp.MustCompile(`^(/root|(\w:)?/(home|Users)/[^/]+)$`)
	scratch = regexp.MustCompile(`^(/private)?/(tmp|var/tmp|var/folders)(/|$)`)
	// Some tools keep worktrees in a folder of their own, under the repository's name. Others keep them in or beside it.
	toolsWorktree = regexp.MustCompile(`^.*/(?:\.codex/worktrees/[^/]+|\.cursor/worktrees|conductor/workspaces)/[^/]+`)
	nearWorktree  = regexp.MustCompile(`^(.*?/[^/.][^/]*?)(?:[-._]|/\.?|/\.[a-z]+/)worktrees/[^/]+`)
)

// isHome matters since a home may be a checkout too, of dotfiles, which its folders are no part of.
func isHome(dir string) bool { return home.MatchString(dir) || dir == os.Getenv("HOME") }

// repoOfRemote returns owner/name, whatever the protocol. A remote that is a folder gives its last part.
func repoOfRemote(remote string) string {
	name := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(remote), "/"), ".git")
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "file:") {
		return path.Base(name)
	}
	return host.ReplaceAllString(name, "")
}

// repoOfPath guesses from the names of folders alone, for one that is not here to be asked.
func repoOfPath(dir string) string {
	dir = path.Clean(strings.ReplaceAll(dir, `\`, "/"))
	if tree := toolsWorktree.FindString(dir); tree != "" {
		dir = tree
	} else if near := nearWorktree.FindStringSubmatch(dir); near != nil && isHome(near[1]) {
		dir = near[0]
	} else if near != nil {
		dir = near[1]
	}
	if isHome(dir) || !strings.Contains(strings.TrimSuffix(dir, "/"), "/") {
		return ""
	}
	return strings.TrimSuffix(path.Base(dir), ".git")
}
