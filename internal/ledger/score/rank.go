package score

import (
	"cmp"
	"math"
	"slices"

	"github.com/runloft/runloft/internal/catalog/registry"
	"github.com/runloft/runloft/queries"
)

// Row is a contestant's standing over its scored runs.
type Row struct {
	Key             string // a skill's id, an agent or a model; empty for runs that named no model
	Runs, Successes int
	Mean            float64
	Interval        *Interval // nil for a single run
	Rank            int       // 0, and no Tier, for a sample too small to judge
	Tier            string
	Metrics         map[registry.Metric]float64 // means, of the metrics that applied to any run
	CostPerSuccess  *float64                    // among runs with a known cost
	PricedRuns      int
	Mix             []Share // the skills behind the runs, commonest first
}

// Interval is the 95% confidence interval of a mean score.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Share is how many of a contestant's runs were of one skill.
type Share struct {
	Skill string
	Runs  int
}

// Rank folds sums by contestant and skill into rows: the ranked ones by mean
// score, then the others by their number of runs. Equal means share a rank.
func Rank(totals []queries.ScoreTotalsRow, scoring registry.Scoring) []Row {
	byKey := map[string][]queries.ScoreTotalsRow{}
	for _, t := range totals {
		byKey[t.Key] = append(byKey[t.Key], t)
	}
	var ranked, unranked []Row
	for key, parts := range byKey {
		row := fold(key, parts)
		if row.Runs < scoring.MinBenchmarkRuns || key == "" {
			unranked = append(unranked, row)
			continue
		}
		row.Tier = scoring.TierOf(row.Mean)
		ranked = append(ranked, row)
	}

	bySize := func(a, b Row) int { return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Key, b.Key)) }
	slices.SortFunc(unranked, bySize)
	slices.SortFunc(ranked, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Mean, a.Mean), bySize(a, b)) })
	for i := range ranked {
		ranked[i].Rank = i + 1
		if i > 0 && ranked[i].Mean == ranked[i-1].Mean {
			ranked[i].Rank = ranked[i-1].Rank
		}
	}
	return append(ranked, unranked...)
}

func fold(key string, parts []queries.ScoreTotalsRow) Row {
	var sum queries.ScoreTotalsRow
	var mix []Share
	for _, p := range parts {
		mix = append(mix, Share{Skill: p.SkillID, Runs: p.Runs})
		sum.Runs += p.Runs
		sum.Successes += p.Successes
		sum.ScoreSum += p.ScoreSum
		sum.ScoreSquares += p.ScoreSquares
		sum.PricedRuns += p.PricedRuns
		sum.PricedSuccesses += p.PricedSuccesses
		sum.CostUSD += p.CostUSD
		sum.EvidenceSum += p.EvidenceSum
		sum.PatchRuns += p.PatchRuns
		sum.DiffSum += p.DiffSum
		sum.VerifyRuns += p.VerifyRuns
		sum.CISum += p.CISum
		sum.TimeSum += p.TimeSum
	}
	slices.SortFunc(mix, func(a, b Share) int { return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Skill, b.Skill)) })

	row := Row{
		Key: key, Runs: sum.Runs, Successes: sum.Successes, PricedRuns: sum.PricedRuns, Mix: mix,
		Mean:     rounded(sum.ScoreSum / float64(sum.Runs)),
		Interval: interval(sum.Runs, sum.ScoreSum, sum.ScoreSquares),
		Metrics:  map[registry.Metric]float64{registry.EvidenceCompliance: sum.EvidenceSum / float64(sum.Runs)},
	}
	if sum.PatchRuns > 0 {
		row.Metrics[registry.DiffMinimality] = sum.DiffSum / float64(sum.PatchRuns)
	}
	if sum.VerifyRuns > 0 {
		row.Metrics[registry.CIPassRate] = sum.CISum / float64(sum.VerifyRuns)
		row.Metrics[registry.TimeToGreen] = sum.TimeSum / float64(sum.VerifyRuns)
	}
	if sum.PricedSuccesses > 0 {
		row.CostPerSuccess = new(sum.CostUSD / float64(sum.PricedSuccesses))
	}
	return row
}

// interval is Student's, cut to the range that a score can take.
func interval(runs int, sum, squares float64) *Interval {
	if runs < 2 {
		return nil
	}
	mean, margin := sum/float64(runs), Margin(runs, sum, squares)
	return &Interval{Low: rounded(max(0, mean-margin)), High: rounded(min(100, mean+margin))}
}

// Margin is half of Student's 95% interval for the mean of two or more values, given their sum and that of their squares.
func Margin(count int, sum, squares float64) float64 {
	n := float64(count)
	variance := max(0, squares-sum*sum/n) / (n - 1)
	return criticalT(count-1) * math.Sqrt(variance/n)
}

// criticalT is the 97.5th percentile of Student's t. Past the table, the first
// terms of its Cornish-Fisher expansion are within 0.01.
func criticalT(degrees int) float64 {
	if small := []float64{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365}; degrees <= len(small) {
		return small[degrees-1]
	}
	d := float64(degrees)
	return 1.96 + 2.372/d + 2.823/(d*d)
}
