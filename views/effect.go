package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runloft/runloft/internal/base/listing"
	"github.com/runloft/runloft/internal/learn/effect"
)

// arm is a side of a comparison, as it is drawn.
type arm struct {
	effect.Side
	name string
	tone tone
}

func armsOf(r effect.Report) []arm {
	without := "Without it"
	if r.Randomised {
		without = "Held out"
	}
	arms := []arm{{r.With, "With it", accent}, {r.Without, without, orange}}
	if r.Detecting.Runs > 0 {
		arms = append(arms, arm{r.Detecting, "Detecting runs (left out)", grey})
	}
	return arms
}

// stillNeeded says what it would take to reach a verdict.
func stillNeeded(r effect.Report) string {
	var more []string
	if r.MoreWith > 0 {
		more = append(more, count(r.MoreWith)+" more with it")
	}
	if r.MoreWithout > 0 {
		more = append(more, count(r.MoreWithout)+" more without")
	}
	return "To find a halving four times in five takes about " + strings.Join(more, ", and ") + "."
}

// ratePlot is the rate of a signal on each side, over time.
type ratePlot struct {
	days   listing.Days
	counts [][]effect.Count // by arm and period
	levels []level
	labels []label
	dots   []rateDot
}

type rateDot struct {
	x, y, fromX, fromY string // a line leads to it from the dot before, if that is the period before
	radius             int
	tone               tone
	title              string
}

func plotRates(arms []arm) (p ratePlot) {
	const periods = 12
	var times []time.Time
	for _, a := range arms {
		for _, day := range a.Days() {
			times = append(times, day.At)
		}
	}
	first, last := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	total := int(last.Sub(first)/listing.Day) + 1
	p.days = listing.Days{First: first, Width: (total + periods - 1) / periods}
	p.days.Count = (total + p.days.Width - 1) / p.days.Width

	highest := 1
	for _, a := range arms {
		counts := make([]effect.Count, p.days.Count)
		for _, day := range a.Days() {
			i, _ := p.days.Index(day.At)
			counts[i] = effect.Count{Runs: counts[i].Runs + day.Runs, Hits: counts[i].Hits + day.Hits}
		}
		for _, c := range counts {
			highest = max(highest, int(100*c.Rate()+0.999))
		}
		p.counts = append(p.counts, counts)
	}
	step := gridStep(highest)
	top := float64((highest + step - 1) / step * step)
	x := func(i int) string { return share((float64(i) + 0.5) / float64(p.days.Count)) }
	y := func(percent float64) string { return pixels(plotHeight * (1 - percent/top)) }
	for n := 0; float64(n) <= top; n += step {
		p.levels = append(p.levels, level{y: y(float64(n)), text: fmt.Sprint(n, "%")})
	}
	for i := 0; i < p.days.Count; i += 2 {
		p.labels = append(p.labels, label{x: x(i), text: p.days.At(i).Format("2 Jan"), minor: i%4 == 2})
	}
	for n, a := range slices.Backward(arms) {
		for i, c := range p.counts[n] {
			if c.Runs == 0 {
				continue
			}
			dot := rateDot{
				x: x(i), y: y(100 * c.Rate()), radius: 3 + min(c.Runs/effect.MinRuns, 2), tone: a.tone,
				title: fmt.Sprintf("From %s, %s: %s", p.days.At(i).Format("2 Jan 2006"), strings.ToLower(a.name), successRate(c.Hits, c.Runs)),
			}
			if i > 0 && p.counts[n][i-1].Runs > 0 {
				dot.fromX, dot.fromY = x(i-1), y(100*p.counts[n][i-1].Rate())
			}
			p.dots = append(p.dots, dot)
		}
	}
	return p
}
