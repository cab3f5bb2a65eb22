package analysis

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/internal/table"
)

// scored holds the rows of an AUROC analysis that have a class and every score.
type scored struct {
	scores   [][]float64
	positive []bool
	clusters []int // nil if the rows are independent
	dropped  int
}

func readScores(t *table.Table, spec AUROCSpec, u table.Unit) (*scored, error) {
	var cells []int
	var err error
	named := spec.Label != table.Factor{Column: spec.Label.Column}
	if named {
		if cells, err = t.Sides(spec.Label); err != nil {
			return nil, err
		}
		if slices.Contains(cells, table.LeftOut) {
			t = t.Filter(func(i int) bool { return cells[i] != table.LeftOut })
			cells = slices.DeleteFunc(cells, func(cell int) bool { return cell == table.LeftOut })
		}
	}
	d := &scored{}
	for _, name := range spec.Scores {
		scores, err := t.Outcomes(name)
		if err != nil {
			return nil, err
		}
		d.scores = append(d.scores, scores)
	}
	if !named {
		if d.takeWhole(t, spec.Label.Column, u) {
			return d, nil
		}
		if cells, err = classes(t, spec.Label); err != nil {
			return nil, err
		}
	}
	for _, scores := range d.scores {
		for i, score := range scores {
			if math.IsNaN(score) {
				cells[i] = table.Missing
			}
		}
	}
	return d, d.align(t, cells, u)
}

// takeWhole uses the columns as they are if the rows are independent and complete, which spares
// millions of rows a copy.
func (d *scored) takeWhole(t *table.Table, label string, u table.Unit) bool {
	if len(u.Item) > 0 || u.Cluster != "" {
		return false
	}
	classOf, codes, err := plainClasses(t, label)
	if err != nil || slices.Contains(classOf, table.Missing) ||
		slices.ContainsFunc(d.scores, func(scores []float64) bool { return slices.ContainsFunc(scores, math.IsNaN) }) {
		return false
	}
	d.positive = make([]bool, len(codes))
	for i, code := range codes {
		d.positive[i] = classOf[code] == 1
	}
	return true
}

// align keeps the rows that have a class. An item with several rows is a cluster, unless its rows in a
// class are to be averaged.
func (d *scored) align(t *table.Table, cells []int, u table.Unit) error {
	byItem, err := t.Align(table.Unit{Item: u.Item, Cluster: u.Cluster, Average: true}, cells, 2, d.scores...)
	if err != nil {
		return err
	}
	d.dropped = byItem.Dropped
	g, items := byItem, []int(nil)
	if len(u.Item) > 0 && !u.Average {
		if items, _, err = t.IDs(u.Item...); err != nil {
			return err
		}
		for i := range cells {
			if items[i] < 0 {
				cells[i] = table.Missing
			}
		}
		if g, err = t.Align(table.Unit{Cluster: u.Cluster}, cells, 2, d.scores...); err != nil {
			return err
		}
	}

	n := len(d.scores)
	d.scores = make([][]float64, n)
	for class := range 2 {
		for _, item := range g.Complete(class * n) {
			for k := range n {
				d.scores[k] = append(d.scores[k], g.Values[class*n+k][item])
			}
			cluster := item
			if g.Clusters != nil {
				cluster = g.Clusters[item]
			} else if items != nil {
				cluster = items[g.Rows[class][item]]
			}
			d.positive, d.clusters = append(d.positive, class == 1), append(d.clusters, cluster)
		}
	}
	if u.Cluster == "" && byItem.Items() == len(d.positive) {
		d.clusters = nil
	}
	return nil
}

// independent returns how many independent rows each class is worth: its rows, or its clusters.
func (d *scored) independent(roc *auroc.ROC) [2]float64 {
	if d.clusters == nil {
		negatives, positives := roc.Sizes()
		return [2]float64{float64(negatives), float64(positives)}
	}
	var own [2][]int
	for i, positive := range d.positive {
		class := int(indicator(positive))
		own[class] = append(own[class], d.clusters[i])
	}
	return [2]float64{effective(own[0]), effective(own[1])}
}

// smallerClass returns the number of rows in the smaller class.
func (d *scored) smallerClass() float64 {
	positives := 0.0
	for _, positive := range d.positive {
		positives += indicator(positive)
	}
	return min(positives, float64(len(d.positive))-positives)
}
