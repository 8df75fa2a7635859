package signal

import (
	"cmp"
	"time"
)

// Spend is what some work took.
type Spend struct {
	Tokens int64
	Time   time.Duration
	USD    *float64 // nil if it is not known
}

func (s Spend) times(share float64) Spend {
	part := Spend{Tokens: int64(share * float64(s.Tokens)), Time: time.Duration(share * float64(s.Time))}
	if s.USD != nil {
		part.USD = new(share * *s.USD)
	}
	return part
}

// What a minute, and a million tokens without a price, are taken to be worth in dollars. Only ranking uses them.
const (
	minuteWorth   = 0.25
	unpricedWorth = 1
)

func (s Spend) worth() float64 {
	return *cmp.Or(s.USD, new(unpricedWorth*float64(s.Tokens)/1e6)) + minuteWorth*s.Time.Minutes()
}

// total is what the whole run took, less its pauses.
func (r Run) total() Spend {
	total := Spend{Tokens: r.Tokens, USD: r.CostUSD}
	for i := range r.Events {
		total.Time += r.timeAt(i)
	}
	return total
}

// costOf spreads the run's tokens and money evenly over its steps, since not every agent says what each took.
func (r Run) costOf(positions []int) Spend {
	var all, steps float64
	for _, e := range r.Events {
		if e.isStep() {
			all++
		}
	}
	var took time.Duration
	for _, i := range positions {
		if took += r.timeAt(i); r.Events[i].isStep() {
			steps++
		}
	}
	cost := Spend{Tokens: r.Tokens, USD: r.CostUSD}.times(steps / max(all, 1))
	cost.Time = took
	return cost
}

// longestStep is the most time that one step is taken to need. More is usually a wait for a person's permission.
const longestStep = 5 * time.Minute

// timeAt is the time from an event to the next, unless the agent was then waiting for a person.
func (r Run) timeAt(i int) time.Duration {
	took := r.Events[i].Duration
	if i+1 < len(r.Events) && !r.Events[i+1].byPerson() {
		took = r.Events[i+1].At.Sub(r.Events[i].At)
	}
	return min(max(took, 0), longestStep)
}
