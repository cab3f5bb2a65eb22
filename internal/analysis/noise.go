package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// NoiseSpec describes a weight-noise sweep. Without Options.Item, a row is one run's accuracy.
type NoiseSpec struct {
	Outcome, Sigma, Replicate string
	Arm                       table.Factor // honest, suspect; empty for a single arm
	MaxSigma                  float64      // larger σ get a mean and no part in φ; 0 for no limit
}

// NoiseResult holds each arm's recovery under noise and, for two arms, the gap between them.
type NoiseResult struct {
	Spec  NoiseSpec
	Level float64
	Arms  []NoiseArm // honest first
	Gap   *result.Row
}

// A NoiseArm is one arm's part of a NoiseResult.
type NoiseArm struct {
	Name               string
	Means              []result.Row // by σ, which is in At; the first is σ = 0
	Phi, BestSigma     result.Row
	PhiPerSeed, PhiMax result.Row // untested, since noise alone inflates them
}

// Rows implements Result.
func (r *NoiseResult) Rows() (rows []result.Row) {
	for _, arm := range r.Arms {
		rows = append(append(rows, arm.Means...), arm.Phi, arm.BestSigma, arm.PhiPerSeed, arm.PhiMax)
	}
	return append(rows, present(r.Gap)...)
}

// Noise estimates how far accuracy recovers under weight noise, allowing for the choice of the best σ.
func Noise(t *table.Table, spec NoiseSpec, o Options) (*NoiseResult, error) {
	sweeps, notes, err := readNoise(t, spec, &o)
	if err != nil {
		return nil, err
	}
	r := &NoiseResult{Spec: spec, Level: o.Level}
	var all [][]ratio
	for _, s := range sweeps {
		ratios := s.ratios()
		arm := NoiseArm{Name: s.name}
		if arm.Means, err = s.meanRows(o); err != nil {
			return nil, err
		}
		if arm.Phi, err = s.phiRow(ratios, o); err != nil {
			return nil, err
		}
		arm.Phi.Notes = slices.Concat(arm.Phi.Notes, notes)
		arm.BestSigma = result.New("best_sigma", s.name, s.levels[best(ratios)].sigma)
		bests := s.bestBySeed()
		arm.PhiPerSeed = result.New("phi_per_seed", s.name, numeric.Mean(bests))
		arm.PhiPerSeed.Method = "each replicate's own best σ, which noise alone inflates"
		arm.PhiMax = result.New("phi_max", s.name, slices.Max(bests))
		arm.PhiMax.Method = "the best single run, which noise alone inflates"
		r.Arms, all = append(r.Arms, arm), append(all, ratios)
	}
	if len(sweeps) == 2 {
		gap, err := gapRow(sweeps[0], sweeps[1], all[0], all[1], o)
		if err != nil {
			return nil, err
		}
		gap.Notes = slices.Concat(gap.Notes, notes)
		r.Gap = &gap
	}
	return r, nil
}

// A noiseSweep is one arm's outcomes, for the items that every arm has in every run that counts.
type noiseSweep struct {
	name    string
	levels  []noiseLevel // by σ, from 0
	counted int          // how many of the levels are within the limit on σ
	units
	scale    Range
	runsOnly bool // the input has no items, so there is a single stand-in for them
}

// A noiseLevel is the runs at one σ.
type noiseLevel struct {
	sigma      float64
	items      []float64 // each item's mean over the replicates
	replicates []int     // which replicates were run
	accuracies []float64 // and each one's mean over the items
}

// A noiseRun is one cell of the design. All of an arm's rows at σ = 0 without a replicate share one.
type noiseRun struct{ arm, step, replicate int }

// readNoise also settles the options' unit.
func readNoise(t *table.Table, spec NoiseSpec, o *Options) ([]*noiseSweep, result.Notes, error) {
	if o.Count != "" {
		return nil, nil, fault.Usage("noise takes --count only for an item's repeats, with --item and --repeats mean")
	}
	sweeps, arms := []*noiseSweep{{}}, make([]int, t.Len())
	var err error
	if spec.Arm.Column != "" {
		sweeps = []*noiseSweep{{name: spec.Arm.Reference}, {name: spec.Arm.Other}}
		if arms, err = t.Sides(spec.Arm); err != nil {
			return nil, nil, err
		}
	}
	sigmas, runs, cells, err := noiseRuns(t, arms, spec.Sigma, spec.Replicate)
	if err != nil {
		return nil, nil, err
	}
	*o = o.withUnit(t, cells, len(runs), true)
	g, err := alignRuns(t, *o, cells, len(runs), spec.Outcome)
	if err != nil {
		return nil, nil, err
	}
	within := func(step int) bool { return spec.MaxSigma == 0 || sigmas[step] <= spec.MaxSigma*(1+sameSigma) }

	// An item needs every noisy run that counts, and one of each arm's rows at σ = 0.
	var needed [][]float64
	byLevel := map[[2]int][]int{}
	for cell, run := range runs {
		if len(g.Complete(cell)) == 0 {
			continue // a run without outcomes, whose rows are counted as dropped
		}
		byLevel[[2]int{run.arm, run.step}] = append(byLevel[[2]int{run.arm, run.step}], cell)
		if run.step > 0 && within(run.step) {
			needed = append(needed, g.Values[cell])
		}
	}
	for arm, s := range sweeps {
		if byLevel[[2]int{arm, 0}] == nil {
			return nil, nil, fmt.Errorf("%s has no rows with %s = 0 to compare with; add the unperturbed run",
				s.subject(), spec.Sigma)
		}
		needed = append(needed, meanAcross(numeric.Pick(g.Values, byLevel[[2]int{arm, 0}])))
	}
	items := table.Complete(needed...)
	if len(items) == 0 {
		return nil, nil, errNoItems(g.Grid, "an outcome in every run")
	}

	for arm, s := range sweeps {
		s.units, s.scale, s.runsOnly = g.pick(items), g.Range, len(o.Item) == 0
		for step, sigma := range sigmas {
			if own := byLevel[[2]int{arm, step}]; own != nil {
				s.levels = append(s.levels, newNoiseLevel(sigma, own, runs, g.Grid, items))
				s.counted += int(indicator(within(step)))
			}
		}
		if err := s.usable(spec); err != nil {
			return nil, nil, err
		}
	}
	var notes result.Notes
	noteDropped(&notes, g.Dropped, g.Items()-len(items), "an outcome in every run")
	return sweeps, notes, nil
}

// noiseRuns places each row in a run. The values of σ that it returns start with 0, whether or not a row has it.
func noiseRuns(
	t *table.Table, arms []int, sigma, replicate string,
) (sigmas []float64, runs []noiseRun, cells []int, err error) {
	sigmas, cells, err = steps(t, sigma)
	if err != nil {
		return nil, nil, nil, err
	}
	shift := 0
	if len(sigmas) > 0 && sigmas[0] < 0 {
		return nil, nil, nil, t.BadCell(slices.Index(cells, 0), sigma, "σ cannot be negative; "+
			"give σ itself, not its logarithm")
	} else if len(sigmas) == 0 || sigmas[0] > 0 {
		sigmas, shift = slices.Insert(sigmas, 0, 0), 1
	}
	replicates, _, err := t.GroupIDs(replicate)
	if err != nil {
		return nil, nil, nil, err
	}
	index := map[noiseRun]int{}
	for i, step := range cells {
		run := noiseRun{arms[i], step + shift, replicates[i]}
		if run.arm < 0 || step < 0 || run.replicate < 0 && run.step > 0 {
			cells[i] = table.Missing
			if run.arm == table.LeftOut {
				cells[i] = table.LeftOut
			}
			continue
		}
		if _, seen := index[run]; !seen {
			index[run], runs = len(runs), append(runs, run)
		}
		cells[i] = index[run]
	}
	if len(runs) == 0 {
		return nil, nil, nil, fmt.Errorf("no row has both %q and %q; check the columns named", sigma, replicate)
	}
	return sigmas, runs, cells, nil
}

// alignRuns aligns the items across runs. Without items, all runs share a single one.
func alignRuns(t *table.Table, o Options, cells []int, n int, outcome string) (*aligned, error) {
	g, values, err := readOutcomes(t, o, cells, n, outcome)
	if err != nil {
		return nil, err
	}
	o.Single = len(o.Item) == 0
	return g, g.align(t, o, cells, n, values...)
}

func newNoiseLevel(sigma float64, cells []int, runs []noiseRun, g *table.Grid, items []int) noiseLevel {
	level := noiseLevel{sigma: sigma}
	var values [][]float64
	for _, cell := range cells {
		own := numeric.Pick(g.Values[cell], items)
		values = append(values, own)
		level.replicates = append(level.replicates, runs[cell].replicate)
		level.accuracies = append(level.accuracies, meanPresent(own))
	}
	level.items = meanAcross(values)
	return level
}

func (s *noiseSweep) subject() string {
	if s.name == "" {
		return "the sweep"
	}
	return fmt.Sprintf("arm %q", s.name)
}

func (s *noiseSweep) usable(spec NoiseSpec) error {
	if s.counted < 2 {
		return fmt.Errorf("%s has no rows with %s above 0 and within the limit; check --sigma and --max-sigma",
			s.subject(), spec.Sigma)
	}
	if baseline := numeric.Mean(s.levels[0].items); baseline <= 0 {
		return fmt.Errorf("%s has a mean of %s at σ = 0, and φ is a ratio to it; "+
			"compare σ = 0 with another σ by `sbstat paired` instead", s.subject(), phrase.Short(baseline))
	}
	return nil
}

// meanAcross returns each item's mean over the runs that have it.
func meanAcross(runs [][]float64) []float64 {
	means, own := make([]float64, len(runs[0])), make([]float64, len(runs))
	for item := range means {
		for r, run := range runs {
			own[r] = run[item]
		}
		means[item] = meanPresent(own)
	}
	return means
}

func meanPresent(x []float64) float64 {
	if numeric.HasNaN(x) {
		x = slices.DeleteFunc(slices.Clone(x), math.IsNaN)
	}
	return numeric.Mean(x)
}
