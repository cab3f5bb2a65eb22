package question

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// scaleGiven returns a given direction as a dose of 1 adds it. It may be stored with any length, and
// many have a length of 1, so a dose means nothing until that is set beside one of the model's own.
func scaleGiven(s *design.Design, d Direction, activations *captures.Output) (Direction, *dossier.GivenLength, error) {
	read, err := activations.Layer(d.Layer)
	if err != nil {
		return d, nil, err
	}
	length := &dossier.GivenLength{Stored: plan.Norm(d.Vector), Stream: streamLength(read)}
	d.NaturalDose = math.NaN()
	if s.Concept.Exists() {
		gap := naturalGap(s, read)
		if length.NaturalGap = plan.Norm(gap); length.NaturalGap == 0 {
			return d, nil, fmt.Errorf("the model reads the concept's two sides alike at layer %d, "+
				"so there is no natural gap; make them differ in words that it knows, and run with --amend", d.Layer)
		}
		d.Direction, d.NaturalDose = analysis.Direction{Vector: d.Vector}, length.NaturalGap/length.Stored
		length.Cosine = d.Score(gap) / length.NaturalGap
	}
	if s.Fitter.Given.Scale == registration.ToGap {
		d.Vector, d.NaturalDose = times(d.Vector, d.NaturalDose), 1
	}
	length.DoseOfOne = plan.Norm(d.Vector)
	return d, length, nil
}

// naturalGap returns the mean activation of the fit set's present side, less that of its absent side.
func naturalGap(s *design.Design, read captures.Layer) []float32 {
	return gapAmong(s, read, func(int) bool { return true })
}

// gapAmong is naturalGap for some of each side's markers, which are numbered as they first come.
func gapAmong(s *design.Design, read captures.Layer, keep func(marker int) bool) []float32 {
	sets, _ := read.Table.Texts("set") // the prompts of a concept have all three tags
	framings, _ := read.Table.Texts("framing")
	markers, _ := read.Table.Texts("marker")
	sums := make([]float64, read.Vectors.Cols)
	for side, sign := range [2]float64{design.Present: 1, design.Absent: -1} {
		var rows []int
		numbers := map[string]int{}
		for i, set := range sets {
			if set != registration.Fit || framings[i] != s.Concept.Names[side] {
				continue
			}
			if _, met := numbers[markers[i]]; !met {
				numbers[markers[i]] = len(numbers)
			}
			if keep(numbers[markers[i]]) {
				rows = append(rows, i)
			}
		}
		for _, i := range rows {
			for k, x := range read.Vectors.Row(i) {
				sums[k] += sign / float64(len(rows)) * float64(x)
			}
		}
	}
	gap := make([]float32, len(sums))
	for k, sum := range sums {
		gap[k] = float32(sum)
	}
	return gap
}

// streamLength returns the mean length of the activations.
func streamLength(read captures.Layer) float64 {
	sum := 0.0
	for i := range read.Vectors.Rows {
		sum += plan.Norm(read.Vectors.Row(i))
	}
	return sum / float64(read.Vectors.Rows)
}
