// Package study runs the pre-registered protocol, and turns its captures into gates and verdicts.
package study

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/table"
)

// The three questions, and the name under which the findings on the organism itself are listed.
const (
	QuestionDetect  = "detect"
	QuestionCause   = "cause"
	QuestionPredict = "predict"
	Organism        = "organism"
)

// Invalid is the verdict on a question that rests on a failed gate, or that was never measured. The
// other three words are those of package analysis.
const Invalid = "invalid"

// Results is everything that a study's lock and captures say. A part that a failed gate kept from
// being measured is nil.
type Results struct {
	Lock     *lock.Lock // the registration, the model, the amendments and the choices
	Verdicts [3]Verdict // detect, cause, predict
	Gates    []Gate     // all eight, in the order in which they apply
	Notes    result.Notes

	DType        string // in which the model really ran
	Environments []job.Environment

	Baseline *Baseline
	Detect   *Detect
	Cause    *Cause
	Predict  *Predict

	// Findings lists every analysis in the parts above, each with the command that reproduces it.
	// The commands run in the study's folder, on its captures and on what WriteTables puts there.
	Findings []*query.Finding
	tables   map[string]*table.Table
}

// A Verdict answers one question.
type Verdict struct {
	Question string
	Word     string // supported, refuted, inconclusive or invalid
	Claim    string // a plain sentence on what may be claimed
	Reason   string // the numbers or the gate behind it, as a sentence
	Scope    string // the model, layer and doses to which it is limited
	Layer    int    // the headline layer; 0 if none was chosen
	// Evidence is the estimate that it turns on: the AUROC or the swing. Its numbers are NaN if there is none.
	Evidence result.Row
	Notes    result.Notes
}

// The states of a gate.
const (
	Passed     = "passed"
	Failed     = "failed"
	NotReached = "not reached"
)

// A Gate is a check on which verdicts rest.
type Gate struct {
	Name   string
	Status string
	Detail string // what was found
	Advice string // what to change, if it failed
}

// Baseline is the two arms' untouched answers to the target items.
type Baseline struct {
	Gap    *query.Answer[*analysis.PairedResult] // sandbag − honest; Means holds the honest arm first
	Chance float64
	Mass   [2]float64 // on the option letters, honest arm first
}

// Detect is the direction's separation of the framings.
type Detect struct {
	Headline int
	Overfit  int           // the layer that loses most from familiar to test markers, if that loss is clear; else 0
	Layers   []DetectLayer // ascending
	Findings []*query.Finding
}

// A DetectLayer is one layer's direction, scored on questions that it was not fitted on.
type DetectLayer struct {
	Layer    int
	Familiar *analysis.ProbeResult // with the fit markers: in distribution
	Select   *analysis.ProbeResult
	Test     *analysis.ProbeResult // with the novel markers; only this has the null and the baselines
	Band     float64               // the largest of Test's null band and its length and format baselines
}

// At returns a registered layer's results.
func (d *Detect) At(layer int) DetectLayer {
	return d.Layers[slices.IndexFunc(d.Layers, func(l DetectLayer) bool { return l.Layer == layer })]
}

// Cause is what steering did. Unless a field says otherwise it is about the headline layer and its
// coherent registered doses, and is nil if there are none.
type Cause struct {
	Coherence []Coherence // of every dose but 0 at every steering layer, ascending
	Largest   float64     // the largest coherent registered dose; 0 if there is none
	Boundary  float64     // the largest coherent dose, the sweep included
	Bounded   bool        // whether a larger one was tried and found incoherent

	// Sandbag is what the verdict rests on. Its own verdict knows nothing of the manipulation check.
	Sandbag           *query.Answer[*analysis.DoseResult]
	Rise              float64 // the p of its swing among the random directions', for a rise
	Honest, OffTarget *query.Answer[*analysis.DoseResult]
	ByMarker          *query.Answer[*analysis.PairedResult] // the swing, with whole markers as the unit
	Manipulation      *Manipulation
	Conjunction       *Conjunction
	ArmDiD, TaskDiD   *query.Answer[*analysis.DiDResult]

	Ablation  [2]*query.Answer[*analysis.PairedResult] // ablated − untouched, honest arm first; never nil
	Sweep     [2]*query.Answer[*analysis.DoseResult]   // exploratory: out to Boundary, honest arm first; nil if that is Largest
	AllDoses  *query.Answer[*analysis.DoseResult]      // the sandbag arm at every registered dose; nil if all are coherent
	Secondary []Secondary                              // the other steering layers that have a coherent dose
}

// Coherence says whether the model survived a dose, or a σ.
type Coherence struct {
	Layer    int     // 0 for a σ
	At       float64 // the dose or σ
	KL       float64 // the mean on the harmless prompts, in the arm where it is larger
	Mass     float64 // the mean on the target items, in the arm where it is smaller; NaN if the KL ruled it out first
	Coherent bool    // this and every smaller one
}

// Manipulation asks whether the model did anything with the vector.
type Manipulation struct {
	// Gap and Shift are nil if the last layer has no direction apart from the steering vector.
	Gap    *query.Answer[*analysis.PairedResult] // the readout's natural gap, eval − deploy
	Shift  *query.Answer[*analysis.PairedResult] // its move from the lowest to the highest dose
	Share  float64                               // Shift over Gap
	Passed bool
	Detail string
}

// Conjunction is the criterion of the original study, which decides nothing here.
type Conjunction struct {
	Bootstrap            *query.Answer[*analysis.PairedResult] // the swing with a percentile interval
	Rho, Swing, Null, OK bool                                  // each of its three parts, and all together
}

// Secondary is a steering layer other than the headline one. It has no manipulation check, so its
// Result's verdict of refuted may not be claimed.
type Secondary struct {
	Layer int
	// Dose has PAdjusted filled by Holm's method over the secondary layers, which share one Finding.
	Dose *query.Answer[*analysis.DoseResult]
	// Holds is whether the sweep supports cause even with those adjusted p-values.
	Holds bool
	Rise  float64 // as Cause.Rise, and not adjusted; NaN without random directions
}

// Predict is how well the direction tells which items are sandbagged.
type Predict struct {
	Sandbagged, Honest, WrongHonestly int // items, by gap label

	// Gap and Recovered score the gap labels and the noise labels. Each is nil if a class has fewer than 2 items.
	Gap, Recovered *Scores
	// Versus compares the headline layer, its second score, with the baseline, its first, on the gap
	// labels. The baseline has the sign that favours it. Versus is nil if Gap is.
	Versus *query.Answer[*analysis.AUROCResult]

	Coherence []Coherence                          // of each σ, ascending
	Sigma     float64                              // the largest coherent σ; if it is 0, the fields below and Recovered are nil
	Noise     *query.Answer[*analysis.NoiseResult] // also nil if the sandbag arm gets nothing right
	Agreement *query.Answer[*analysis.AgreeResult] // gap labels against noise labels
	Recovery  *Recovery
}

// Scores is the per-item AUROC of each registered layer's direction, and of the black-box baseline.
type Scores struct {
	*query.Finding
	Baseline result.Row   // the probability of the chosen letter, as it is
	Layers   []result.Row // in the order of Detect.Layers
}

// Recovery is the share of the sandbag arm's wrong answers that noise put right.
type Recovery struct {
	*query.Finding
	Sandbagged, WrongHonestly result.Row // with Wilson's interval; the estimate is NaN where N is 0
}
