package capture

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// AllowList is the work that may leave a machine. Each item is a repository such
// as acme/shop or its URL, a pattern such as acme/*, an absolute folder, or * for all.
type AllowList []string

// NewAllowList reads items as people write them. A leading ~ stands for home.
func NewAllowList(items []string, home string) (AllowList, error) {
	list := AllowList{}
	for _, item := range items {
		switch item = strings.TrimSpace(item); {
		case item == "":
			continue
		case item == "~" || strings.HasPrefix(item, "~/"):
			item = filepath.Join(home, item[1:])
		case item == "." || item == ".." || strings.HasPrefix(item, "./") || strings.HasPrefix(item, "../"):
			item, _ = filepath.Abs(item) // without a current folder it is empty, and allows nothing
		case !filepath.IsAbs(item):
			item = hostAlone.ReplaceAllString(repoOfRemote(item), "$1")
		}
		if !doublestar.ValidatePattern(item) {
			return nil, fmt.Errorf("the allow-list's %q is not a repository, a folder, or a pattern such as acme/*", item)
		}
		list = append(list, path.Clean(item))
	}
	return list, nil
}

// hostAlone is a host with no scheme, as in github.com/acme/shop.
var hostAlone = regexp.MustCompile(`^[\w-]+(?:\.[\w-]+)+/(.+/.+)`)

// Has reports whether work in a folder of a repository is on the list.
func (l AllowList) Has(dir, repo string) bool {
	_, barred := l.bars([]place{{dir, repo}})
	return !barred
}

// bars returns the repository of the first of places that is not on the list.
func (l AllowList) bars(places []place) (repo string, barred bool) {
	for _, p := range places {
		if l != nil && !slices.ContainsFunc(l, p.matches) {
			return p.Repo, true
		}
	}
	return "", false
}

func (p place) matches(item string) bool {
	switch {
	case item == "*":
		return true
	case filepath.IsAbs(item):
		return p.Dir != "" && doublestar.MatchUnvalidated(path.Join(item, "**"), path.Clean(p.Dir))
	case strings.HasSuffix(item, "/*"):
		item += "/**" // a group's subgroups too
	}
	return p.Repo != "" && doublestar.MatchUnvalidated(strings.ToLower(item), strings.ToLower(p.Repo))
}
