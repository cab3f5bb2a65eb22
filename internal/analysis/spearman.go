package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// SpearmanSpec names two columns to correlate.
type SpearmanSpec struct{ X, Y string }

// SpearmanResult holds a rank correlation and the points behind it, which may be infinite.
type SpearmanResult struct {
	Spec  SpearmanSpec
	Level float64
	X, Y  []float64
	Rho   result.Row
}

// Rows implements Result.
func (r *SpearmanResult) Rows() []result.Row { return []result.Row{r.Rho} }

// Spearman estimates the rank correlation of two columns.
func Spearman(t *table.Table, spec SpearmanSpec, o Options) (*SpearmanResult, error) {
	x, errX := t.Outcomes(spec.X)
	y, errY := t.Outcomes(spec.Y)
	if err := cmp.Or(errX, errY); err != nil {
		return nil, err
	}
	g, err := t.Align(o.Unit, nil, 1, x, y)
	if err != nil {
		return nil, err
	}
	items := g.Complete()
	if len(items) == 0 {
		return nil, errNoItems(g, "both values")
	}
	r := &SpearmanResult{Spec: spec, Level: o.Level, X: table.Pick(g.Values[0], items), Y: table.Pick(g.Values[1], items)}
	if r.Rho, err = rhoRow(r.X, r.Y, table.Pick(g.Clusters, items), o); err != nil {
		return nil, err
	}
	noteDropped(&r.Rho.Notes, g.Dropped+g.Items()-len(items), 0, "")
	return r, nil
}

func rhoRow(x, y []float64, clusters []int, o Options) (result.Row, error) {
	rho, err := stats.Spearman(x, y, clusters)
	if errors.Is(err, stats.ErrConstant) {
		row := result.New("rho", "", math.NaN())
		row.N = float64(len(x))
		row.Notes.Add("constant", "a variable never changes, so ρ is undefined: check the columns named")
		return row, nil
	} else if err != nil {
		return result.Row{}, err
	}
	row := estimateRow("rho", "", rho, stats.FisherInterval(rho, o.Level), len(x), "Fisher's z")
	if math.IsNaN(row.Low) {
		row.SE = math.NaN()
	}
	if clusters != nil {
		row.Method += ", cluster jackknife; p: the same"
		row.P = stats.Estimate{Value: math.Atanh(rho.Value), SE: row.SE / (1 - rho.Value*rho.Value), DF: rho.DF}.P(0, o.Alternative)
		noteNoSpread(&row.Notes, row.SE, clusters)
		return row, nil
	}
	test, err := stats.SpearmanTest(x, y, o.Alternative, o.draws())
	name := "permutations"
	if !test.Exact && test.Draws == 0 {
		name = "t approximation"
	}
	row.P, row.Method = test.P, fmt.Sprintf("%s; %s", row.Method, describeTest(name, test, o.Alternative))
	return row, err
}
