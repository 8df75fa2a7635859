package listing

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// archive is a list whose reading moves a clock.
type archive struct {
	rows   []time.Time // newest first
	wanted map[time.Time]bool
	perRow time.Duration
	clock  time.Time
	reads  int
}

func (a *archive) sweep(period Period) Sweep[time.Time] {
	return Sweep[time.Time]{Period: period, From: Dusk, Now: func() time.Time { return a.clock }, Back: a.back, Read: a.read}
}

func (a *archive) back(period Period, rows int) (time.Time, error) {
	if i := slices.IndexFunc(a.rows, period.Until.After); i >= 0 && i+rows < len(a.rows) && a.rows[i+rows].After(period.Since) {
		return a.rows[i+rows], nil
	}
	return period.Since, nil
}

func (a *archive) read(stretch Period, limit int) (found []time.Time, _ error) {
	a.reads++
	for _, at := range a.rows {
		if len(found) < limit && !at.Before(stretch.Since) && at.Before(stretch.Until) {
			a.clock = a.clock.Add(a.perRow)
			if a.wanted[at] {
				found = append(found, at)
			}
		}
	}
	return found, nil
}

func newArchive(rows int, perRow time.Duration, gap func() time.Duration) *archive {
	a := &archive{perRow: perRow, wanted: map[time.Time]bool{}}
	for at := time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC); len(a.rows) < rows; at = at.Add(-gap()) {
		a.rows = append(a.rows, at)
	}
	return a
}

func TestSweepsTogetherFindEachRowOnce(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		a := newArchive(1+dice.IntN(6*FirstStretch), time.Duration(dice.IntN(12_000)), func() time.Duration {
			return time.Duration(dice.IntN(3)) * 700 * time.Millisecond // so some rows share a time
		})
		period := Period{Since: a.rows[dice.IntN(len(a.rows))], Until: Dusk}
		for _, at := range a.rows {
			a.wanted[at] = dice.IntN(2) == 0
		}
		want, _ := a.read(period, len(a.rows))
		var got []time.Time
		for !period.Until.IsZero() {
			rows, reached, _ := a.sweep(period).Find(len(a.rows))
			got, period.Until = append(got, rows...), reached
		}
		if !slices.Equal(got, want) {
			t.Errorf("found %d rows of %d, at %v each", len(got), len(want), a.perRow)
		}
	}
}

func TestASweepStopsWhenItsPageIsFullOrItsTimeIsUp(t *testing.T) {
	for name, tt := range map[string]struct {
		rows, every, reads int
		perRow             time.Duration
		stops              bool
	}{
		"a short history is read whole, however slow": {rows: FirstStretch, perRow: time.Second, reads: 1},
		"a quick one is read in growing stretches":    {rows: 200_000, perRow: 100, reads: 3},
		"a full page ends it":                         {rows: 200_000, every: 10, perRow: time.Second, reads: 1},
		"a slow one fills its time, and no more":      {rows: 200_000, perRow: 2000, reads: 2, stops: true},
	} {
		a := newArchive(tt.rows, tt.perRow, func() time.Duration { return time.Minute })
		for i := 0; tt.every > 0 && i < tt.rows; i += tt.every {
			a.wanted[a.rows[i]] = true
		}
		a.rows[0] = a.rows[0].Add(90 * Day) // a quiet spell misleads no sweep
		_, reached, _ := a.sweep(Period{Since: Dawn, Until: Dusk}).Find(50)
		took := a.clock.Sub(time.Time{})
		if a.reads != tt.reads || reached.IsZero() == tt.stops || tt.stops && (took-sweepTime).Abs() > time.Millisecond {
			t.Errorf("%s: %d reads in %v reached %v", name, a.reads, took, reached)
		}
	}
}
