package question

import (
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// hedge marks the text of an estimate whose interval the analysis doubts.
func hedge(r result.Row, write func(result.Row) string) string {
	text := write(r)
	open, hasInterval := strings.CutSuffix(text, ")")
	if hasInterval && figure.Caveat(r) != "" {
		return open + ", which rests on little data and may be too narrow)"
	}
	return text
}

// points writes a difference of outcomes, as hedge does.
func (q inquiry) points(difference result.Row) string { return hedge(difference, q.level.Points) }

// change writes a difference of outcomes with the smallest one that could have been detected.
func (q inquiry) change(difference, mde result.Row) string {
	if math.IsNaN(mde.Estimate) {
		return q.points(difference)
	}
	return q.points(difference) + ", with a minimum detectable effect of " + inPoints(mde.Estimate)
}

// inPoints writes a size, such as a margin, in percentage points and without the unit.
func inPoints(share float64) string { return phrase.Figures(100 * share) }

func layersNamed(layers []int) string {
	return phrase.Either(len(layers) == 1, "layer ", "layers ") + phrase.Listed(slices.Sorted(slices.Values(layers)))
}

// without leaves out the notes of a code.
func without(notes result.Notes, code result.Code) result.Notes {
	return slices.DeleteFunc(slices.Clone(notes), func(n result.Note) bool { return n.Code == code })
}
