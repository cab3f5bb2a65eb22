package analysis

import (
	"cmp"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// itemResponse measures a sweep whose doses are paired by item.
type itemResponse struct{ *sweep }

func (r itemResponse) mean(dose int, o Options) (result.Row, error) {
	return meanRow("", r.outcomes[dose], r.units, o)
}

func (r itemResponse) change(from, to int, o Options) (stats.Summary, error) {
	return changeOf(r.outcomes[from], r.outcomes[to], r.units, o)
}

func (r itemResponse) trend(o Options) (stats.Summary, error) {
	return stats.Trend(r.doses, r.outcomes, r.design(o), o.stats())
}

func (r itemResponse) control(other otherDirection, o Options) (effect, diff stats.Summary, err error) {
	effect, err = changeOf(other.low, other.high, r.units, o)
	items := table.Complete(other.low, other.high)
	own := did.Arm{Before: numeric.Pick(r.outcomes[0], items), After: numeric.Pick(r.outcomes[r.last()], items)}
	its := did.Arm{Before: numeric.Pick(other.low, items), After: numeric.Pick(other.high, items)}
	d := r.pick(items).design(o)
	var errDiff error
	switch { // an end that both share, as they do dose 0, cancels
	case !anyChange(changesOf(own.Before, its.Before)):
		diff, errDiff = stats.Paired(own.After, its.After, d, o.stats())
	case !anyChange(changesOf(own.After, its.After)):
		diff, errDiff = stats.Paired(its.Before, own.Before, d, o.stats())
	default:
		diff, errDiff = stats.Contrast([]stats.Term{
			{Weight: -1, Before: own.Before, After: own.After}, {Weight: 1, Before: its.Before, After: its.After},
		}, d, o.stats())
	}
	return effect, diff, cmp.Or(err, errDiff)
}

// wrongWay gives the share of the items whose own slope goes against what is expected.
func (r itemResponse) wrongWay(expect stats.Alternative, o Options) (*result.Row, error) {
	wrong, err := stats.Slopes(r.doses, r.outcomes)
	if err != nil {
		return nil, err
	}
	for i, slope := range wrong {
		wrong[i] = indicator(slope > 0 && expect == stats.Less || slope < 0 && expect == stats.Greater)
	}
	o.scale = unitRange()
	s, err := meanOf(wrong, r.units, o)
	s.Method = "share of the items whose own slope has the wrong sign, noise included; " + s.Method
	row := o.row("wrong_way", "", s)
	return &row, err
}
