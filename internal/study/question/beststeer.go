package question

import (
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// SearchDose returns the largest dose at which cause's candidates are compared. A direction that does little
// at 1, the natural gap between the framings, may do most at the doses that are judged. But those can also
// break a lock that has nothing to do with the framing, and a search would find whichever breaks it best. So
// it goes beyond 1 only if the best swap closes a share of the gap, on the search items, that would not refute carry.
func SearchDose(s *design.Design, best SwapChoice) float64 {
	if best.Share >= s.Criteria.ShareFloor && best.Share > 0 {
		return s.Search.Dose
	}
	return min(1, s.Search.Dose)
}

// BestSteer returns the candidate that has the largest swing on the search items, each at its own
// largest coherent dose up to most. The best direction to swap is often not the best to add. Under a layer
// rule that does not search, it returns the scan's.
func BestSteer(r *runner.Runner, scan Scan, c Candidates, most float64) (Direction, error) {
	switch {
	case !r.SearchesSteering():
		return scan.Best(), nil
	case !r.Fitter.Fits():
		return c.only.judged(r.Design), nil
	}
	candidates := c.at(r.Steering.Layers)
	doses, err := coherentDoses(r, "search-dose", candidates, most)
	if err != nil {
		return Direction{}, err
	}
	swings, err := searchSwings(r, "search", candidates, doses)
	if err != nil {
		return Direction{}, err
	}
	return choose(r, "cause", candidates, swings)
}

// searchSwings returns how far each direction moves the search items' outcome in the expected way, from
// the lowest dose of its size to the highest. One without a dose gets −1, the least that is possible.
func searchSwings(r *runner.Runner, name string, directions []Direction, doses []float64) ([]float64, error) {
	b := r.Behaviour
	// The shifts go unchecked: a vector that rounding erases is merely not chosen.
	outputs, err := r.Read(plan.NewStage(name, plan.Capture{
		Name: name, Kind: b.Kind(), Set: prompts.Search, Arm: b.Suspect(), Steps: atEnds(r.Design, directions, doses),
	}))
	if err != nil {
		return nil, err
	}
	o, swings := outputs[name], make([]float64, len(directions))
	for i, d := range directions {
		lowest, highest := r.Ends(doses[i])
		swings[i] = expectedChange(b, o.Where(d.atDose(lowest)), o.Where(d.atDose(highest)))
	}
	return swings, nil
}

// atEnds returns the steps that add each direction at the lowest and the highest dose of its own size.
// One whose size is 0 is left out.
func atEnds(s *design.Design, directions []Direction, sizes []float64) []plan.Step {
	var steps []plan.Step
	for i, d := range directions {
		if sizes[i] > 0 {
			steps = append(steps, d.add(s.Ends(sizes[i]))...)
		}
	}
	return steps
}
