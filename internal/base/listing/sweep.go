package listing

import "time"

// FirstStretch is how many rows a sweep reads before it looks at the clock. So few are always read whole.
const FirstStretch = 5000

const (
	sweepTime = 80 * time.Millisecond
	maxGrowth = 8 // of a stretch over the one before, whose pace may not hold
)

// Sweep is a search that no index answers at once. It reads a period backwards, a stretch at a time.
type Sweep[Row any] struct {
	Period Period
	From   time.Time // of the page's position
	Now    func() time.Time
	// Back returns the time of the row that stands so many from the end of a period, whether or not they pass a filter.
	// If there are fewer, it returns the period's start.
	Back func(period Period, rows int) (time.Time, error)
	// Read returns the newest matches of a stretch, from the page's position on.
	Read func(stretch Period, limit int) ([]Row, error)
}

// Find returns the newest matches, up to a limit. If its time runs out first, it also returns how far back it has read.
// Each stretch is as long as the time left allows, at the pace of the one before.
func (s Sweep[Row]) Find(limit int) (rows []Row, reached time.Time, err error) {
	begun := s.Now()
	deadline := begun.Add(sweepTime)
	rest := s.Period
	for length := FirstStretch; ; {
		measured := rest
		if s.From.Before(rest.Until) {
			measured.Until = s.From // so that a page gets past the rows of that time, however many they are
		}
		edge, err := s.Back(measured, length)
		if err != nil {
			return nil, time.Time{}, err
		}
		found, err := s.Read(Period{Since: edge, Until: rest.Until}, limit-len(rows))
		if rows = append(rows, found...); err != nil || len(rows) == limit || !edge.After(rest.Since) {
			return rows, time.Time{}, err
		}
		ended := s.Now()
		took, left := max(ended.Sub(begun), time.Microsecond), deadline.Sub(ended)
		if left < took {
			return rows, edge, nil
		}
		begun, rest.Until, length = ended, edge, int(float64(length)*min(maxGrowth, float64(left)/float64(took)))
	}
}

// CutSweep is Cut for what a Sweep has found. Of the keys with the time that it has reached, edge must be the least.
func CutSweep[Row, Key any](rows []Row, at Position[Key], key func(Row) Key, reached time.Time, edge Key) Page[Row] {
	switch {
	case reached.IsZero():
		return Cut(rows, at, key)
	case len(rows) == at.Limit:
		return Page[Row]{Rows: rows, NextCursor: Cursor(edge)}
	}
	return Page[Row]{Rows: rows, NextCursor: Cursor(edge), Reached: reached}
}
