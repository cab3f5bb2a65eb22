package analysis

import (
	"math"

	"github.com/sbstat/sbstat/internal/result"
)

// Adjust fills PAdjusted by method, such as stats.Holm. The rows of one statistic that have a p-value
// are one family.
func Adjust(rows []result.Row, method func(p []float64) ([]float64, error)) error {
	families := map[string][]*result.Row{}
	for i, row := range rows {
		if !math.IsNaN(row.P) {
			families[row.Statistic] = append(families[row.Statistic], &rows[i])
		}
	}
	for _, family := range families {
		p := make([]float64, len(family))
		for i, row := range family {
			p[i] = row.P
		}
		adjusted, err := method(p)
		if err != nil {
			return err
		}
		for i, row := range family {
			row.PAdjusted = adjusted[i]
		}
	}
	return nil
}
