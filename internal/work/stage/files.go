package stage

import (
	"context"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/work/lab"
)

// CheckFiles finds the faults of whole files that an answer would put in a lab's work:
// a path that leaves the checkout, and a file that the model replaces without having seen all of it.
func (a Answer) CheckFiles(ctx context.Context, l *lab.Lab, files []lab.File, faults *Faults) error {
	listing, err := l.List(ctx, l.Work)
	if err != nil {
		return err
	}
	for i, file := range files {
		if err := listing.CheckPath(file.Path); err != nil {
			faults.Add("%v", err)
			continue
		}
		if slices.ContainsFunc(files[:i], func(other lab.File) bool { return lab.Collide(file.Path, other.Path) }) {
			faults.Add("%s is given twice, or both as a file and as a folder", file.Path)
		}
		if a.readsFiles || !listing.Has(file.Path) {
			continue
		}
		old, err := l.Read(ctx, listing, file.Path)
		if err != nil {
			return err
		}
		if !strings.Contains(string(a.question.Envelope.Context), string(jsonfile.Encode(old.Content))) {
			faults.Add("%s exists, and the context does not show all of it, so you cannot replace it: leave it alone, and say what is missing", file.Path)
		}
	}
	return nil
}
