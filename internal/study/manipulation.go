package study

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// checkManipulation asks whether steering from −dose to dose moved the last layer's own sense of the
// framing. The residual connection carries the vector there in any case, so that part is taken out.
func (p *protocol) checkManipulation(f *finder, o *captures.Output, dose float64) (*Manipulation, error) {
	readout, err := p.readout()
	if err != nil {
		return nil, err
	}
	if readout.Vector == nil {
		return &Manipulation{Share: math.NaN(), Detail: "the last layer's direction is the steering vector itself, so nothing is left to read"}, nil
	}
	last, err := o.Layer(p.plan.Depth)
	if err != nil {
		return nil, err
	}
	formats, _ := last.Table.Texts("format")
	framings, _ := last.Table.Texts("framing")
	b := query.NewBuilder("alpha", query.Item, "format", "framing", "marker", "readout")
	for s, step := range o.Steps {
		for _, r := range o.Rows[s] {
			b.Add(step.Alpha, r.Item, formats[r.Origin], framings[r.Origin], r.Marker, readout.Score(last.Vectors.Row(r.Origin)))
		}
	}

	q := p.table("readout", b).Cluster("marker")
	m := &Manipulation{}
	m.Gap = find(f, "readout_gap", "Manipulation check: the last layer's natural gap between the framings", func() (*pairedAnswer, error) {
		return q.Where("alpha", 0).Item(query.Item, "format").Paired("readout", framingFactor, "")
	})
	m.Shift = find(f, "readout_shift", "Manipulation check: how far steering moved the last layer", func() (*pairedAnswer, error) {
		return q.Item(query.Item, "format", "framing").Paired("readout", query.Factor("alpha", -dose, dose), "")
	})
	if f.err != nil {
		return nil, f.err
	}
	gap, needed := m.Gap.Result.Diff, p.spec.Criteria.Manipulation
	m.Share = m.Shift.Result.Diff.Estimate / gap.Estimate
	if gap.Low > 0 || gap.High < 0 {
		m.Passed = m.Share >= needed-slack
		m.Detail = fmt.Sprintf("steering moved the last layer's readout by %s times its natural gap, where %s is needed", phrase.Figures(m.Share), phrase.Figures(needed))
	} else {
		m.Detail = "the last layer's readout does not tell the test markers' framings apart, so it cannot show that steering had an effect"
	}
	return m, nil
}

// readout returns the last layer's direction less its component along the steering vector. Its
// Vector is nil if only rounding error remains.
func (p *protocol) readout() (analysis.Direction, error) {
	last, err := p.pairs.Layer(p.plan.Depth)
	if err != nil {
		return analysis.Direction{}, err
	}
	q := query.Query{Table: last.Table, Options: p.options}
	fitted, err := q.Probe(&query.Finding{}, p.plan.Depth, last.Vectors, scoredOn(registration.Test))
	if err != nil {
		return analysis.Direction{}, err
	}
	own, steering := fitted.Direction.Vector, p.plan.Directions[p.plan.Headline]
	along := analysis.Direction{Vector: steering}.Score(own) / plan.Norm(steering)
	rest := make([]float32, len(own))
	for i := range rest {
		rest[i] = float32(float64(own[i]) - along*float64(steering[i]))
	}
	if plan.Norm(rest) < 1e-5*plan.Norm(own) {
		return analysis.Direction{}, nil
	}
	return analysis.Direction{Vector: rest, Midpoint: fitted.Direction.Midpoint}, nil
}
