package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// readScores reads the column whose distribution is drawn, and returns the rows that have a value.
func (d *drawing) readScores() (rows []int, err error) {
	if d.values, err = d.t.Outcomes(d.X); err != nil {
		return nil, err
	}
	for i, value := range d.values {
		if !math.IsNaN(finite(value)) {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		return nil, fmt.Errorf("no row has a value of %q; choose a column that is filled in", d.X)
	}
	if dropped := d.t.Len() - len(rows); dropped > 0 {
		d.notes.Add("dropped_rows", "%d of %d rows are not drawn, since %q is empty or infinite there",
			dropped, d.t.Len(), d.X)
	}
	return rows, nil
}

// distributions gives each part a panel, with a histogram for each class. All have the same bins.
func (d *drawing) distributions(parts []part) []plots.Panel {
	classes := make([][]part, len(parts))
	var samples [][]float64
	for i, of := range parts {
		classes[i] = d.split(of.rows, d.Series...)
		for _, class := range classes[i] {
			samples = append(samples, numeric.Pick(d.values, class.rows))
		}
	}
	shapes := plots.Distributions(d.XRange, samples...)
	panels := make([]plots.Panel, len(parts))
	for i := range panels {
		p := &panels[i]
		p.X.Label = Heading(d.X)
		p.Y = plots.Axis{Label: phrase.Either(d.Series == nil, "Share of items", "Share of class"), Percent: true}
		var sizes []string
		for _, class := range classes[i] {
			s := shapes[0]
			s.Name, shapes = d.seriesName(class.values), shapes[1:]
			p.Series = append(p.Series, s)
			sizes = append(sizes, phrase.Joined(" for ", size(float64(len(class.rows))), s.Name))
		}
		for _, level := range d.Reference {
			p.Rules = append(p.Rules, plots.Rule{At: level, Vertical: true})
		}
		p.Caption = sentenceOf(sizes...)
		if r := d.XRange; r != nil {
			beyond := func(row int) bool { return d.values[row] < r[0] || d.values[row] > r[1] }
			if slices.ContainsFunc(parts[i].rows, beyond) {
				p.Caption += "\nItems beyond the axis count in their class, but are not shown."
			}
		}
	}
	return panels
}
