package catalog

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// Analyse runs an analysis as the settings ask: with their counts, on each group, and with p adjusted across the
// groups. It returns what analysis.ByGroup does.
func Analyse[R analysis.Result](
	t *table.Table, s Settings, run func(t *table.Table, o analysis.Options, group, groups int) (R, error),
) (groups []analysis.Group[R], rows []result.Row, err error) {
	var notes result.Notes
	s.Selected = slices.Clone(s.By)
	for _, condition := range s.Where {
		s.Selected = append(s.Selected, condition.Column)
	}
	if s.Count != "" {
		if t, err = analysis.Counted(t, &s.Options, &notes); err != nil {
			return nil, nil, err
		}
	}
	groups, rows, err = analysis.ByGroup(t, s.By, s.InTurn, func(t *table.Table, group, groups int) (R, error) {
		return run(t, s.Options, group, groups)
	})
	if err == nil && s.Adjust != "" {
		err = adjust(groups, rows, s)
	}
	for i := range rows {
		rows[i].Notes.Join(notes)
	}
	return groups, rows, err
}

// adjust replaces the groups' rows by their adjusted ones.
func adjust[R analysis.Result](groups []analysis.Group[R], rows []result.Row, s Settings) error {
	method, results := stats.Holm, make([]R, len(groups))
	if s.Adjust == "bh" {
		method = stats.BenjaminiHochberg
	}
	for k, g := range groups {
		results[k] = g.Result
	}
	// A group that could not be analysed was tried all the same, so it joins each family with a p of 1.
	analysed := func(r result.Row) bool { return r.Statistic != analysis.NotAnalysed }
	failed := len(slices.DeleteFunc(slices.Clone(rows), analysed))
	adjusted, err := analysis.Adjust(results, func(p []float64) ([]float64, error) {
		each := max(1, len(p)/len(groups))
		all, err := method(slices.Concat(p, slices.Repeat([]float64{1}, failed*each)))
		return all[:min(len(all), len(p))], err
	}, s.Options)
	for _, own := range adjusted {
		for rows[0].Statistic == analysis.NotAnalysed {
			rows = rows[1:]
		}
		for i, row := range own {
			row.Group = rows[i].Group
			rows[i] = row
		}
		rows = rows[len(own):]
	}
	return err
}
