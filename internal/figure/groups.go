package figure

import (
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

// mostPanels is the number of groups beyond which one summary takes the place of a panel for each.
const mostPanels = 12

// facets gives each group a panel, on shared axes, with its name as the title. caption says what all of them show.
func facets[R analysis.Result](
	groups []analysis.Group[R], panel func(R) plots.Panel, caption func(R) string,
) plots.Figure {
	f := plots.Figure{ShareX: true, ShareY: true}
	for _, g := range groups {
		p := panel(g.Result)
		p.Title = groupTitle(g.By, g.Values)
		f.Panels, f.Caption = append(f.Panels, p), caption(groups[0].Result)
	}
	return f
}

// alone is the figure of one panel, wide if long names would leave a forest plot no room.
func alone(p plots.Panel) plots.Figure {
	f := plots.Figure{Panels: []plots.Panel{p}}
	if slices.ContainsFunc(p.Y.Categories, func(name string) bool { return len(name) > 32 }) {
		f.Width = plots.Wide
	}
	return f
}

// groupName gives a word alone, and a number or truth value with its column: "honest, layer 12".
func groupName(columns, values []string) string {
	names := slices.Clone(values)
	for i, value := range values {
		switch {
		case value == "":
			names[i] = "no " + columns[i]
		case isNumber(value):
			names[i] = spoken(columns[i]) + " " + signed(value)
		case len(value) == 1 || slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(value)):
			names[i] = spoken(columns[i]) + " " + value
		}
	}
	return strings.Join(names, ", ")
}

// groupTitle is groupName with a capital, unless it starts with the user's own word.
func groupTitle(columns, values []string) string {
	name := groupName(columns, values)
	if len(values) > 0 && !strings.HasPrefix(name, values[0]) {
		return phrase.Capital(name)
	}
	return name
}

// groupNameWithout names a group by all columns but one, which is drawn along an axis.
func groupNameWithout(column int, columns, values []string) string {
	without := func(list []string) []string { return slices.Delete(slices.Clone(list), column, column+1) }
	return groupName(without(columns), without(values))
}

// Estimates returns rows as a series along their At, with their intervals.
func Estimates(name string, rows []result.Row, level float64) plots.Series {
	s := plots.Series{Name: name, IntervalName: phrase.Interval(level)}
	for _, r := range rows {
		s.X, s.Y = append(s.X, r.At), append(s.Y, finite(r.Estimate))
		s.Low, s.High = append(s.Low, r.Low), append(s.High, r.High)
	}
	if !slices.ContainsFunc(rows, hasInterval) {
		s.Low, s.High = nil, nil
	}
	return s
}

func hasInterval(r result.Row) bool { return !math.IsNaN(r.Low) && !math.IsNaN(r.High) }

// finite makes an infinite x missing.
func finite(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

// outcomeLabel names the mean of a column.
func outcomeLabel(column string) string {
	if slices.Contains([]string{"correct", "is_correct", "acc", "accuracy"}, strings.ToLower(column)) {
		return "accuracy"
	}
	return "mean " + spoken(column)
}

// doubtful reports whether the analysis warned that the row's interval overstates the certainty.
func doubtful(r result.Row) bool {
	return r.Notes.Has("small_sample", "no_spread", "no_items", analysis.NoChangeNote, "constant")
}

// warnings returns what the rows' notes found, as lines of a caption: one for each kind of note.
func warnings(rows ...result.Row) string {
	var first result.Notes
	varied := map[result.Code]bool{}
	for _, r := range rows {
		for _, note := range r.Notes {
			i := slices.IndexFunc(first, func(n result.Note) bool { return n.Code == note.Code })
			if i >= 0 {
				varied[note.Code] = varied[note.Code] || first[i].Finding != note.Finding
			} else if note.Finding != "" {
				first = append(first, note)
			}
		}
	}
	lines := []string{Caveat(rows...)}
	for _, note := range first {
		finding := note.Finding
		if varied[note.Code] {
			finding = "for one estimate, " + finding + "; likewise for others"
		}
		lines = append(lines, typeset(phrase.Sentence(finding)))
	}
	return phrase.Joined("\n", lines...)
}

// Caveat returns a sentence for a caption if an interval is doubtful, since a figure travels without the notes.
func Caveat(rows ...result.Row) string {
	switch {
	case !slices.ContainsFunc(rows, doubtful):
		return ""
	case len(rows) == 1:
		return "The interval rests on little data and may be too narrow."
	}
	return "Some intervals rest on little data and may be too narrow."
}
