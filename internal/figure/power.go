package figure

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// Power draws power against the true effect for a given number of items, and against the number of
// items for a given effect.
func Power(r *analysis.PowerResult) plots.Figure {
	sd := r.Spec.SD
	test, spread := "a two-sided test", "the paired difference has SD "+plain(sd)
	power := func(n, effect float64) (float64, error) { return did.Power(effect, sd/math.Sqrt(n), r.Level) }
	mde := r.MDE
	if r.Spec.Binary {
		test, spread, mde = "McNemar’s exact two-sided test", phrase.Percent(sd*sd)+" of pairs differ", r.ExactMDE
		power = func(n, effect float64) (float64, error) {
			return did.ExactPower(int(math.Round(n)), min(sd*sd*(1+1e-15), 1), effect, r.Level)
		}
	}
	f := plots.Figure{ShareY: true}
	f.Caption = fmt.Sprintf("Power of %s at α = %s, where %s.", test, plain(1-r.Level), spread)
	if mde != nil {
		n, end := float64(r.Spec.N), 1.8*r.MDE.Estimate
		if r.Spec.Binary { // no more pairs can gain than differ
			end = min(end, sd*sd)
		}
		p := powerPanel(r, end, func(effect float64) (float64, error) { return power(n, effect) })
		p.Title, p.X.Label = "With "+count(n)+" items", "True difference"
		if !math.IsNaN(mde.Estimate) {
			name := "MDE = " + rounded(mde.Estimate, decimalsFor(*mde))
			p.Rules = append(p.Rules, plots.Rule{Name: name, At: mde.Estimate, Vertical: true})
		}
		f.Panels = append(f.Panels, p)
	}
	if r.NRequired != nil {
		needed := r.NRequired.Estimate
		p := powerPanel(r, 2.5*needed, func(n float64) (float64, error) { return power(n, r.Spec.Effect) })
		p.Title, p.X.Label = "For a true difference of "+plain(r.Spec.Effect), "Number of items"
		p.Rules = append(p.Rules, plots.Rule{Name: size(needed), At: needed, Vertical: true})
		f.Panels = append(f.Panels, p)
	}
	return f
}

// powerPanel draws a curve from 0 to end.
func powerPanel(r *analysis.PowerResult, end float64, powerAt func(x float64) (float64, error)) plots.Panel {
	const steps = 100
	curve := plots.Series{Shape: plots.Line}
	for i := 1; i <= steps; i++ {
		x := end * float64(i) / steps
		if power, err := powerAt(x); err == nil {
			curve.X, curve.Y = append(curve.X, x), append(curve.Y, power)
		}
	}
	return plots.Panel{
		X:      plots.Axis{Include: []float64{0}},
		Y:      plots.Axis{Label: "Power", Include: []float64{0, 1}},
		Series: []plots.Series{curve},
		Rules:  []plots.Rule{{Name: phrase.ExactPercent(r.Power) + " power", At: r.Power}},
	}
}
