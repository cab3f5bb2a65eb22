package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

// A Summary is one statistic across groups, such as the AUROC at each layer.
type Summary struct {
	Label    string   // of the statistic's axis
	Level    float64  // of the intervals
	By       []string // the grouping columns
	Points   []Point
	Rules    []plots.Rule // levels of the statistic
	Margin   float64      // if above 0, ±Margin is shaded
	Change   bool         // the statistic is a difference of two levels
	NullName string       // what the points' Null is, if not the range of the random directions
	Apart    bool         // the points of a series are not joined
}

// A Point is one group's estimate in one series.
type Point struct {
	Values []string // of the grouping columns
	Series string
	Style  plots.Style
	Row    result.Row
	Null   []float64 // what random directions give, drawn as their range
}

// summarise takes one point from each group.
func summarise[R analysis.Result](groups []analysis.Group[R], point func(R) Point) (s Summary) {
	for _, g := range groups {
		p := point(g.Result)
		s.By, p.Values = g.By, g.Values
		s.Points = append(s.Points, p)
	}
	return s
}

// Panel draws the statistic against a grouping column that is a scale, such as the layer, with a
// line for each value of the others. Without such a column it is a forest plot.
func (s Summary) Panel() plots.Panel {
	column, log := s.scale()
	if column < 0 || len(s.By) > 1 && s.marked() {
		return s.ForestPanel()
	}
	return s.along(column, log)
}

// along draws the statistic against one grouping column.
func (s Summary) along(column int, log bool) plots.Panel {
	p := s.frame(false)
	p.X = plots.Axis{Label: Heading(s.By[column]), Log: log}
	at := func(p Point) float64 { return numberIn(p.Values[column]) }
	name := func(p Point) string { return phrase.Joined(", ", p.Series, groupNameWithout(column, s.By, p.Values)) }
	p.Series = s.series(at, name)
	for i, series := range p.Series {
		if s.Apart {
			p.Series[i].Shape = plots.Points
		} else {
			p.Series[i].Band = len(series.X) > 8
		}
	}
	if null := s.nullRanges(at); null.X != nil {
		null.Shape = plots.Points
		p.Series = append(p.Series, null)
	}
	return p
}

// onOneScale reports whether one column of numbers, such as the layer, tells the groups apart.
func (s Summary) onOneScale() bool {
	column, _ := s.scale()
	return column == 0 && len(s.By) == 1
}

// marked reports whether the points have styles or ranges of their own, so that colour is not free
// to tell apart groups that share a place.
func (s Summary) marked() bool {
	return slices.ContainsFunc(s.Points, func(p Point) bool { return p.Style != plots.AutoStyle || p.Null != nil })
}

// figure is divided, with a caption.
func (s Summary) figure() plots.Figure {
	f := s.divided()
	f.Caption = s.caption()
	return f
}

// caption says what the summary shows, and how much data is behind it.
func (s Summary) caption() string {
	rows := slices.DeleteFunc(s.rows(), func(r result.Row) bool { return !hasInterval(r) })
	text := s.Label + phrase.Either(strings.Contains(s.Label, ",") && s.By != nil, ",", "") + byColumns(s.By)
	text += phrase.Either(len(rows) > 0, withIntervals(s.Level), ".")
	var sizes []float64
	for _, r := range rows {
		sizes = append(sizes, r.N)
	}
	if low, high := rangeOf(sizes); low == high {
		text += " " + size(low) + phrase.Either(len(sizes) > 1, " for each.", ".")
	} else if low < high {
		text += " " + size(low) + " to " + count(high) + "."
	}
	if s.Margin > 0 {
		text += " The shaded margin is ±" + plain(s.Margin) + "."
	}
	return text
}

// divided is Panel, divided by the other grouping columns if its lines would crowd each other.
func (s Summary) divided() plots.Figure {
	const mostLines = 4
	whole := s.Panel()
	column, log := s.scale()
	if column < 0 || len(s.By) == 1 || len(whole.Series) <= mostLines && !s.marked() {
		return alone(whole)
	}
	var titles []string
	points := map[string][]Point{}
	for _, p := range s.Points {
		title := groupNameWithout(column, s.By, p.Values)
		if points[title] == nil {
			titles = append(titles, title)
		}
		p.Values = p.Values[column : column+1]
		points[title] = append(points[title], p)
	}
	if len(titles) > 2*mostPanels {
		return alone(whole)
	}
	f := plots.Figure{ShareX: true, ShareY: true}
	for _, title := range titles {
		part := s
		part.By, part.Points = s.By[column:column+1], points[title]
		p := part.along(0, log)
		p.Title = title
		f.Panels = append(f.Panels, p)
	}
	return f
}

const nullRangeName = "random directions (range)"

// ForestPanel gives each group a row, or each series if there are no groups. A row with one estimate
// has it written out at the side.
func (s Summary) ForestPanel() plots.Panel {
	p := s.frame(true)
	rowName := func(p Point) string { return groupName(s.By, p.Values) }
	seriesName := func(p Point) string { return p.Series }
	if len(s.By) == 0 {
		rowName, seriesName = seriesName, rowName
	}
	for _, point := range s.Points {
		if name := rowName(point); !slices.Contains(p.Y.Categories, name) {
			p.Y.Categories = append(p.Y.Categories, name)
		}
	}
	at := func(point Point) float64 { return float64(slices.Index(p.Y.Categories, rowName(point))) }
	p.Series = s.series(at, seriesName)
	if null := s.nullRanges(at); null.X != nil {
		p.Series = append(p.Series, null)
	}
	// The series were built with the rows along X.
	for i, series := range p.Series {
		p.Series[i].X, p.Series[i].Y = series.Y, series.X
	}
	if len(p.Y.Categories) == len(s.Points) {
		writeEstimates(&p)
	}
	return p
}

// writeEstimates puts the one estimate of each row of a forest plot at its side, in the axis's unit.
func writeEstimates(p *plots.Panel) {
	rows := make([]result.Row, len(p.Y.Categories))
	for _, s := range p.Series {
		for i, x := range s.X {
			row := result.New("", "", x)
			if s.Low != nil {
				row.Low, row.High = s.Low[i], s.High[i]
			}
			rows[int(s.Y[i])] = row
		}
	}
	decimals := decimalsFor(rows...)
	if p.X.Percent {
		decimals -= 2
	}
	p.RowNotes = nil
	for _, r := range rows {
		if p.X.Percent {
			r.Estimate, r.Low, r.High = 100*r.Estimate, 100*r.Low, 100*r.High
		}
		p.RowNotes = append(p.RowNotes, bracketed(r, decimals))
	}
}

func (s Summary) rows() []result.Row {
	rows := make([]result.Row, len(s.Points))
	for i, p := range s.Points {
		rows[i] = p.Row
	}
	return rows
}

// frame returns a panel with the statistic's axis, and what is marked on it.
func (s Summary) frame(forest bool) plots.Panel {
	p := plots.Panel{Rules: slices.Clone(s.Rules), Caption: warnings(s.rows()...)}
	if forest {
		p.X = plots.Axis{Label: s.Label, Difference: s.Change}
	} else {
		p.Y = plots.Axis{Label: s.Label, Difference: s.Change}
	}
	for i := range p.Rules {
		p.Rules[i].Vertical = forest
	}
	if s.Margin > 0 {
		p.Strips = []plots.Strip{{Name: "margin", Low: -s.Margin, High: s.Margin, Vertical: forest}}
	}
	return p
}

// series gathers the points that share a name, in the order in which the names first appear.
func (s Summary) series(at func(Point) float64, nameOf func(Point) string) (all []plots.Series) {
	var first []Point
	rows := map[string][]result.Row{}
	for _, p := range s.Points {
		name := nameOf(p)
		if rows[name] == nil {
			first = append(first, p)
		}
		p.Row.At = at(p)
		rows[name] = append(rows[name], p.Row)
	}
	for _, p := range first {
		series := Estimates(nameOf(p), rows[nameOf(p)], s.Level)
		series.Style = p.Style
		all = append(all, series)
	}
	return all
}

func (s Summary) nullRanges(at func(Point) float64) plots.Series {
	null := plots.Series{Name: cmp.Or(s.NullName, nullRangeName), Style: plots.Grey}
	for _, p := range s.Points {
		if low, high := rangeOf(p.Null); low <= high {
			null.X, null.Low, null.High = append(null.X, at(p)), append(null.Low, low), append(null.High, high)
		}
	}
	return null
}

// rangeOf returns NaN if there is no finite value.
func rangeOf(values []float64) (low, high float64) {
	if !slices.ContainsFunc(values, func(v float64) bool { return !math.IsInf(v, 0) }) {
		return math.NaN(), math.NaN()
	}
	return slices.Min(values), slices.Max(values)
}

// scale returns the grouping column with the most values, three at least, that are all numbers and
// far enough apart to be seen on a linear or else a log axis. It returns -1 if there is none.
func (s Summary) scale() (column int, log bool) {
	column, most := -1, 2
	for c := range s.By {
		var values, logs []float64
		for _, p := range s.Points {
			values = append(values, numberIn(p.Values[c]))
		}
		slices.Sort(values)
		values = slices.Compact(values)
		for _, v := range values {
			logs = append(logs, math.Log(v))
		}
		linear := spreadOut(values)
		if len(values) > most && (linear || spreadOut(logs)) {
			column, log, most = c, !linear, len(values)
		}
	}
	return column, log
}

// spreadOut reports whether sorted values are finite, and no two nearer than a 30th of their mean gap.
func spreadOut(values []float64) bool {
	for i := 1; i < len(values); i++ {
		least := (values[len(values)-1] - values[0]) / float64(len(values)-1) / 30
		apart := values[i]-values[i-1] >= least // false for NaN, which stands for a value that is no number
		if !apart || math.IsInf(least, 0) {
			return false
		}
	}
	return true
}
