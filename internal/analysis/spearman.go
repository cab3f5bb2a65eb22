package analysis

import (
	"cmp"
	"errors"

	"github.com/sbstat/sbstat/internal/numeric"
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
	items := g.Complete()
	if len(items) == 0 {
		return nil, errNoItems(g.Grid, "both values")
	}
	r := &SpearmanResult{Spec: spec, Level: o.Level}
	r.X, r.Y = numeric.Pick(g.Values[0], items), numeric.Pick(g.Values[1], items)
	rho, err := stats.Spearman(r.X, r.Y, g.pick(items).design(o), o.stats())
	if errors.Is(err, stats.ErrConstant) {
		rho, err = noItems(), nil
		rho.N = len(items)
		rho.Warn("constant", "a variable never changes, so ρ is undefined", "check the columns named")
	}
	r.Rho = o.row("rho", "", rho)
	noteDropped(&r.Rho.Notes, g.Dropped+g.Items()-len(items), 0, "")
	return r, err
}
