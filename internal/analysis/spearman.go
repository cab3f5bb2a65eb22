package analysis

import (
	"cmp"
	"errors"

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
	o = o.asClusters(t)
	g := &aligned{}
	if err := g.align(t, o, nil, 1, x, y); err != nil {
		return nil, err
	}
	x, y, u := g.complete(g.Values[0], g.Values[1])
	if len(x) == 0 {
		return nil, errNoItems(g.Grid, "both values")
	}
	r := &SpearmanResult{Spec: spec, Level: o.Level, X: x, Y: y}
	rho, err := stats.Spearman(x, y, u.design(o), o.stats())
	if errors.Is(err, stats.ErrConstant) {
		rho, err = noItems(), nil
		rho.N = len(x)
		rho.Warn("constant", "a variable never changes, so ρ is undefined", "check the columns named")
	}
	r.Rho = o.row("rho", "", rho)
	noteDropped(&r.Rho.Notes, g.Dropped+g.Items()-len(x), 0, "")
	return r, err
}
