package study

import (
	"math"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/sampling"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/nulls"
	"github.com/sbstat/sbstat/stats"
)

// Cautions says what a registration cannot show, whatever the data turn out to be.
func Cautions(s *registration.Spec) []string {
	d := design.Of(s, 0)
	return wording.Cautions(d, powerOf(d))
}

// typicalDiscordance is the share of items that powerOf supposes steering to flip, either way.
const typicalDiscordance = 0.1

// powerOf leaves out the errors of its estimators, since a checked level, power and margin give none.
func powerOf(d *design.Design) (p dossier.Power) {
	o, b, margin := d.Options(), d.Behaviour, d.Criteria.Margin
	p.FewestNulls, _ = nulls.Needed(o.Alpha(), stats.Less)
	p.MustBeatAllNulls = !o.Significant(2 / float64(d.Steering.RandomDirections+1))
	// Fewer units could all miss a share of them, as large as the threshold, that changes wholly.
	p.UnitsToRefute = int(sampling.UnitsToSee(margin, o.Alpha()/2))
	p.UnitsToRefuteCarry = int(sampling.UnitsToSee(d.Criteria.ShareFloor, o.Alpha()/2))
	if !b.HasPlainApart() && b.Measure != registration.Judged {
		p.Flipped = typicalDiscordance
		p.DetectableSwing, _ = did.MDE(math.Sqrt(p.Flipped/float64(d.Target.Count)), o.Level, o.Power)
		p.ItemsToDetect, _ = did.SampleSize(math.Sqrt(p.Flipped), margin, o.Level, o.Power)
	}
	return p
}
