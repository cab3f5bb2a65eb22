package question

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// A Subspace is the mean difference at a layer, and the leading singular vectors of what is left.
type Subspace struct {
	layer, rank int
	basis       [][]float32 // as many vectors as there are, up to rank
}

func (c Candidates) subspace(layer, rank int) Subspace {
	return Subspace{layer, rank, c.differences[layer].Basis(rank)}
}

func (s Subspace) name() string { return fmt.Sprint("rank-", s.rank) }

func (s Subspace) swap() plan.Step {
	site := design.Site{Layer: s.layer, Positions: job.Shared}
	return plan.Step{Op: job.Swap, Site: site, Direction: s.name(), Basis: s.basis}
}

// patch swaps the whole of a layer.
func patch(layer int) plan.Step {
	return plan.Step{Op: job.Patch, Site: design.Site{Layer: layer, Positions: job.Shared}, Direction: analysis.Patch}
}

// A SwapChoice is the candidate whose swap closes most of the gap, and each rank at the layer where that does.
type SwapChoice struct {
	dossier.SwapSearch
	Best      Direction
	Share     float64 // of the gap that it closes on the search items; 0 if it was not tried there
	Subspaces []Subspace
}

// BestSwap tries every swap on the search items, which no verdict uses.
func BestSwap(r *runner.Runner, c Candidates) (choice SwapChoice, err error) {
	if !r.Fitter.Fits() {
		return SwapChoice{Best: c.only.judged(r.Design)}, nil
	}
	layers := slices.Sorted(slices.Values(r.Carry.Layers))
	outputs, err := r.Read(profileStage(r.Behaviour, c, layers)) // a swap that rounding erases is merely not chosen
	if err != nil {
		return choice, err
	}
	// The gap is the same for every step, so this orders them as their shares would.
	effect := func(step plan.Step) float64 {
		same := func(s plan.Step) bool { return s.Layer == step.Layer && s.Direction == step.Direction }
		restored, induced := outputs["profile-"+restoring].Where(same), outputs["profile-"+inducing].Where(same)
		return expectedChange(r.Behaviour, restored, induced)
	}
	candidates := c.at(layers)
	effects := make([]float64, len(candidates))
	for i, d := range candidates {
		effects[i] = effect(d.swap())
	}
	if choice.Best, err = choose(r, "carry", candidates, effects); err != nil {
		return choice, err
	}
	for _, rank := range ranks {
		best := c.subspace(layers[0], rank)
		for _, layer := range layers[1:] {
			if s := c.subspace(layer, rank); effect(s.swap()) > effect(best.swap()) {
				best = s
			}
		}
		choice.Subspaces = append(choice.Subspaces, best)
		if err := r.Choose(fmt.Sprint("layer of rank ", rank), fmt.Sprint(best.layer)); err != nil {
			return choice, err
		}
	}
	if r.DryRun() {
		return choice, nil
	}
	choice.SwapSearch, err = analyseProfile(r.Design, outputs, layers)
	for _, line := range choice.Lines {
		if line.Name == string(choice.Best.Fit) {
			choice.Share = line.Rows[slices.Index(layers, choice.Best.Layer)].Estimate
		}
	}
	return choice, err
}

// profileStage tries each fit, each rank and the patch at every layer.
func profileStage(b design.Behaviour, c Candidates, layers []int) plan.Stage {
	steps := slices.Clone(plan.Untouched)
	for _, layer := range layers {
		for _, d := range c.fittedAt(layer) {
			steps = append(steps, d.swap())
		}
		for _, rank := range ranks {
			steps = append(steps, c.subspace(layer, rank).swap())
		}
		steps = append(steps, patch(layer))
	}
	all := bothWays(b, "profile", prompts.Search, steps)
	if !b.OnlyMarkersDiffer() {
		all = append(all, plan.Capture{
			Name: "profile-reference", Kind: b.Kind(), Set: prompts.Search,
			Arm: b.Arms[design.Reference], Steps: plan.Untouched,
		})
	}
	return plan.NewStage("profile", all...)
}

func analyseProfile(s *design.Design, outputs captures.Outputs, layers []int) (dossier.SwapSearch, error) {
	u := untouched{suspect: outputs["profile-"+restoring].Rows[0], switched: outputs["profile-"+inducing].Rows[0]}
	u.reference = u.switched
	if o := outputs["profile-reference"]; o != nil {
		u.reference = o.Rows[0]
	}
	search := dossier.SwapSearch{Tables: dossier.Tables{}}
	rows := addSwapTable(s, search.Tables, "profile", swapTable(s.Behaviour, u, outputs, "profile"))
	finding, byLayer, err := rows.CarryByLayer(layers, sharesSpec(s, string(design.FitLast)))
	if err != nil {
		return search, err
	}
	finding.Keep(restoring, inducing, "carry")
	search.Finding = finding
	for i, found := range byLayer {
		for k, shares := range slices.Concat([]analysis.Shares{found.Real}, found.Others) {
			if i == 0 {
				search.Lines = append(search.Lines, dossier.SwapLine{Name: shares.Name})
			}
			shares.Mean.At = float64(layers[i])
			search.Lines[k].Rows = append(search.Lines[k].Rows, shares.Mean)
		}
	}
	return search, nil
}
