package listing

import "time"

// FirstStretch is how many rows a sweep reads before it looks at the clock. A shorter history is always read whole.
const FirstStretch = 5000

const (
	sweepTime = 80 * time.Millisecond
	maxGrowth = 8 // of a stretch over the one before, since rows may lie closer together further back
)

// History is when the rows before a position are from, whether or not they pass a filter.
type History struct {
	Newest  time.Time
	Stretch time.Time // of the row FirstStretch back, or Oldest if there are fewer
	Oldest  time.Time
}

// Sweep is a search that reads a period backwards, a stretch at a time.
type Sweep[Row any] struct {
	Period
	History
	Indexed bool // an index finds the rows, at one cost for any stretch, so all but the first are read at once
	Now     func() time.Time
	Read    func(stretch Period, limit int) ([]Row, error) // gives the newest first
}

// Find returns the newest rows, up to a limit. If its time runs out first, it also returns how far back it has read.
// Each stretch is as long as the time left allows, at the pace of the one before.
func (s Sweep[Row]) Find(limit int) (rows []Row, reached time.Time, err error) {
	begun := s.Now()
	deadline := begun.Add(sweepTime)
	stretch, seconds := Period{Since: s.Stretch, Until: s.Until}, max(1, s.Newest.Sub(s.Stretch).Seconds())
	for stretch.Since.After(s.Since) && stretch.Since.After(s.Oldest) {
		found, err := s.Read(stretch, limit-len(rows))
		if rows = append(rows, found...); err != nil || len(rows) == limit {
			return rows, time.Time{}, err
		}
		if stretch.Until = stretch.Since; s.Indexed {
			break
		}
		ended := s.Now()
		took, left := max(ended.Sub(begun), time.Microsecond), deadline.Sub(ended)
		if left < took {
			return rows, stretch.Since, nil
		}
		begun, seconds = ended, seconds*min(maxGrowth, float64(left)/float64(took))
		stretch.Since = time.Unix(stretch.Until.Unix()-int64(seconds), 0)
	}
	found, err := s.Read(Period{Since: s.Since, Until: stretch.Until}, limit-len(rows))
	return append(rows, found...), time.Time{}, err
}
