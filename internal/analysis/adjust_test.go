package analysis

import (
	"fmt"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

// Holm's method doubles two equal p-values, so it takes 39 random directions to keep them at 0.05.
func TestVerdictsUseTheAdjustedP(t *testing.T) {
	for nulls, want := range map[int]string{38: Inconclusive, 39: Supported} {
		runs := []run{{"real", 0, ones(10)}, {"real", 1, ones(60)}}
		for k := range nulls {
			runs = append(runs, run{fmt.Sprint("random", k), 1, ones(10)})
		}
		results := []Result{
			kit.Must(Dose(sweepOf(100, runs...), rising, byItem())),
			kit.Must(Carry(lock{0.5, 0.9, 0.8, 0.6, 0.05, nulls, 0, 0}.table(), carrySpec, carryOptions("marker"))),
		}
		for _, rows := range kit.Must(Adjust(results, stats.Holm, Defaults())) {
			if verdict := rows[len(rows)-1]; verdict.Verdict != want {
				t.Errorf("%d random directions: %s (%s)", nulls, verdict.Verdict, verdict.Method)
			}
		}
	}
}
