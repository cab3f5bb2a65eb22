package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
)

func (d *drawing) series(rows []int) plots.Series {
	s := plots.Series{X: pick(d.x.values, rows), Y: pick(d.y.values, rows), Band: d.Band}
	if d.low != nil && slices.ContainsFunc(rows, func(i int) bool { return !math.IsNaN(d.low[i] + d.high[i]) }) {
		s.Low, s.High, s.IntervalName = pick(d.low, rows), pick(d.high, rows), d.intervalName()
	}
	if d.Points || d.x.categories != nil {
		s.Shape = plots.Points
	}
	places := d.x.values
	if d.isForest() {
		places = d.y.values
	}
	if a, b, found := repeated(places, rows); found && !d.Points {
		s.Shape, s.Band = plots.Points, false
		d.noteOnce("repeated_x", "%s and %s share a place and a series, so the points are not joined%s",
			d.t.Place(a), d.t.Place(b), d.remedy(a, b))
	}
	if s.Shape != plots.Points {
		d.breakAtGaps(&s, rows[0])
	}
	return s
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
	estimates := []string{d.X, d.Y, d.Low, d.High, "estimate", "se", "ci_low", "ci_high", "p", "p_adjusted", "n", "verdict", "method", "code", "note"}
	var differ []string
	for col, name := range d.t.Names() {
		if d.t.Cell(a, col) != d.t.Cell(b, col) && !slices.Contains(estimates, name) {
			differ = append(differ, name)
		}
	}
	if differ == nil {
		return "; add --points if a scatter is meant"
	}
	return fmt.Sprintf("; they differ in %s: name that in --series, --by or --where, or add --points if a scatter is meant", table.List(differ, 5))
}

func (d *drawing) noteOnce(code, format string, args ...any) {
	if !slices.ContainsFunc(d.notes, func(n result.Note) bool { return n.Code == code }) {
		d.notes.Add(code, format, args...)
	}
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

func pick(values []float64, rows []int) []float64 {
	picked := make([]float64, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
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
