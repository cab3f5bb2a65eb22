package probefile

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/direction"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/table"
)

// Check refuses outputs that clash with each other, with the inputs or with the command's other files.
func (p Paths) Check(others []string) error {
	if p.Apply != "" && p.Save != "" {
		return fault.Usage("--apply fits no direction, so --save has none to write; use one")
	}
	taken := slices.Concat(others, p.Inputs())
	for _, out := range []string{p.Save, p.SaveScores} {
		if out == "-" {
			return fault.Usage("stdout carries the estimates, so --save and --save-scores need a file name, not -")
		}
		isOut := func(other string) bool { return other != "" && isSameFile(out, other) }
		if out != "" && slices.ContainsFunc(taken, isOut) {
			return fault.Usage("%s is already an input or output of this command, and would be lost; "+
				"save under another name", out)
		}
		taken = append(taken, out)
	}
	return nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

// Write saves the directions, which were fitted to label, and the scores, where Paths asks for them.
func (p Paths) Write(groups []probeGroup, label table.Factor) error {
	fitted, scored := groups, groups
	if groups[0].Result.Transfer != nil {
		fitted, scored = transferred(groups)
	}
	return cmp.Or(p.writeDirections(fitted, option.Label.Format(label)), p.writeScores(scored))
}

// transferred returns a group for each value that was fitted on, named as --by would name it, and one for each
// cell, whose term stands as its rows' fold.
func transferred(groups []probeGroup) (fitted, scored []probeGroup) {
	for _, g := range groups {
		t, by := g.Result.Transfer, append(slices.Clip(g.By), g.Result.Spec.Transfer)
		for train, cells := range t.Cells {
			values := append(slices.Clip(g.Values), t.Values[train])
			fitted = append(fitted, probeGroup{By: by, Values: values, Result: cells[train]})
			for test, cell := range cells {
				named := *cell
				named.Folds = slices.Clone(cell.Folds)
				for i, fold := range named.Folds {
					if fold != "" {
						named.Folds[i] = t.Term(train, test)
					}
				}
				scored = append(scored, probeGroup{Result: &named})
			}
		}
	}
	return fitted, scored
}

func (p Paths) writeDirections(groups []probeGroup, label string) error {
	if p.Save == "" {
		return nil
	}
	saved := make([]direction.Saved, len(groups))
	for i, g := range groups {
		saved[i] = direction.Saved{
			Direction: g.Result.Direction, Group: g.Label(), Layer: g.Result.Layer,
			Label: label, Method: g.Result.Fitted,
		}
	}
	return direction.Save(p.Save, saved...)
}

// writeScores writes the scored rows, group by group, with the columns fold and score. An input
// column that has one of those names gains the prefix "input.".
func (p Paths) writeScores(groups []probeGroup) error {
	if p.SaveScores == "" {
		return nil
	}
	var all []*table.Column
	for _, name := range groups[0].Result.Table.Names() {
		if strings.EqualFold(name, "fold") || strings.EqualFold(name, "score") {
			name = "input." + name
		}
		all = append(all, table.NewColumn(name, table.Text, 0))
	}
	folds, scores := table.NewColumn("fold", table.Text, 0), table.NewColumn("score", table.Number, 0)
	for _, g := range groups {
		for i, fold := range g.Result.Folds {
			if fold == "" {
				continue
			}
			for c, column := range all {
				column.Add(g.Result.Table.Cell(i, c))
			}
			folds.Add(fold)
			scores.AddNumber(g.Result.Scores[i])
		}
	}
	all = slices.DeleteFunc(all, func(c *table.Column) bool {
		return p.Activations == "" && strings.EqualFold(c.Name, analysis.ActivationColumn) // only a placeholder
	})
	t := table.New(nil, append(all, folds, scores)...)
	return atomicfile.Write(p.SaveScores, func(w io.Writer) error {
		return render.Table(w, t, render.Options{Format: "csv"})
	})
}
