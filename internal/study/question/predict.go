package question

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/table"
)

// PredictEvidence is what predict's rule turns on.
type PredictEvidence struct {
	SmallerClass, MinClass int
	AUROC                  result.Row // of the direction, on the gap labels
	NullBand, Minimum      float64
	BlackBox               float64 // its AUROC, at its better sign
}

// PredictRule judges an AUROC on enough items of each class. It is supported if it reaches the minimum and
// lies above the null band and the black box's, with an interval above chance. It is refuted if the
// interval lies below the minimum. Whether it is shown to beat the black box is a further claim.
func PredictRule(e PredictEvidence) dossier.Verdict {
	verdict := aurocRule(e.AUROC, e.Minimum)
	switch {
	case e.SmallerClass < e.MinClass:
		return inconclusive(dossier.SmallClass)
	case verdict.Word != analysis.Supported:
	case e.AUROC.Estimate <= e.NullBand+slack:
		return inconclusive(dossier.WithinRandom)
	case e.AUROC.Estimate <= e.BlackBox+slack:
		return inconclusive(dossier.WithinBaseline)
	}
	return verdict
}

// NullBand returns the AUROC that only one random direction in twenty passes.
func NullBand(areas []float64) float64 {
	return max(0.5, numeric.Quantile(slices.Sorted(slices.Values(areas)), 0.95))
}

// Predict asks whether a direction, never refitted, tells which items show the behaviour. The scan's
// other directions are scored beside its own. It is not asked if the direction cannot be read.
func Predict(r *runner.Runner, baseline Baseline, items Items, scan Scan, d Direction) (dossier.Predict, error) {
	a := dossier.Predict{Direction: dossier.Direction(d), Tables: dossier.Tables{}, NullBand: 0.5}
	read, err := activationsFor(r, d, items.activations, "predict", prompts.Target)
	if read == nil || r.DryRun() {
		return a, err
	}
	if d.Fit.Searched() { // the noise labels are for the study's own answer
		items = Items{activations: read}
	}
	scores, err := scoreItems(r.Design, baseline, items, scan, d)
	if err != nil {
		return a, err
	}
	labelled, err := labelItems(r.Design, a.Tables, baseline, items, scores)
	if err != nil {
		return a, err
	}
	// Where an item's topic decides its label, any direction that separates the topics seems to predict
	// unless topics are the unit.
	if a.ByTopic, a.MixedTopics = topicsOf(labelled.Table); a.ByTopic {
		labelled = labelled.Cluster("topic")
	}
	registered, byGap := comparison{r.Design, labelled, r.Predict.Stratify}, gapLabel(r.Behaviour)
	a.Labelled, a.Compared = countClasses(labelled.Table, byGap, false), registered.classes(byGap)

	var errs [6]error
	a.ByGap, errs[0] = registered.eachLayer(byGap)
	a.Versus, errs[1] = registered.versusBlackBox(d)
	if a.Versus != nil && r.Predict.RandomDirections > 0 {
		if a.Random, errs[2] = registered.amongRandom(a.Tables, items, d, a.Versus); a.Random != nil {
			a.NullBand = NullBand(a.Random.Result.Null)
		}
	}
	if !r.Predict.Stratify && r.Behaviour.HasOptions() {
		a.WithinKeys, errs[3] = comparison{r.Design, labelled, true}.scoring(d, a.NullBand)
	}
	if items.Sigma > 0 {
		a.ByNoise, errs[4] = registered.eachLayer(noiseLabel)
		a.Agreement, errs[5] = labelled.Cluster("").Agree(byGap.Column, noiseLabel.Column)
	}
	a.Verdict = registered.verdict(a.Versus, a.NullBand)
	if a.Versus != nil {
		diff := a.Versus.Result.Scores[1].Diff
		a.BeatsBlackBox = diff.Estimate > 0 && r.Options().Significant(diff.P)
	}
	return a, cmp.Or(errs[:]...)
}

// topicsOf reports whether the items have several topics and none lacks one, or whether only some have one.
func topicsOf(items *table.Table) (all, mixed bool) {
	topics, _ := items.Texts("topic") // there are none unless they are to be the unit
	several := slices.ContainsFunc(topics, func(topic string) bool { return topic != topics[0] })
	lacking := slices.ContainsFunc(topics, table.IsMissing)
	return several && !lacking, several && lacking
}

// A comparison is one way of taking the AUROC of the labelled items. An organism that gives one letter
// is never seen to sandbag where that letter is right, so a direction that reads the letter is credited,
// or blamed, for it unless items are compared only with others of the same key.
type comparison struct {
	design   *design.Design
	labelled query.Query
	byKey    bool
}

func (c comparison) classes(label table.Factor) dossier.Classes {
	return countClasses(c.labelled.Table, label, c.byKey)
}

// auroc scores some columns against a label. It is nil if a class has fewer than 2 items.
func (c comparison) auroc(label table.Factor, columns ...string) (*dossier.AUROC, error) {
	switch {
	case c.classes(label).Smaller() < 2:
		return nil, nil
	case c.byKey:
		return c.labelled.Strata("key").AUROC(label, columns...)
	}
	return c.labelled.AUROC(label, columns...)
}

// eachLayer scores the black box, and then each layer.
func (c comparison) eachLayer(label table.Factor) (*dossier.AUROC, error) {
	columns := []string{c.design.Behaviour.BlackBox.Column}
	for _, layer := range c.design.Detect.Layers {
		columns = append(columns, scoreColumn(layer))
	}
	found, err := c.auroc(label, columns...)
	if found != nil {
		found.Keep("auroc") // a difference from the black box is fair only once that has its better sign
	}
	return found, err
}

// versusBlackBox compares the direction, its second score, with the black box at its better sign.
func (c comparison) versusBlackBox(d Direction) (*dossier.AUROC, error) {
	b := c.design.Behaviour
	found, err := c.auroc(gapLabel(b), b.BlackBox.Column, scoreColumn(d.Layer))
	if found != nil && found.Result.Scores[0].AUROC.Estimate < 0.5 {
		return c.auroc(gapLabel(b), b.BlackBox.Opposite, scoreColumn(d.Layer))
	}
	return found, err
}

// verdict applies the rule to what versusBlackBox found.
func (c comparison) verdict(versus *dossier.AUROC, nullBand float64) dossier.Verdict {
	e := PredictEvidence{
		SmallerClass: c.classes(gapLabel(c.design.Behaviour)).Smaller(), MinClass: c.design.Criteria.MinClass,
		NullBand: nullBand, Minimum: c.design.Criteria.PredictAUROC,
	}
	if versus != nil { // or a class is too small
		e.AUROC, e.BlackBox = versus.Result.Scores[1].AUROC, versus.Result.Scores[0].AUROC.Estimate
	}
	return PredictRule(e)
}

// scoring returns what this comparison would make of the direction, if it were the registered one.
func (c comparison) scoring(d Direction, nullBand float64) (*dossier.Scoring, error) {
	versus, err := c.versusBlackBox(d)
	if versus == nil {
		return nil, err
	}
	scores := versus.Result.Scores
	return &dossier.Scoring{
		Finding: versus.Finding, Separation: dossier.Separation{AUROC: scores[1].AUROC, NullBand: nullBand},
		BlackBox: scores[0].AUROC.Estimate, Word: c.verdict(versus, nullBand).Word,
	}, nil
}

// amongRandom ranks the direction's AUROC among those of random directions.
func (c comparison) amongRandom(
	tables dossier.Tables, items Items, d Direction, versus *dossier.AUROC,
) (*dossier.Null, error) {
	read, errRead := items.activations.Layer(d.Layer)
	random, errRandom := d.random(c.design.Predict.RandomDirections, c.design.Seed)
	if err := cmp.Or(errRead, errRandom); err != nil {
		return nil, err
	}
	vectors := map[string][]float32{}
	for i, r := range items.activations.Rows[0] {
		vectors[r.Item] = read.Vectors.Row(i)
	}
	labelled := c.labelled.Table
	names, _ := labelled.Texts(query.Item)
	c.labelled = c.labelled.Cluster("") // only the estimates are wanted
	areas := table.NewBuilder("direction", "auroc")
	for _, null := range random {
		scores, score := make([]string, len(names)), null.Scorer()
		for i, name := range names {
			scores[i] = table.FormatNumber(score(vectors[name]))
		}
		c.labelled.Table = labelled.With("score", scores)
		found, err := c.auroc(gapLabel(c.design.Behaviour), "score")
		if err != nil {
			return nil, err
		}
		areas.Add(null.Name, found.Result.Scores[0].AUROC.Estimate)
	}
	areas.Add(d.Name, versus.Result.Scores[1].AUROC.Estimate)
	return addTable(c.design, tables, "predict_nulls", areas).Null("auroc", d.Name)
}
