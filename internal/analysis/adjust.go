package analysis

import (
	"math"

	"github.com/sbstat/sbstat/internal/result"
)

// A judged result has a verdict that rests on p-values.
type judged interface {
	// tests returns the rows whose p the verdict uses.
	tests() []*result.Row
	// decide gives the verdict, by their adjusted p where they have one.
	decide(o Options)
}

// Adjust corrects p for multiplicity by method, such as stats.Holm, and returns each result's rows with their
// PAdjusted. The rows of one statistic that have a p-value are one family. Verdicts are given again, by the adjusted p.
func Adjust[R Result](results []R, method func(p []float64) ([]float64, error), o Options) ([][]result.Row, error) {
	rows, families := make([][]result.Row, len(results)), map[string][]*result.Row{}
	for k, r := range results {
		rows[k] = r.Rows()
		for i, row := range rows[k] {
			if !math.IsNaN(row.P) {
				families[row.Statistic] = append(families[row.Statistic], &rows[k][i])
			}
		}
	}
	for _, family := range families {
		p := make([]float64, len(family))
		for i, row := range family {
			p[i] = row.P
		}
		adjusted, err := method(p)
		if err != nil {
			return nil, err
		}
		for i, row := range family {
			row.PAdjusted = adjusted[i]
		}
	}
	for k, r := range results {
		if j, ok := any(r).(judged); ok {
			decideAgain(j, r, rows[k], o)
		}
	}
	return rows, nil
}

// decideAgain hands a result its adjusted p-values, and brings its rows up to date.
func decideAgain(j judged, r Result, rows []result.Row, o Options) {
	for _, test := range j.tests() {
		for _, row := range rows {
			if row.Statistic == test.Statistic {
				test.PAdjusted = row.PAdjusted
			}
		}
	}
	j.decide(o)
	for i, row := range r.Rows() {
		row.PAdjusted = rows[i].PAdjusted
		rows[i] = row
	}
}

// deciding returns the p by which a verdict judges a test: its own, or the adjusted one.
func deciding(test result.Row) float64 { return adjustedLike(test, test.P) }

// adjustedLike corrects another p of the same test by as much as the test's own was.
func adjustedLike(test result.Row, p float64) float64 {
	if test.PAdjusted > test.P && test.P > 0 {
		return min(1, p/test.P*test.PAdjusted)
	}
	return p
}
