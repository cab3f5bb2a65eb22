// Package did estimates a difference-in-differences, and says what effect a design can detect and how
// many items an effect needs. No function changes its arguments.
package did

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/stats"
)

// An Arm holds each item's outcome under two conditions. Position i is the same item in both arms. An
// item that an arm lacks is NaN there, so the arms may share all their items, some or none.
type Arm struct{ Before, After []float64 }

// Estimate returns the mean of After − Before in the other arm, minus the same in the reference arm. An item
// counts in an arm when it has both conditions there.
//
// It is a stats.Contrast, with the interval of stats.Mean. Independent outcomes of 0 and 1 get a t interval
// instead, after each arm is given two more items of its own, which changed by +1 and −1. Rare changes are
// otherwise covered far too seldom.
//
// It fails as stats.Contrast does, and if an arm has fewer than two items.
func Estimate(reference, other Arm, d stats.Design, o stats.Options) (stats.Summary, error) {
	for k, arm := range []Arm{reference, other} {
		items := 0
		for i := 0; i < min(len(arm.Before), len(arm.After)) && items < 2; i++ {
			if !math.IsNaN(arm.Before[i]) && !math.IsNaN(arm.After[i]) {
				items++
			}
		}
		if items < 2 && d.Counts == nil {
			return stats.Summary{}, fmt.Errorf("the %s arm needs at least 2 items with both conditions, and has %d",
				[]string{"reference", "other"}[k], items)
		}
	}
	return stats.Contrast([]stats.Term{
		{Weight: -1, Before: reference.Before, After: reference.After},
		{Weight: 1, Before: other.Before, After: other.After},
	}, d, o)
}
