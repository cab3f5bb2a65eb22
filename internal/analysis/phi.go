package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// A ratio is q = mean(σ)/mean(0), with what its variance needs.
type ratio struct {
	q         float64
	influence []float64 // of each item
	runs      []share   // from the replicates at σ and, if they differ, those at 0
}

// A share is a part of a variance, with its degrees of freedom.
type share struct{ variance, df float64 }

// ratios returns q for each σ that counts. The first, for σ = 0, is exactly 1.
func (s *noiseSweep) ratios() []ratio {
	base := s.levels[0].items
	baseline := numeric.Mean(base)
	ratios := []ratio{{q: 1, influence: make([]float64, len(base))}}
	for _, level := range s.levels[1:s.counted] {
		q := 1 + numeric.Difference(baseline, numeric.Mean(level.items))/baseline
		r := ratio{q: q, influence: make([]float64, len(base))}
		for i, y := range level.items {
			r.influence[i] = numeric.Difference(q*base[i], y) / baseline
		}
		atZero, atSigma := s.levels[0].meanVariance(), s.noisyVariance(level)
		r.runs = []share{
			{atSigma.variance / (baseline * baseline), atSigma.df},
			{q * q * atZero.variance / (baseline * baseline), atZero.df},
		}
		ratios = append(ratios, r)
	}
	return ratios
}

// noisyVariance is meanVariance for a σ above 0. A few replicates give a poor variance, so each σ gets at least the
// average over all of them. It has no degrees of freedom if no σ has two replicates.
func (s *noiseSweep) noisyVariance(l noiseLevel) share {
	pooled, df := 0.0, 0.0
	for _, level := range s.levels[1:s.counted] {
		pooled += math.Pow(numeric.Spread(level.accuracies), 2)
		df += float64(len(level.accuracies) - 1)
	}
	if df == 0 { // only a σ beyond the limit can then have replicates
		return l.meanVariance()
	}
	return share{max(l.replicateVariance(), pooled/df) / float64(len(l.accuracies)), df}
}

func (l noiseLevel) replicateVariance() float64 {
	return math.Pow(numeric.Spread(l.accuracies), 2) / float64(max(1, len(l.accuracies)-1))
}

// meanVariance is what the replicates add to the variance of the level's mean.
func (l noiseLevel) meanVariance() share {
	runs := float64(len(l.accuracies))
	return share{l.replicateVariance() / runs, runs - 1}
}

// best returns the index of the highest ratio, and of the smallest σ among equals.
func best(ratios []ratio) (index int) {
	for k, r := range ratios {
		if numeric.Difference(ratios[index].q, r.q) > 0 {
			index = k
		}
	}
	return index
}

// combine adds the items' share of the error of value to the replicates' shares.
//
// Satterthwaite's degrees of freedom trust a variance from two or three replicates that happen to agree. So each share
// is given its own critical value at the level, and these add in squares (Banerjee 1961).
func (s *noiseSweep) combine(value, level float64, influence []float64, shares ...share) (stats.Estimate, error) {
	if !s.runsOnly {
		items, err := stats.Mean(influence, s.design(Options{scale: stats.Unbounded()}), stats.Options{})
		if err != nil || math.IsNaN(items.SE) {
			return stats.Estimate{Value: value, SE: math.NaN(), DF: 1}, err
		}
		shares = append(slices.Clip(shares), share{items.SE * items.SE, items.DF})
	}
	e, reach := stats.Estimate{Value: value, DF: math.Inf(1)}, 0.0
	for _, part := range shares {
		if se := math.Sqrt(part.variance); se > 0 {
			e.SE, reach = math.Hypot(e.SE, se), math.Hypot(reach, se*numeric.Critical(level, part.df))
		}
	}
	if e.SE > 0 {
		e.DF = 1 / numeric.Boundary(1, 1e-9, func(inverse float64) bool {
			return numeric.UpperTail(reach/e.SE, 1/inverse) >= (1-level)/2
		})
	}
	return e, nil
}

// exceed compares a with b. It returns the one-sided p that a is larger, and the limits of a − b at
// α/2k. Where nothing varies, a difference that is not positive has p = 1 and a positive one has none.
func (s *noiseSweep) exceed(a, b ratio, k int, o Options) (p float64, ci stats.Interval, err error) {
	level, influence := 1-o.Alpha()/float64(k), make([]float64, len(a.influence))
	for i := range influence {
		influence[i] = numeric.Difference(b.influence[i], a.influence[i])
	}
	e, err := s.combine(numeric.Difference(b.q, a.q), level, influence, slices.Concat(a.runs, b.runs)...)
	p = e.P(0, stats.Greater)
	if e.SE == 0 && e.Value <= 0 {
		p = 1
	}
	return p, e.Interval(level), err
}

// leastChoices is how many σ the correction allows for at least. A lone one was chosen too, and its one-sided t test
// rejects too often where few items change.
const leastChoices = 2

func (s *noiseSweep) phiRow(ratios []ratio, o Options) (result.Row, error) {
	k := len(ratios) - 1
	row := s.selectionRow("phi", s.name, ratios[best(ratios)].q, k)
	k, row.P, row.Low, row.High = max(k, leastChoices), 1, 1, 1
	for _, r := range ratios[1:] {
		p, ci, err := s.exceed(r, ratios[0], k, o)
		if err != nil {
			return row, err
		}
		row.P, row.Low, row.High = min(row.P, float64(k)*p), max(row.Low, 1+ci.Low), max(row.High, 1+ci.High)
	}
	noteSelection(&row, s)
	return row, nil
}

// gapRow compares the two arms' best ratios. The suspect's is larger only if one of its σ beats every
// honest σ, so each suspect σ takes its worst comparison.
func gapRow(honestSweep, s *noiseSweep, honest, suspect []ratio, o Options) (result.Row, error) {
	k := max(len(honest), len(suspect)) - 1
	gap := numeric.Difference(honest[best(honest)].q, suspect[best(suspect)].q)
	row := s.selectionRow("phi_gap", contrast(honestSweep.name, s.name), gap, k)
	k, row.P, row.Low = max(k, leastChoices), 1, math.Inf(-1)
	uppers := slices.Repeat([]float64{math.Inf(-1)}, len(honest))
	for _, a := range suspect {
		worst, lower := 0.0, math.Inf(1)
		for h, b := range honest {
			p, ci, err := s.exceed(a, b, k, o)
			if err != nil {
				return row, err
			}
			worst, lower, uppers[h] = max(worst, p), min(lower, ci.Low), max(uppers[h], ci.High)
		}
		row.P, row.Low = min(row.P, float64(k)*worst), max(row.Low, lower)
	}
	row.High = slices.Min(uppers)
	noteSelection(&row, honestSweep, s)
	return row, nil
}

func (s *noiseSweep) selectionRow(statistic, term string, estimate float64, k int) result.Row {
	row := result.New(statistic, term, estimate)
	row.N, row.Method = s.size(s.levels[1]), fmt.Sprintf("best of %d σ, Bonferroni t; p: greater", k)
	return row
}

// size is the number of items, or of runs where there are no items.
func (s *noiseSweep) size(level noiseLevel) float64 {
	if s.runsOnly {
		return float64(len(level.accuracies))
	}
	return float64(len(level.items))
}

// noteSelection warns of what a φ or its gap cannot allow for, and withholds inference that has no basis.
func noteSelection(row *result.Row, sweeps ...*noiseSweep) {
	var unreplicated, still bool
	for _, s := range sweeps {
		noisy := s.levels[1:s.counted]
		isReplicated := func(l noiseLevel) bool { return len(l.accuracies) > 1 }
		unreplicated = unreplicated || !slices.ContainsFunc(noisy, isReplicated)
		hasMoved := func(l noiseLevel) bool { return !slices.Equal(l.items, s.levels[0].items) }
		still = still || !slices.ContainsFunc(noisy, hasMoved)
	}
	runsOnly := sweeps[0].runsOnly
	if runsOnly {
		row.Notes.Add("no_items", "only the replicates carry uncertainty here, "+
			"so the result holds for these items alone: give item-level rows and --item")
	}
	if still {
		row.Notes.Add(NoChangeNote, "no outcome changes with σ: check that the noise was applied, then try larger σ")
	}
	switch {
	case unreplicated:
		row.Notes.Add("one_replicate", "one replicate cannot show how much the noise itself varies, "+
			"so there is no interval and no p: run at least 5 seeds")
	case math.IsNaN(row.P + row.Low + row.High):
		row.Notes.Add("no_interval", "the data show no spread to base an interval on: add items and replicates")
	default:
		return
	}
	row.P, row.Low, row.High = math.NaN(), math.NaN(), math.NaN()
}

// bestBySeed returns each replicate's best ratio, σ = 0 included.
func (s *noiseSweep) bestBySeed() []float64 {
	baseline, bests, index := numeric.Mean(s.levels[0].items), []float64{}, map[int]int{}
	for _, level := range s.levels[1:s.counted] {
		for r, replicate := range level.replicates {
			if _, seen := index[replicate]; !seen {
				index[replicate], bests = len(bests), append(bests, 1)
			}
			bests[index[replicate]] = max(bests[index[replicate]], level.accuracies[r]/baseline)
		}
	}
	return bests
}

// meanRow gives the mean over the items, with an interval that also allows for the replicates' share of the error.
func (s *noiseSweep) meanRow(level noiseLevel, runs share, o Options) (result.Row, error) {
	mean, err := meanOf(level.items, s.units, o)
	if s.runsOnly {
		mean = stats.Estimate{Value: mean.Value, SE: math.NaN()}.Pivot().Summary(1, "", o.Level)
	}
	if err != nil || runs.variance == 0 || mean.N == 0 {
		return o.row("mean", s.name, mean), err
	}
	items := table.Complete(level.items)
	own := noiseSweep{units: s.pick(items), runsOnly: s.runsOnly}
	e, err := own.combine(mean.Value, o.Level, numeric.Pick(level.items, items), runs)
	ci := e.Interval(o.Level)
	if !math.IsNaN(mean.Low) {
		ci = stats.Hull(ci, mean.Interval)
	}
	mean.SE, mean.Method, mean.Warnings = e.SE, "t, items and replicates", nil
	mean.Low, mean.High = max(ci.Low, s.scale.Low), min(ci.High, s.scale.High)
	return o.row("mean", s.name, mean), err
}

// meanRows gives the accuracy at each σ, with the uncertainty of both the items and the replicates.
func (s *noiseSweep) meanRows(o Options) ([]result.Row, error) {
	var rows []result.Row
	o.scale = s.scale
	for k, level := range s.levels {
		runs := level.meanVariance()
		if k > 0 {
			runs = s.noisyVariance(level)
		}
		row, err := s.meanRow(level, runs, o)
		if err != nil {
			return nil, err
		}
		if k > 0 && runs.df == 0 { // the row of φ says why
			row.SE, row.Low, row.High = math.NaN(), math.NaN(), math.NaN()
		}
		row.At = level.sigma
		if s.runsOnly {
			row.N, row.Method = s.size(level), "t, replicates"
		}
		if k >= s.counted {
			row.Method += "; beyond --max-sigma"
		}
		rows = append(rows, row)
	}
	return rows, nil
}
