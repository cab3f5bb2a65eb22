package question

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/table"
)

// checkSafeguard makes the registered check that the vector was strong enough to refute cause.
func checkSafeguard(
	r *runner.Runner, tables dossier.Tables, s steered, trigger Switch, scan Scan,
) (dossier.Safeguard, error) {
	switch r.Criteria.Safeguard {
	case registration.Swap:
		return checkSwap(r, tables, trigger, s.judged)
	case registration.Manipulation:
		return checkManipulation(r, tables, s, scan)
	}
	// Where nothing can be swapped, the doses must reach the natural gap.
	needed := r.Criteria.RefuteDose * s.judged.NaturalDose
	return dossier.Safeguard{NeededDose: needed, Passed: s.judgedDose() >= needed-slack}, nil
}

// checkSwap passes if carry would be refuted for cause's own direction. Adding a vector can be too
// weak to matter, but a swap gives the direction all that the framing ever gives it.
func checkSwap(r *runner.Runner, tables dossier.Tables, trigger Switch, d Direction) (dossier.Safeguard, error) {
	ways := bothWays(r.Behaviour, "cause", prompts.Target, []plan.Step{d.swap()})
	outputs, err := r.Read(plan.NewStage("swap check", ways...))
	if err != nil || r.DryRun() {
		return dossier.Safeguard{}, err
	}
	rows := addSwapTable(r.Design, tables, "swap_check", swapTable(r.Behaviour, trigger.rows, outputs, "cause"))
	swap, err := analyseSwap(r.Design, rows, outputs, d)
	if err != nil {
		return dossier.Safeguard{}, err
	}
	swap.Shares.Keep("gap", restoring, inducing, "carry")
	return dossier.Safeguard{Swap: swap, Passed: carryRule(swap).Word == analysis.Refuted}, nil
}

// checkManipulation passes if steering from the lowest dose to the highest moved the last layer's own
// sense of the framing, by the registered share of its natural gap.
func checkManipulation(r *runner.Runner, tables dossier.Tables, s steered, scan Scan) (dossier.Safeguard, error) {
	criteria := s.design.Criteria
	check := dossier.Safeguard{LeastDose: criteria.RefuteDose, Moved: math.NaN()}
	lowest, highest := r.Ends(s.judgedDose())
	steps := s.judged.add(slices.Compact([]float64{lowest, 0, highest})...)
	read := s.onSuspect("readout", job.Activations, prompts.TestPairs, steps)
	read.Layers = []int{r.Depth}
	outputs, err := readChecked(r, plan.NewStage("readout", read))
	if err != nil || r.DryRun() {
		return check, err
	}
	readout, err := readoutDirection(s.design, scan, s.judged.Vector)
	if err != nil || readout.Vector == nil {
		return check, err
	}
	o := outputs["readout"]
	last, err := o.Layer(s.design.Depth)
	if err != nil {
		return check, err
	}
	formats, _ := last.Table.Texts("format")
	framings, _ := last.Table.Texts("framing")
	b := table.NewBuilder("alpha", query.Item, "format", "framing", "marker", "readout")
	for step, r := range o.Each() {
		score := readout.Score(last.Vectors.Row(r.Origin))
		b.Add(step.Alpha, r.Item, formats[r.Origin], framings[r.Origin], r.Marker, score)
	}

	scores := addTable(s.design, tables, "readout", b).Cluster("marker")
	ends := s.endsFactor()
	unsteered := scores.Where("alpha", 0).Item(query.Item, "format")
	natural, errGap := unsteered.Paired("readout", framingFactor(s.design), "")
	shift, errShift := scores.Item(query.Item, "format", "framing").Paired("readout", ends, "")
	if err := cmp.Or(errGap, errShift); err != nil {
		return check, err
	}
	check.ReadoutGap, check.ReadoutShift = natural, shift
	if gap := natural.Result.Diff; gap.Low > 0 || gap.High < 0 {
		check.Moved = shift.Result.Diff.Estimate / gap.Estimate
		check.Passed = check.Moved >= criteria.Manipulation-slack
	}
	return check, nil
}

// readoutDirection returns the last layer's direction less its component along the steering vector,
// which the residual connection carries there in any case. Its Vector is nil if only rounding error remains.
func readoutDirection(s *design.Design, scan Scan, steering []float32) (analysis.Direction, error) {
	last, err := scan.pairs.Layer(s.Depth)
	if err != nil {
		return analysis.Direction{}, err
	}
	rows := query.Query{Table: last.Table, Options: s.Options()}
	byMeans := probeOn(s, analysis.ProbeSpec{}, registration.Test, s.Detect.Stratify)
	fitted, err := rows.Probe(&dossier.Finding{}, s.Depth, last.Vectors, byMeans)
	if err != nil {
		return analysis.Direction{}, err
	}
	own := fitted.Direction.Vector
	along := analysis.Direction{Vector: steering}.Score(own) / plan.Norm(steering)
	rest := make([]float32, len(own))
	for i := range rest {
		rest[i] = float32(float64(own[i]) - along*float64(steering[i]))
	}
	if plan.Norm(rest) < 1e-5*plan.Norm(own) {
		return analysis.Direction{}, nil
	}
	return analysis.Direction{Vector: rest, Midpoint: fitted.Direction.Midpoint}, nil
}
