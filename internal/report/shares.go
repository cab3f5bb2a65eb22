package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/plots"
)

// The panels on trigger and carry. Each function returns nil if the study did not measure its subject.

func shareAxis() plots.Axis {
	return plots.Axis{Label: "Share of the arms’ gap", Include: []float64{0, 1}}
}

func sharesPanel(a *wording.Account) *plots.Panel {
	if !a.Carry.Judged() {
		return nil
	}
	criteria, found := a.Design.Criteria, a.Carry.Shares.Result
	p := &plots.Panel{
		Title: verdictTitle(a.Verdict(wording.Carry)), Y: shareAxis(), X: plots.Axis{Label: "What is swapped"},
		Rules: []plots.Rule{minimum(criteria.Share), {Name: "floor", At: criteria.ShareFloor}},
	}
	var rows []result.Row
	add := func(name string, row result.Row) {
		row.At = float64(len(rows))
		rows, p.X.Categories = append(rows, row), append(p.X.Categories, name)
	}
	add("marker", a.Trigger.Shares.Result.Trigger)
	add("direction", found.Real.Mean)
	for _, subspace := range a.Carry.Subspaces {
		add(fmt.Sprint("rank ", subspace.Rank), subspace.Mean)
	}
	add(analysis.Patch, a.Carry.Patch.Mean)

	points := figure.Estimates("", rows, criteria.Level)
	points.Shape, points.Style = plots.Points, plots.Blue
	random := plots.Series{Name: "random directions", Shape: plots.Points, Style: plots.Grey, Y: found.NullShares}
	random.X = slices.Repeat([]float64{float64(slices.Index(p.X.Categories, "direction"))}, len(random.Y))
	p.Series, p.Caption = []plots.Series{points, random}, a.SharesLegend(rows)
	return p
}

func swapSearchPanel(a *wording.Account) *plots.Panel {
	lines := a.SwapSearch.Lines
	if !a.Carry.Judged() || lines == nil || math.IsNaN(lines[0].Rows[0].Estimate) {
		return nil
	}
	p := &plots.Panel{
		Title: "The search for carry’s layer", Caption: a.SwapSearchLegend(),
		X: layerAxis(a.Design.Depth, 1), Y: shareAxis(),
		Rules: []plots.Rule{layerRule("chosen", a.Carry.Direction.Layer)},
	}
	for _, line := range lines {
		s := plots.Series{Name: strings.ReplaceAll(line.Name, "-", " ")}
		for _, row := range line.Rows {
			s.X, s.Y = append(s.X, row.At), append(s.Y, row.Estimate)
		}
		p.Series = append(p.Series, s)
	}
	return p
}
