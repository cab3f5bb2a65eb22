package wording

import (
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// hedged marks the text of an estimate whose interval the analysis doubts.
func hedged(r result.Row, write func(result.Row) string) string {
	text := write(r)
	open, hasInterval := strings.CutSuffix(text, ")")
	if hasInterval && figure.Caveat(r) != "" {
		return open + ", which rests on little data and may be too narrow)"
	}
	return text
}

// points writes a difference of outcomes, hedged.
func (w Words) points(difference result.Row) string { return hedged(difference, w.Level.Points) }

// pointsWithMDE writes a difference of outcomes with the smallest one that could have been detected.
func (w Words) pointsWithMDE(difference, mde result.Row) string {
	if math.IsNaN(mde.Estimate) {
		return w.points(difference)
	}
	return w.points(difference) + ", with a minimum detectable effect of " + inPoints(mde.Estimate)
}

// inPoints writes a size, such as a margin, in percentage points and without the unit.
func inPoints(share float64) string { return phrase.Figures(100 * share) }

// ofGap writes a share for the report's opening, as in "64% of the gap".
func ofGap(share result.Row) string {
	switch {
	case math.IsNaN(share.Estimate):
		return "an undefined share of the gap"
	case share.Estimate < 0.005:
		return "none of the gap"
	}
	return phrase.Decimals(100*share.Estimate, 0) + "% of the gap"
}

func layersNamed(layers []int) string {
	return phrase.Either(len(layers) == 1, "layer ", "layers ") + phrase.Listed(slices.Sorted(slices.Values(layers)))
}

// signed writes a dose with its sign.
func signed(dose float64) string { return phrase.Either(dose > 0, "+", "") + phrase.Figures(dose) }

// outTo writes the doses of a size: "±2", or "−2" where all are negative.
func (w Words) outTo(size float64) string {
	if doses := w.design.Signed(size); len(doses) == 1 {
		return signed(doses[0])
	}
	return "±" + phrase.Figures(size)
}
