package question

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/nulls"
)

// A Direction is what a question is asked of. Its methods plan the interventions along it.
type Direction dossier.Direction

// judgedName is what tables call a direction that is judged.
func judgedName(s *design.Design) string {
	if !s.Concept.Exists() {
		return string(design.FitGiven)
	}
	return s.Concept.Names[design.Present]
}

// named returns another vector at the same site.
func (d Direction) named(name string, vector []float32) Direction {
	return Direction{Direction: analysis.Direction{Vector: vector}, Site: d.Site, Window: d.Window, Name: name}
}

func (d Direction) step(op job.Op) plan.Step {
	return plan.Step{Op: op, Site: d.Site, Window: d.Window, Direction: d.Name, Vector: d.Vector}
}

// add returns the steps that add the direction at each dose.
func (d Direction) add(doses ...float64) []plan.Step {
	steps := make([]plan.Step, len(doses))
	for i, dose := range doses {
		steps[i] = d.step(job.Add)
		steps[i].Alpha = dose
	}
	return steps
}

// atDose matches the step that adds the direction at a dose.
func (d Direction) atDose(dose float64) func(plan.Step) bool {
	return func(s plan.Step) bool {
		return s.Op == job.Add && s.Direction == d.Name && s.Site == d.Site && s.Alpha == dose
	}
}

// swap returns the step that takes the twin's coordinate along the direction.
func (d Direction) swap() plan.Step {
	step := d.step(job.Swap)
	step.Positions = job.Shared
	return step
}

// randomNames matches the names that random gives.
var randomNames = analysis.Nulls{"random-*"}

func (d Direction) layers() []int { return dossier.Direction(d).Layers() }

func (d Direction) at(layer int) []float32 { return dossier.Direction(d).At(layer) }

// random returns n random directions at the same site, and of the same length at each of its layers.
func (d Direction) random(n int, seed uint64) ([]Direction, error) {
	list := make([]Direction, n)
	for i := range list {
		list[i] = d.named(fmt.Sprint("random-", i+1), make([]float32, len(d.Vector)))
		for k, layer := range d.layers() {
			if err := nulls.Direction(list[i].at(layer), plan.Norm(d.at(layer)), seed, i+k*n); err != nil {
				return nil, fmt.Errorf("layer %d: %w", layer, err)
			}
		}
	}
	return list, nil
}

func times(vector []float32, factor float64) []float32 {
	product := make([]float32, len(vector))
	for i, x := range vector {
		product[i] = float32(float64(x) * factor)
	}
	return product
}
