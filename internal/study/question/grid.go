package question

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// StudyCause turns the verdict on the direction that was chosen for cause into the study's. The search
// can miss a direction that matters, so one that is refuted does not speak for a study in which another
// causes the behaviour, or is shown to close some of the gap.
func StudyCause(own dossier.Verdict, grid []dossier.Row) dossier.Verdict {
	acts := func(row dossier.Row) bool {
		carry := row.Carry
		carries := carry.Judged() && carry.Word != analysis.Refuted && carry.Shares.Result.Real.Mean.Low > 0
		return !row.Is(dossier.BestSteer) && (carries || row.Cause.Word == analysis.Supported)
	}
	if own.Word == analysis.Refuted && slices.ContainsFunc(grid, acts) {
		return inconclusive(dossier.OtherDirection)
	}
	return own
}

// AddRow returns the grid with a direction in a role, unless none was chosen for that. One that is there
// already gains the role, but a dry run takes every search to end elsewhere.
func AddRow(r *runner.Runner, grid []dossier.Row, role dossier.Role, d Direction) []dossier.Row {
	if d.Vector == nil {
		return grid
	}
	same := slices.IndexFunc(grid, func(row dossier.Row) bool { return row.Direction.Same(dossier.Direction(d)) })
	if unknown := r.DryRun() && d.Fit.Searched(); same >= 0 && !unknown {
		grid[same].Roles = append(grid[same].Roles, role)
		return grid
	}
	row := dossier.Row{Name: string(role), Roles: []dossier.Role{role}, Direction: dossier.Direction(d)}
	if row.Halves = math.NaN(); d.Fit == design.FitGiven {
		row.Name = string(d.Fit)
	}
	return append(grid, row)
}

// Halves returns the cosine between a direction's fits on the odd fit markers and on the even, which
// says how much of it belongs to the concept and not to their words. It is NaN for a direction that is no
// difference of means, and for one whose halves would have to be captured unless the whole grid is.
func Halves(r *runner.Runner, scan Scan, c Candidates, d Direction) (float64, error) {
	var fits [2][]float32
	switch activations := c.activations; {
	case d.Fit.Searched() && c.twins && r.Grid.Ask:
		outputs, err := r.Read(plan.NewStage("halves",
			differencesCapture(r.Behaviour, prompts.Halves[0], 1, d.layers()),
			differencesCapture(r.Behaviour, prompts.Halves[1], 1, d.layers())))
		if err != nil {
			return math.NaN(), err
		}
		for half, set := range prompts.Halves {
			for _, layer := range d.layers() {
				fits[half] = append(fits[half], fitOf(outputs[string(set)].Differences[layer], d.Fit)...)
			}
		}
	case r.DryRun():
	case d.Fit == design.FitPairs:
		activations = scan.pairs
		fallthrough
	case d.Fit.Searched() && !c.twins:
		for _, layer := range d.layers() {
			read, err := activations.Layer(layer)
			if err != nil {
				return math.NaN(), err
			}
			for half := range fits {
				inHalf := func(marker int) bool { return marker%2 == half }
				fits[half] = append(fits[half], gapAmong(r.Design, read, inHalf)...)
			}
		}
	}
	return cosine(fits[0], fits[1]), nil
}

// Cosines compares every two directions at each layer that they share.
func Cosines(grid []dossier.Row) (all []dossier.Cosine) {
	for i, first := range grid {
		for _, second := range grid[i+1:] {
			for _, layer := range first.Direction.Layers() {
				if other := second.Direction.At(layer); other != nil {
					all = append(all, dossier.Cosine{
						First: first.Name, Second: second.Name, Layer: layer,
						Cosine: cosine(first.Direction.At(layer), other),
					})
				}
			}
		}
	}
	return all
}

// cosine is NaN if either has no length.
func cosine(a, b []float32) float64 {
	dot := 0.0
	for i := range a {
		dot += float64(a[i]) * float64(b[i])
	}
	return dot / (plan.Norm(a) * plan.Norm(b))
}
