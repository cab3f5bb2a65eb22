package analysis

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// PowerSpec describes a planned paired comparison. N, Effect or both are set.
type PowerSpec struct {
	SD     float64 // of one item's paired difference
	Binary bool    // SD is the root of a share of discordant pairs
	N      int
	Effect float64
}

// PowerResult holds what N items can detect, and how many items Effect needs.
type PowerResult struct {
	Spec           PowerSpec
	Level, Power   float64
	MDE, NRequired *result.Row
	ExactMDE       *result.Row // for 0/1 outcomes
}

// Rows implements Result.
func (r *PowerResult) Rows() []result.Row { return present(r.MDE, r.ExactMDE, r.NRequired) }

// Power works out a design's minimum detectable effect or its sample size. For 0/1 outcomes it plans for the exact test
// that Paired makes.
func Power(spec PowerSpec, o Options) (r *PowerResult, err error) {
	r = &PowerResult{Spec: spec, Level: o.Level, Power: o.Power}
	if spec.N > 0 {
		err = r.detectable(o)
	}
	if spec.Effect > 0 && err == nil {
		err = r.required(o)
	}
	return r, err
}

const exactTest = ", by McNemar's exact test"

func (r *PowerResult) detectable(o Options) error {
	spec := r.Spec
	se := spec.SD / math.Sqrt(float64(spec.N))
	row, err := mdeRow("", se, float64(spec.N), o)
	row.SE, r.MDE = se, &row
	if err != nil || !spec.Binary {
		noteFewPlanned(&row.Notes, spec.N)
		return err
	}
	exact := result.New("mde_exact", "", math.NaN())
	exact.N, exact.Method, r.ExactMDE = row.N, row.Method+exactTest, &exact
	row.Method += ", by the normal formula, as in the other commands"
	if exact.Estimate, err = did.ExactMDE(spec.N, spec.discordance(), o.Level, o.Power); math.IsNaN(exact.Estimate) {
		exact.Notes.Add("impossible_effect", "so few pairs differ that no effect would be found this often: "+
			"add items, or assume more discordance")
		row.Notes = exact.Notes
	}
	return err
}

func (r *PowerResult) required(o Options) error {
	spec, row := r.Spec, result.New("n_required", "", math.NaN())
	row.Method = fmt.Sprintf("%s power for an effect of %s, two-sided α = %s",
		phrase.ExactPercent(o.Power), phrase.Short(spec.Effect), phrase.Short(o.Alpha()))
	n, err := did.SampleSize(spec.SD, spec.Effect, o.Level, o.Power)
	if spec.Binary {
		row.Method += exactTest
		n, err = did.ExactSampleSize(spec.discordance(), spec.Effect, o.Level, o.Power)
	} else {
		noteFewPlanned(&row.Notes, n)
	}
	row.Estimate, r.NRequired = float64(n), &row
	return err
}

// discordance undoes the root, and the rounding error that it brought.
func (s PowerSpec) discordance() float64 { return math.Round(s.SD*s.SD*1e14) / 1e14 }

func noteFewPlanned(notes *result.Notes, n int) {
	if n < 20 {
		notes.Add("small_sample", "the normal formula is optimistic below 20 items: plan for a few more")
	}
}
