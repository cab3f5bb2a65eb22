package question

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// ranks are the sizes of the subspaces that are swapped beside the one direction.
var ranks = []int{4, 16}

// Candidates are the directions among which carry's and cause's are each chosen by their own effect.
type Candidates struct {
	differences map[int]job.Difference // between the concept's two sides, by layer
	activations *captures.Output       // that they come from, if the prompts have no twins
	twins       bool                   // the prompts have twins, and so shared tokens to take a mean over
	only        *Direction             // in place of those, if the fitter leaves no choice
}

// FitCandidates fits them on the fit markers and questions. It needs the scan only if the fitter has
// no candidates of its own.
func FitCandidates(r *runner.Runner, scan Scan) (Candidates, error) {
	c := Candidates{twins: r.Concept.HasMarkers()}
	if !r.Fitter.HasCandidates() {
		only := scan.Best()
		only.Positions, only.Name = job.Shared, string(only.Fit)
		c.only = &only
	}
	layers := searchedLayers(r.Design)
	if layers == nil || !r.Fitter.Fits() {
		return c, nil
	}
	fitting := differencesCapture(r.Behaviour, prompts.Fitting, slices.Max(ranks), layers)
	if !c.twins {
		fitting.Kind, fitting.Set, fitting.Rank = job.Activations, prompts.FitPairs, 0
	}
	outputs, err := r.Read(plan.NewStage("fitting", fitting))
	if err != nil {
		return c, err
	}
	if c.differences = outputs["fitting"].Differences; c.differences == nil {
		c.activations = outputs["fitting"]
		c.differences, err = differencesOfMeans(r.Design, c.activations)
	}
	return c, err
}

// searchedLayers returns every layer at which carry or cause looks for its direction, and those of any window.
func searchedLayers(s *design.Design) []int {
	layers := s.Steering.Window
	if s.Carry.Ask {
		layers = slices.Concat(layers, s.Carry.Layers)
	}
	if s.SearchesSteering() {
		layers = slices.Concat(layers, s.Steering.Layers)
	}
	return slices.Compact(slices.Sorted(slices.Values(layers)))
}

func differencesCapture(b design.Behaviour, set prompts.Set, rank int, layers []int) plan.Capture {
	return plan.Capture{
		Name: string(set), Kind: job.Differences, Set: set, Arm: b.Suspect(),
		Steps: plan.Untouched, Layers: layers, Rank: rank,
	}
}

// differencesOfMeans fits each layer at the last token, which is all that prompts without twins have in common.
func differencesOfMeans(s *design.Design, o *captures.Output) (map[int]job.Difference, error) {
	differences := map[int]job.Difference{}
	for _, layer := range o.Layers {
		read, err := o.Layer(layer)
		if err != nil {
			return nil, err
		}
		differences[layer] = job.Difference{Last: naturalGap(s, read), StreamNorm: streamLength(read)}
	}
	return differences, nil
}

// StreamLength returns the residual stream's mean length at each layer that was fitted.
func (c Candidates) StreamLength() map[int]float64 {
	lengths := map[int]float64{}
	for layer, d := range c.differences {
		lengths[layer] = d.StreamNorm
	}
	return lengths
}

// fittedAt returns each fit of a layer's differences. They act at the shared tokens, and until one
// is chosen each goes by the name of its fit.
func (c Candidates) fittedAt(layer int) []Direction {
	candidate := func(fit design.Fit, vector []float32) Direction {
		return Direction{
			Direction: analysis.Direction{Vector: vector}, Site: design.Site{Layer: layer, Positions: job.Shared},
			Name: string(fit), Fit: fit, NaturalDose: 1,
		}
	}
	all := []Direction{candidate(design.FitLast, c.differences[layer].Last)}
	if c.twins {
		all = append(all, candidate(design.FitMean, c.differences[layer].Mean))
	}
	return all
}

// fitOf returns a difference over the tokens that a fit names. Any but FitMean has the last alone.
func fitOf(difference job.Difference, fit design.Fit) []float32 {
	if fit == design.FitMean {
		return difference.Mean
	}
	return difference.Last
}

// Window returns the direction of the registered window of layers, which has no Vector if there is none.
// Nothing is searched: each layer has its own difference, over the shared tokens if there are any.
func (c Candidates) Window(s *design.Design) (d Direction) {
	var vector []float32
	layers := slices.Sorted(slices.Values(s.Steering.Window))
	for _, layer := range slices.Backward(layers) {
		fits := c.fittedAt(layer)
		d = fits[len(fits)-1]
		vector = slices.Concat(d.Vector, vector)
	}
	d.Vector, d.Window = vector, layers
	return d.judged(s)
}

// at returns the candidates of some layers, shallowest first, which is how a tie is broken.
func (c Candidates) at(layers []int) []Direction {
	if c.only != nil {
		return []Direction{*c.only}
	}
	var all []Direction
	for _, layer := range slices.Sorted(slices.Values(layers)) {
		all = append(all, c.fittedAt(layer)...)
	}
	return all
}

// judged gives a candidate the name of a direction that is judged.
func (d Direction) judged(s *design.Design) Direction {
	d.Name = judgedName(s)
	return d
}

// choose returns the candidate whose effect is largest, and records it in the lock as a question's site.
func choose(r *runner.Runner, question string, candidates []Direction, effects []float64) (Direction, error) {
	best := candidates[slices.Index(effects, slices.Max(effects))]
	if r.DryRun() { // a pilot times the work at this layer
		best = middle(candidates)
	}
	site := fmt.Sprintf("layer %d, fitted as %s", best.Layer, best.Fit) // as stored locks have it
	return best.judged(r.Design), r.Choose("site of "+question, site)
}
