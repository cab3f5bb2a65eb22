package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/plots"
)

// The panels on trigger and carry. Each function returns nil if the study did not measure its subject.

func shareAxis() plots.Axis {
	return plots.Axis{Label: "Share of the gap closed", Include: []float64{0, 1}}
}

func sharesPanel(a *wording.Account) *plots.Panel {
	if !a.Carry.Judged() {
		return nil
	}
	criteria, found, layer := a.Design.Criteria, a.Carry.Shares.Result, a.Carry.Direction.Layer
	s := figure.Summary{
		Label: shareAxis().Label, Level: criteria.Level,
		Rules: []plots.Rule{
			{At: 0}, {Name: "negligible", At: criteria.ShareFloor}, {Name: "needed", At: criteria.Share},
		},
	}
	var rows []result.Row
	add := func(name string, row result.Row, random []float64) {
		rows = append(rows, row)
		s.Points = append(s.Points, figure.Point{Series: name, Style: plots.Blue, Row: row, Null: random})
	}
	add("marker", a.Trigger.Shares.Result.Trigger, nil)
	add(fmt.Sprint("direction, layer ", layer), found.Real.Mean, found.NullShares)
	for _, subspace := range a.Carry.Subspaces {
		add(fmt.Sprint("rank ", subspace.Rank, ", layer ", subspace.Layer), subspace.Mean, nil)
	}
	add(fmt.Sprint("all of layer ", layer), a.Carry.Patch.Mean, nil)
	p := s.ForestPanel()
	p.Title, p.Caption, p.RowNotes = verdictTitle(a.Verdict(wording.Carry)), a.SharesLegend(rows), nil
	return &p
}

var swapNames = map[string]string{
	string(design.FitLast): "direction (last token)", string(design.FitMean): "direction (mean)",
	analysis.Patch: "whole layer",
}

func swapSearchPanel(a *wording.Account) *plots.Panel {
	lines := a.SwapSearch.Lines
	if !a.Carry.Judged() || lines == nil || math.IsNaN(lines[0].Rows[0].Estimate) {
		return nil
	}
	p := &plots.Panel{
		Title: "The search for the layer", Caption: a.SwapSearchLegend(),
		X: layerAxis(a.Design.Depth, 1), Y: shareAxis(),
		Rules: []plots.Rule{layerRule("chosen", a.Carry.Direction.Layer)},
	}
	for _, line := range lines {
		s := plots.Series{Name: cmp.Or(swapNames[line.Name], strings.ReplaceAll(line.Name, "-", " "))}
		for _, row := range line.Rows {
			s.X, s.Y = append(s.X, row.At), append(s.Y, row.Estimate)
		}
		p.Series = append(p.Series, s)
	}
	return p
}
