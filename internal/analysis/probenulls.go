package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/probe"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/nulls"
	"github.com/sbstat/sbstat/stats"
)

// rankAmongNulls fills NullRank and NullBand.
//
// Random directions pick up a strong concept too, until their AUROCs all tie with the real one's at 1, so
// the rank is by d′. Under chance a fitted direction's d′ varies more than a random one's wherever folds
// share training rows or rows come in clusters, and the bare rank would find concepts in pure noise. Its p
// is therefore never below that of the AUROC against 0.5.
func (r *ProbeResult) rankAmongNulls(p *probePlan, fit *probe.Fit, o Options) error {
	rank, band := &r.NullRank, &r.NullBand
	*rank, *band = result.New("null_rank", "", math.NaN()), result.New("null_band", "", math.NaN())
	null := probe.Null{
		Kind:     cmp.Or(r.Spec.NullKind, probe.Isotropic),
		Count:    r.Spec.Nulls,
		Seed:     o.Seed,
		Units:    p.shuffleUnits(),
		Progress: o.Progress,
	}
	if null.Count == 0 {
		return nil
	}
	o.Alternative = stats.Greater
	areas, dPrimes, errNulls := fit.Nulls(null)
	chance, errChance := p.areaRow("", "", fit.Scores, o)
	if err := cmp.Or(errNulls, errChance); err != nil {
		return err
	}
	var errRank error
	rank.Estimate, rank.N, band.N = r.AUROC.Estimate, float64(null.Count), float64(null.Count)
	const rounding = 1e-5 // random directions are scored in float32, and one that equals the real one must tie
	dPrime := fit.DPrime()
	rank.P, errRank = nulls.RankP(dPrime-rounding*(1+math.Abs(dPrime)), dPrimes, stats.Greater)
	band.Estimate = numeric.Quantile(slices.Sorted(slices.Values(areas)), 0.95)
	rank.PBound = rank.P == 1/float64(null.Count+1)
	rank.Method = "rank of d′ among " + null.Kind + " directions, greater"
	band.Method = "95th percentile of " + null.Kind + " directions"
	if chance.P > rank.P {
		rank.Method += "; p raised to the AUROC's own against chance"
		rank.P, rank.PBound = chance.P, false
	}
	needed, err := nulls.Needed(o.Alpha(), stats.Greater)
	if null.Count < needed {
		rank.Notes.Add("few_nulls", "with %s, p cannot fall below %s: use --nulls %d or more to reach p ≤ %s",
			phrase.Counted(null.Count, "random direction"), phrase.Short(1/float64(null.Count+1)),
			needed, phrase.Short(o.Alpha()))
	}
	return cmp.Or(err, errRank)
}

// shuffleUnits returns the items if some have several rows, and otherwise the clusters.
func (p *probePlan) shuffleUnits() []int {
	if countClusters(cluster.OneWay(p.items), len(p.rows)) < len(p.rows) {
		return p.items
	}
	return p.clusters
}
