package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
)

// series draws rows as one line, or as points where a line would suggest an order that they do not have.
func (d *drawing) series(rows []int) (plots.Series, error) {
	s := plots.Series{X: numeric.Pick(d.x.values, rows), Y: numeric.Pick(d.y.values, rows), Band: d.Band}
	if d.low != nil && slices.ContainsFunc(rows, func(i int) bool { return !math.IsNaN(d.low[i] + d.high[i]) }) {
		s.Low, s.High, s.IntervalName = numeric.Pick(d.low, rows), numeric.Pick(d.high, rows), d.intervalName()
	}
	if d.Kind == Points || d.x.categories != nil {
		s.Shape = plots.Points
	}
	places := d.x.values
	if d.isForest() {
		places = d.y.values
	}
	a, b, found := repeated(places, rows)
	if d.Kind == Bars {
		s.Shape = plots.Bars
		if found {
			return s, d.errRepeated(a, b, "bar", phrase.Either(d.isForest(), d.Y, d.X))
		}
		return s, nil
	}
	if found && d.Kind != Points {
		s.Shape, s.Band = plots.Points, false
		if !d.notes.Has("repeated_x") {
			d.notes.Add("repeated_x", "%s and %s share a place and a series, so the points are not joined%s; "+
				"add --kind points if a scatter is meant", d.t.Place(a), d.t.Place(b), d.remedy(a, b))
		}
	}
	if s.Shape != plots.Points {
		d.breakAtGaps(&s, rows[0])
	}
	return s, nil
}

// breakAtGaps keeps a line from bridging an empty estimate of the series that has the given row.
func (d *drawing) breakAtGaps(s *plots.Series, row int) {
	var columns []int
	for col, name := range d.t.Names() {
		if name == "statistic" || name == "term" || slices.Contains(d.Series, name) || slices.Contains(d.By, name) {
			columns = append(columns, col)
		}
	}
	for _, gap := range d.gaps {
		if !slices.ContainsFunc(columns, func(col int) bool { return d.t.Cell(gap, col) != d.t.Cell(row, col) }) {
			s.X, s.Y = append(s.X, d.x.values[gap]), append(s.Y, math.NaN())
			if s.Low != nil {
				s.Low, s.High = append(s.Low, math.NaN()), append(s.High, math.NaN())
			}
		}
	}
}

func (d *drawing) intervalName() string {
	if d.Low == "ci_low" && d.High == "ci_high" {
		return cmp.Or(d.Interval, "confidence interval")
	}
	return cmp.Or(d.Interval, d.Low+" to "+d.High)
}

// remedy names the columns, estimates aside, that tell two rows apart.
func (d *drawing) remedy(a, b int) string {
	drawn := []string{d.X, d.Y, d.Value, d.Low, d.High, "verdict", "method", "code", "note"}
	differ := slices.DeleteFunc(d.t.Differing(a, b), func(name string) bool {
		return slices.Contains(drawn, name) || slices.Contains(estimateColumns, name)
	})
	if len(differ) == 0 {
		return ""
	}
	return fmt.Sprintf("; they differ in %s: name that in %s--by or --where",
		table.List(differ, 5), phrase.Either(d.Kind == Heatmap, "", "--series, "))
}

// ruleZeros turns the points at 0, which a log axis cannot hold, into levels.
func ruleZeros(p *plots.Panel) {
	for i, s := range p.Series {
		for j, x := range s.X {
			if x == 0 {
				name := strings.TrimPrefix(s.Name+", "+p.X.Label+" = 0", ", ")
				p.Rules = append(p.Rules, plots.Rule{Name: name, At: s.Y[j], Style: s.Style})
				p.Series[i].X[j] = math.NaN()
			}
		}
	}
}

// repeated finds two rows with one value.
func repeated(values []float64, rows []int) (a, b int, found bool) {
	first := map[float64]int{}
	for _, row := range rows {
		if earlier, seen := first[values[row]]; seen {
			return earlier, row, true
		}
		first[values[row]] = row
	}
	return 0, 0, false
}
