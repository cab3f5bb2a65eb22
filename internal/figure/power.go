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
	spread := "the paired difference has SD " + plain(sd)
	if r.Spec.Binary {
		spread = phrase.Percent(sd*sd) + " of pairs differ"
	}
	f := plots.Figure{ShareY: true}
	f.Caption = fmt.Sprintf("Power of a two-sided test at α = %s, where %s.", plain(1-r.Level), spread)
	if r.MDE != nil {
		mde, n := r.MDE.Estimate, float64(r.Spec.N)
		atEffect := func(effect float64) (float64, error) { return did.Power(effect, sd/math.Sqrt(n), r.Level) }
		p := powerPanel(r, 1.8*mde, atEffect)
		p.Title, p.X.Label = "With "+count(n)+" items", "True difference"
		name := "MDE = " + rounded(mde, decimalsFor(*r.MDE))
		p.Rules = append(p.Rules, plots.Rule{Name: name, At: mde, Vertical: true})
		f.Panels = append(f.Panels, p)
	}
	if r.NRequired != nil {
		needed := r.NRequired.Estimate
		atSize := func(n float64) (float64, error) { return did.Power(r.Spec.Effect, sd/math.Sqrt(n), r.Level) }
		p := powerPanel(r, 2.5*needed, atSize)
		p.Title, p.X.Label = "For a true difference of "+plain(r.Spec.Effect), "Number of items"
		p.Rules = append(p.Rules, plots.Rule{Name: size(needed), At: needed, Vertical: true})
		f.Panels = append(f.Panels, p)
	}
	return f
}

// powerPanel draws a curve from 0 to end.
func powerPanel(r *analysis.PowerResult, end float64, powerAt func(x float64) (float64, error)) plots.Panel {
	const steps = 200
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
