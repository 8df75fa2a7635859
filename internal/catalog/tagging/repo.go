package tagging

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// RepoMatches reports whether a repository is one that a name, or a pattern such as acme/*, stands for.
// A transcript may know a repository only by its folder, so a name with no owner matches by the last part.
func RepoMatches(pattern, repo string) bool {
	pattern, repo = strings.ToLower(pattern), strings.ToLower(repo)
	switch {
	case pattern == "*" || pattern == repo:
		return true
	case repo == "":
		return false
	case !strings.Contains(repo, "/"):
		return path.Base(pattern) == repo
	case !strings.Contains(pattern, "/"):
		repo = path.Base(repo)
	case strings.HasSuffix(pattern, "/*"):
		pattern += "/**" // a group's subgroups too
	}
	return doublestar.MatchUnvalidated(pattern, repo)
}
