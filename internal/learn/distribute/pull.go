package distribute

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/runloft/runloft/internal/catalog/registry"
)

// Pull plans the files of the rules that await their sync, in the root of a registry.
// A file that holds what no reviewer has seen is someone's work in progress, and is noted as edited.
func Pull(root fs.FS, awaiting []Rule) (Plan, error) {
	t, p := newTree(root), Plan{Changes: []Change{}, Edited: []string{}}
	for _, r := range awaiting {
		file := registry.PatternFile(r.ID)
		if _, err := registry.Settle(r.Pattern); err != nil {
			return p, fmt.Errorf("this program cannot write pattern %q, so upgrade it: %w", r.ID, err)
		}
		if t.text(file) != "" {
			old, faults := registry.ReadPattern(registry.Folder{FS: root}, r.ID)
			switch hash := registry.PatternRevision(old).Hash; {
			case len(faults) == 0 && hash == r.Revision:
				continue
			case len(faults) > 0 || !slices.Contains(r.Replaces, hash):
				p.Edited = append(p.Edited, file)
			}
		}
		content, err := r.YAML()
		if err != nil {
			return p, fmt.Errorf("write pattern %s: %w", r.ID, err)
		}
		p.change(t, t.real(file), string(content))
	}
	return p, t.err
}
