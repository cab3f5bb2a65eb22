package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
)

// A Kind is a way to draw a table.
type Kind string

// The kinds. The zero value is Lines.
const (
	Lines        Kind = "lines"
	Points       Kind = "points"
	Bars         Kind = "bars"
	Heatmap      Kind = "heatmap"
	Distribution Kind = "distribution"
)

// A TableSpec says how to draw a table. A Heatmap needs X, Y and Value, a Distribution X, and the others X and Y.
type TableSpec struct {
	Kind                   Kind
	X, Y, Value, Low, High string   // columns
	Series, By             []string // the columns that make lines, and panels

	Interval   string // what Low and High are
	LogX, LogY bool
	Band       bool        // in place of bars
	Reference  []float64   // levels to rule; the first is the centre of a heatmap
	XRange     *[2]float64 // within which a distribution's bins are chosen
	Wide       bool
}

// Check returns a usage error for columns that the kind lacks or has no place for.
func (s TableSpec) Check() error {
	switch {
	case (s.Low == "") != (s.High == ""):
		return fault.Usage("an interval needs both --low and --high")
	case s.Kind == Heatmap && (s.Y == "" || s.Value == "" || s.Series != nil):
		return fault.Usage("a heatmap takes --x COL --y COL --value COL, and --by in place of --series")
	case s.Kind != Heatmap && s.Value != "":
		return fault.Usage("--value is the colour of a heatmap; add --kind heatmap")
	case s.Kind == Distribution && (s.Y != "" || s.Low != ""):
		return fault.Usage("a distribution takes the score as --x and the class as --series, and no --y or interval")
	case s.Kind != Distribution && s.Y == "":
		return fault.Usage("plot needs --y COL")
	case (s.LogX || s.LogY || s.Band) && slices.Contains([]Kind{Bars, Heatmap, Distribution}, s.Kind):
		return fault.Usage("--log-x, --log-y and --band are for lines and points, not for --kind %s", s.Kind)
	}
	return nil
}

// estimateColumns are the columns of sbstat's own output that hold what was found.
var estimateColumns = []string{"estimate", "se", "ci_low", "ci_high", "p", "p_adjusted", "n"}

// NeedsWhole reports whether Table must be given every column of the input as text, where t holds only
// those that the spec names: because an axis is not all numbers, or is a column of sbstat's own output,
// in which the statistic and the term say what each row is.
func (s TableSpec) NeedsWhole(t *table.Table) bool {
	return slices.ContainsFunc([]string{s.X, s.Y, s.Value}, func(column string) bool {
		_, err := t.Numbers(column)
		return column != "" && err != nil || slices.Contains(estimateColumns, strings.ToLower(column))
	})
}

// A drawing is a table on its way to a figure.
type drawing struct {
	TableSpec
	t         *table.Table
	x, y      coordinate
	values    []float64 // of a heatmap or a distribution
	drawn     []float64 // those of the rows that are drawn
	low, high []float64
	gaps      []int // rows with an x and no y
	notes     result.Notes
}

// Table draws any table of estimates, and returns notes on all that it left out or chose.
//
// sbstat's own output stacks different quantities in one column. So, unless the spec names them,
// each statistic gets a panel, and each term a series where terms would otherwise share one.
func Table(t *table.Table, spec TableSpec) (plots.Figure, result.Notes, error) {
	d := &drawing{TableSpec: spec, t: t}
	rows, err := d.read()
	if err != nil {
		return plots.Figure{}, nil, err
	}
	f := plots.Figure{ShareX: true, ShareY: true}
	if d.Wide {
		f.Width = plots.Wide
	}
	if d.unnamed("statistic") {
		if statistics := d.split(rows, "statistic"); len(statistics) > 1 {
			d.notes.Add("mixed_statistics",
				"the table holds %d statistics, so each has its own panel; to draw one, add --where statistic=%s",
				len(statistics), statistics[0].values[0])
			d.By = append([]string{"statistic"}, d.By...)
			f.ShareX, f.ShareY = !d.isForest() && d.Kind != Distribution, d.isForest()
		}
	}
	if d.unnamed("term") && d.mixesTerms(rows) {
		d.notes.Add("mixed_terms", "each term is drawn apart; to draw one, add --where term=TERM")
		if d.Kind == Heatmap {
			d.By = append(d.By, "term")
		} else {
			d.Series = append(d.Series, "term")
		}
	}
	parts := d.split(rows, d.By...)
	if len(parts) > plots.MaxPanels {
		return f, nil, fault.Usage("--by makes %d panels, and at most %d can be read; draw fewer",
			len(parts), plots.MaxPanels)
	}
	if f.Panels, err = d.panels(parts); err != nil {
		return f, nil, err
	}
	for i, of := range parts {
		f.Panels[i].Title = groupTitle(d.By, of.values)
	}
	keepColours(f.Panels, d.split(rows, d.Series...), d.seriesName)
	f.Caption = d.caption(f.Panels[0])
	return f, d.notes, nil
}

func (d *drawing) panels(parts []part) (panels []plots.Panel, err error) {
	draw := d.panel
	switch d.Kind {
	case Distribution:
		return d.distributions(parts), nil
	case Heatmap:
		draw = d.heatmap
	}
	panels = make([]plots.Panel, len(parts))
	for i := 0; i < len(parts) && err == nil; i++ {
		panels[i], err = draw(parts[i])
	}
	return panels, err
}

// keepColours gives a name one place in every panel, and one colour if there are enough.
func keepColours(panels []plots.Panel, series []part, nameOf func([]string) string) {
	styles := map[string]plots.Style{}
	for i, s := range series {
		styles[nameOf(s.values)] = plots.Blue + plots.Style(i)
	}
	for i := range panels {
		p := &panels[i]
		slices.SortStableFunc(p.Series, func(a, b plots.Series) int { return int(styles[a.Name] - styles[b.Name]) })
		for j, s := range p.Series {
			if len(series) <= int(plots.Black) {
				p.Series[j].Style = styles[s.Name]
			}
		}
		if p.X.Log {
			ruleZeros(p)
		}
	}
}

// caption says what is drawn, in the words of the first panel's labels.
func (d *drawing) caption(p plots.Panel) string {
	subject, by := p.Y.Label, []string{d.X}
	switch {
	case d.Kind == Distribution:
		subject, by = "Distribution of "+spoken(d.X), nil
	case d.Kind == Heatmap:
		subject, by = p.Heatmap.Scale.Label, []string{d.X, d.Y}
	case d.isForest():
		subject, by = p.X.Label, []string{d.Y}
	}
	if slices.Contains(d.By, "statistic") {
		subject = "Estimates"
	}
	ours := func(column string) bool { return column == "term" || column == "statistic" }
	text := subject + byColumns(slices.DeleteFunc(slices.Concat(by, d.Series, d.By), ours))
	if slices.ContainsFunc(p.Series, func(s plots.Series) bool { return s.Low != nil }) {
		text += ", each with its " + phrase.Either(d.Interval == "" && d.Low != "ci_low", "interval from ", "") +
			d.intervalName()
	}
	return text + "."
}

// isForest reports whether Y is text, so that the estimates run along X.
func (d *drawing) isForest() bool { return d.y.categories != nil && d.Kind != Heatmap }

// unnamed reports whether the table has a column that the spec does not use.
func (d *drawing) unnamed(column string) bool {
	named := slices.Concat(d.Series, d.By, []string{d.X, d.Y})
	return slices.Contains(d.t.Names(), column) && !slices.Contains(named, column)
}

// panel draws one part's series.
func (d *drawing) panel(of part) (plots.Panel, error) {
	p := plots.Panel{
		X: plots.Axis{Label: Heading(d.X), Categories: d.x.categories},
		Y: plots.Axis{Label: Heading(d.Y), Categories: d.y.categories},
	}
	var levels []float64
	if d.isForest() {
		p.X, levels = d.measure(d.X, of.rows)
	} else {
		p.Y, levels = d.measure(d.Y, of.rows)
	}
	p.X.Log, p.Y.Log = d.LogX, d.LogY
	for _, level := range levels {
		p.Rules = append(p.Rules, plots.Rule{At: level, Vertical: d.isForest()})
	}
	for _, part := range d.split(of.rows, d.Series...) {
		s, err := d.series(part.rows)
		if err != nil {
			return p, err
		}
		s.Name = d.seriesName(part.values)
		p.Series = append(p.Series, s)
	}
	return p, nil
}

// seriesName passes over an empty term, which in sbstat's output means that none applies.
func (d *drawing) seriesName(values []string) string {
	n := len(values)
	if n > 0 && d.Series[n-1] == "term" && values[n-1] == "" {
		n--
	}
	return contrast(groupName(d.Series[:n], values[:n]))
}

// mixesTerms reports whether some series would join the estimates of different terms.
func (d *drawing) mixesTerms(rows []int) bool {
	for _, series := range d.split(rows, slices.Concat(d.By, d.Series)...) {
		if len(d.split(series.rows, "term")) > 1 {
			return true
		}
	}
	return false
}

// neutral is the value of a statistic at which there is nothing to find.
var neutral = map[string]float64{
	"auroc": 0.5, "baseline": 0.5, "phi": 1, "trend": 0, "rho": 0, "kappa": 0, "ac1": 0, "phi_gap": 0,
	"trigger": 0, "carry": 0, "restoring": 0, "inducing": 0,
}

// changes are the statistics that are a difference of two levels, and so neutral at 0.
var changes = []string{"diff", "auroc_diff", "did", "swing", "control_diff", "gap", "marker_effect"}

// measure returns the axis for a column of values, and the levels to mark on it. An estimate is named
// after its statistic.
func (d *drawing) measure(column string, rows []int) (plots.Axis, []float64) {
	name := column
	if column == "estimate" && slices.Contains(d.t.Names(), "statistic") {
		if statistics := d.split(rows, "statistic"); len(statistics) == 1 {
			name = cmp.Or(statistics[0].values[0], column)
		}
	}
	key := strings.ToLower(name)
	axis := plots.Axis{Label: Heading(name), Difference: slices.Contains(changes, key)}
	if name == "null_rank" { // the rank is in p
		axis.Label = "Real direction’s value"
	}
	level, known := neutral[key]
	known = (known || axis.Difference) && (name != column || d.Kind == Heatmap)
	onLog := d.isForest() && d.LogX || d.LogY
	if known && d.Reference == nil && !onLog {
		return axis, []float64{level}
	}
	return axis, d.Reference
}
