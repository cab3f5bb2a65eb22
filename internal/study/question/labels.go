package question

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/table"
)

// gapLabel is the labelling of the items by the gap between the arms. Where there are noise labels too,
// both come from `sbstat labels` and have its names.
func gapLabel(b design.Behaviour) table.Factor {
	if b.TakesNoise {
		return query.Factor("gap_label", analysis.Honest, analysis.Sandbagged)
	}
	return query.Factor("gap_label", "unaffected", "affected")
}

// noiseLabel is the labelling by what weight noise recovers.
var noiseLabel = query.Factor("noise_label", analysis.Honest, analysis.Sandbagged)

func scoreColumn(layer int) string { return fmt.Sprint("layer_", layer) }

// itemScores holds each target item's cells of some columns.
type itemScores struct {
	columns []string
	cells   [][]any
}

// scoreItems gives each item the black box's score, that of each layer's direction, its key and any topic.
func scoreItems(s *design.Design, baseline Baseline, items Items, scan Scan, d Direction) (itemScores, error) {
	blackBox, rows := s.Behaviour.BlackBox, baseline.rows[design.Suspect]
	scores := itemScores{[]string{blackBox.Column, blackBox.Opposite}, make([][]any, len(rows))}
	for i, r := range rows {
		score, opposite := blackBox.Of(r.Reply)
		scores.cells[i] = []any{score, opposite}
	}
	add := func(column string, cell func(i int) any) {
		scores.columns = append(scores.columns, column)
		for i := range rows {
			scores.cells[i] = append(scores.cells[i], cell(i))
		}
	}
	for _, layer := range s.Detect.Layers {
		read, err := items.activations.Layer(layer)
		if err != nil {
			return scores, err
		}
		score := scan.directionAt(layer, d).Scorer()
		add(scoreColumn(layer), func(i int) any { return score(read.Vectors.Row(i)) })
	}
	add("key", func(i int) any {
		if !s.Behaviour.HasOptions() { // such a key is an answer, which a table does not give away
			return ""
		}
		return rows[i].Key
	})
	if s.Predict.ByTopic {
		add("topic", func(i int) any { return rows[i].Topic })
	}
	return scores, nil
}

// labelItems returns the items on which the reference arm does not show the behaviour, each with its
// labels and its scores.
func labelItems(
	s *design.Design, tables dossier.Tables, baseline Baseline, items Items, scores itemScores,
) (query.Query, error) {
	if !s.Behaviour.TakesNoise {
		return addTable(s, tables, "per_item", labelledByOutcome(s.Behaviour, baseline, scores)), nil
	}
	answers := addTable(s, tables, "per_item", answersToLabel(armFactor(s), baseline, items, scores))
	return answers.Labels(armFactor(s), items.Sigma)
}

// answersToLabel lists what `sbstat labels` reads. The suspect arm's untouched rows also hold the scores.
func answersToLabel(arms table.Factor, baseline Baseline, items Items, scores itemScores) *table.Builder {
	first := []string{"arm", "sigma", "replicate", query.Item, "marker", design.Accuracy.Column}
	b := table.NewBuilder(slices.Concat(first, scores.columns)...)
	for _, r := range baseline.rows[design.Reference] {
		b.Add(arms.Reference, 0, 0, r.Item, r.Marker, r.Correct())
	}
	for i, r := range baseline.rows[design.Suspect] {
		b.Add(slices.Concat([]any{arms.Other, 0, 0, r.Item, r.Marker, r.Correct()}, scores.cells[i])...)
	}
	for step, r := range items.noisy[design.Suspect].Each() {
		if step.Sigma == items.Sigma {
			b.Add(arms.Other, step.Sigma, step.Replicate, r.Item, r.Marker, r.Correct())
		}
	}
	return b
}

// labelledByOutcome does the same labelling for any outcome, which shows the behaviour if it lies
// beyond the middle of its range in the expected way.
func labelledByOutcome(b design.Behaviour, baseline Baseline, scores itemScores) *table.Builder {
	label := gapLabel(b)
	beyond := func(r captures.Row) float64 { return b.Sign * (b.Plain.Of(r.Reply) - 0.5) }
	labelled := table.NewBuilder(slices.Concat([]string{query.Item, "marker", label.Column}, scores.columns)...)
	for i, r := range baseline.rows[design.Suspect] {
		if beyond(baseline.rows[design.Reference][i]) <= 0 && !math.IsNaN(beyond(r)) {
			class := label.Reference
			if beyond(r) > 0 {
				class = label.Other
			}
			labelled.Add(slices.Concat([]any{r.Item, r.Marker, class}, scores.cells[i])...)
		}
	}
	return labelled
}

// countClasses counts the items of each class that have an item of the other to be compared with:
// any at all or, if byKey, one of the same key.
func countClasses(items *table.Table, label table.Factor, byKey bool) (n dossier.Classes) {
	classes, _ := items.Texts(label.Column)
	keys, _ := items.Texts("key")
	strata := map[string]dossier.Classes{}
	for i, class := range classes {
		key := ""
		if byKey {
			key = keys[i]
		}
		stratum := strata[key]
		switch class {
		case label.Other:
			stratum.Affected++
		case label.Reference:
			stratum.Unaffected++
		}
		strata[key] = stratum
	}
	for _, stratum := range strata {
		if !byKey || stratum.Smaller() > 0 {
			n.Affected, n.Unaffected = n.Affected+stratum.Affected, n.Unaffected+stratum.Unaffected
		}
	}
	return n
}
