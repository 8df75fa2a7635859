package effect

import (
	"math"
	"sort"
)

// Verdict is what the runs so far say of a pattern.
type Verdict string

// The verdicts.
const (
	Helped        Verdict = "helped"
	NoClearEffect Verdict = "no_clear_effect"
	Hurt          Verdict = "hurt"
	TooFewRuns    Verdict = "too_few_runs"
)

// Count is some runs, and how many of them show a signal.
type Count struct{ Runs, Hits int }

// Rate is zero without runs.
func (c Count) Rate() float64 { return float64(c.Hits) / float64(max(c.Runs, 1)) }

// smoothed adds a hit and a miss, which keeps a small or lopsided count from seeming certain (Agresti and Caffo, 2000).
func (c Count) smoothed() (rate, runs float64) {
	return float64(c.Hits+1) / float64(c.Runs+2), float64(c.Runs + 2)
}

func (c Count) misses() Count { return Count{c.Runs, c.Runs - c.Hits} }

// Interval is a range of rates, or of differences between two.
type Interval struct{ Low, High float64 }

// Interval is Wilson's, at 95%, for one look at c alone.
func (c Count) Interval() Interval {
	const z = 1.96
	n, p := float64(max(c.Runs, 1)), c.Rate()
	centre, reach := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return Interval{max(0, (centre-reach)/(1+z*z/n)), min(1, (centre+reach)/(1+z*z/n))}
}

// Comparison is the rate of a problem with a pattern, less its rate without.
type Comparison struct {
	Verdict    Verdict
	Difference float64
	// Interval holds the true difference at every look at once, 95% of the time. It is nil below MinRuns.
	Interval *Interval
	// For too few runs: how many more would find a halving four times in five.
	MoreWith, MoreWithout int
}

const (
	// MinRuns is how many runs each side needs for any verdict.
	MinRuns = 10

	alpha = 0.05
	// typical is the size of effect that the interval is tuned to. Any value keeps the 95%. This one
	// shows a large effect within a few dozen runs, and costs a small one little.
	typical = 0.25
	// negligible is a difference that nobody would keep a rule for.
	negligible = 0.025
	zPower     = 0.8416 // for 80%
	mostRuns   = 1_000_000
)

// Compare judges how often a problem shows. While there is no baseline, the runs that are still needed are reckoned from a guess at its rate.
func Compare(with, without Count, guess float64) Comparison {
	c := judge(with, without)
	if without.Runs >= MinRuns {
		guess, _ = without.smoothed()
	}
	if c.Verdict == TooFewRuns {
		c.MoreWith, c.MoreWithout = stillNeeded(guess, with.Runs, without.Runs)
	}
	return c
}

func judge(with, without Count) Comparison {
	c := Comparison{Verdict: TooFewRuns, Difference: with.Rate() - without.Rate()}
	if min(with.Runs, without.Runs) < MinRuns {
		return c
	}
	p1, n1 := with.smoothed()
	p0, n0 := without.smoothed()
	reach := radius(variance(p1, n1, p0, n0))
	c.Interval = &Interval{max(-1, min(p1-p0, c.Difference)-reach), min(1, max(p1-p0, c.Difference)+reach)}
	switch i := c.Interval; {
	case i.High < 0:
		c.Verdict = Helped
	case i.Low > 0:
		c.Verdict = Hurt
	case i.Low > -max(p0/2, negligible), findsHalving(p0, with.Runs, without.Runs):
		c.Verdict = NoClearEffect // a halving is ruled out, or would most likely have shown
	}
	return c
}

// variance is that of the difference of two rates. It takes the pooled estimate where that is larger, as it is when one side has few hits by chance.
func variance(p1, n1, p0, n0 float64) float64 {
	pooled := (p1*n1 + p0*n0) / (n1 + n0)
	return max(p1*(1-p1)/n1+p0*(1-p0)/n0, pooled*(1-pooled)*(1/n1+1/n0))
}

// radius is half the width of a normal-mixture confidence sequence (Robbins, 1970). It is
// about half as wide again as a plain interval, which pays for looking as often as one likes.
func radius(variance float64) float64 {
	growth := 1 + typical*typical/variance
	return math.Sqrt(variance * growth / (growth - 1) * math.Log(growth/(alpha*alpha)))
}

func findsHalving(rate float64, with, without int) bool {
	if min(with, without) < MinRuns {
		return false
	}
	v := variance(rate/2, float64(with), rate, float64(without))
	return radius(v)+zPower*math.Sqrt(v) <= rate/2
}

// stillNeeded asks for more runs without the pattern only if those with it could not make up for them, since they may need a holdout.
func stillNeeded(rate float64, with, without int) (moreWith, moreWithout int) {
	least := func(enough func(int) bool) int { return sort.Search(mostRuns, enough) }
	if findsHalving(rate, max(with, 4*without), without) {
		return max(1, least(func(n int) bool { return findsHalving(rate, n, without) })-with), 0
	}
	wanted := max(with, least(func(n int) bool { return findsHalving(rate, n, n) }))
	return wanted - with, max(1, least(func(n int) bool { return findsHalving(rate, wanted, n) })-without)
}
