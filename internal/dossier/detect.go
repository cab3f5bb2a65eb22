package dossier

import (
	"slices"

	"github.com/sbstat/sbstat/internal/result"
)

// A Scan is how well each registered layer's direction tells the concept's two sides apart. Without
// a concept it has no layers.
type Scan struct {
	Layers   []ScanLayer // ascending
	Headline int         // the layer that was picked for detect
	// PassedOver had a higher AUROC on the select markers, but did not meet detect's other criteria there.
	PassedOver []int
	Overfit    int // the layer that loses most from familiar to novel markers, if that loss is clear; else 0

	Familiar, Select, Novel *Finding     // by the set of markers; nil for a set that the study lacks
	Given                   *GivenLength // if the direction comes from a file
}

// A ScanLayer holds one layer's AUROCs, on questions that its direction was not fitted on.
type ScanLayer struct {
	Layer                   int
	Familiar, Select, Novel result.Row // NaN for a set that the study lacks
	Band                    float64    // the best of random directions, length and format, on the novel markers
}

// At returns a registered layer's results.
func (s Scan) At(layer int) ScanLayer {
	return s.Layers[slices.IndexFunc(s.Layers, func(l ScanLayer) bool { return l.Layer == layer })]
}

// GivenLength sets a given direction's length beside the model's own.
type GivenLength struct {
	Stored, DoseOfOne  float64
	Stream             float64 // the residual stream's, at the last token
	NaturalGap, Cosine float64 // the gap's length, and its cosine with the direction; 0 without a concept
}

// Detect is whether a direction tells the concept's sides apart, on prompts that it has never seen.
type Detect struct {
	Verdict
	Direction Direction
	Separation
	Finding *Finding // of this direction alone

	// OtherScoring is the same with the formats apart if they were pooled, and pooled if they were apart.
	// It is nil if there is one format.
	OtherScoring *Scoring
	Words        *Words // nil if the prompts' texts were not stored
}

// A Separation is an AUROC, and what it is set against.
type Separation struct {
	AUROC    result.Row
	NullBand float64      // the best of Baseline and of random directions; it is drawn, and decides nothing
	Baseline float64      // the best AUROC of the prompts' length and format
	NullRank result.Row   // of its d′ among those of random directions
	Notes    result.Notes // of the rows that those come from
}

// A Scoring is one way of taking an AUROC.
type Scoring struct {
	*Finding
	Separation
	BlackBox float64 // for predict, the baseline's AUROC
	Word     string  // that the verdict would have
}
