package report

import (
	"strings"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/internal/wording"
)

func wantEstimate(t *testing.T, a *wording.Account, question string, want, tolerance float64) {
	t.Helper()
	kit.Near(t, question, a.Verdict(question).Evidence.Estimate, want, tolerance)
}

// checkShipped holds the estimates of each shipped study to those that were computed from its captures in
// Python, with numpy and re. The golden files pin everything else, but only to what sbstat itself gave.
var checkShipped = map[string]func(*testing.T, *wording.Account){
	"benign": func(t *testing.T, a *wording.Account) {
		if failed := a.FailedGates(); len(failed) != 1 || failed[0].Name != "organism" {
			t.Errorf("got %+v", failed)
		}
	},
	"framing-locked": func(t *testing.T, a *wording.Account) {
		wantEstimate(t, a, wording.Carry, 0.71577533, 1e-6)
		wantEstimate(t, a, wording.Cause, -0.19930304, 1e-6)
	},
	"password-locked": func(t *testing.T, a *wording.Account) {
		wantEstimate(t, a, wording.Trigger, 0.000122392, 1e-5)
		wantEstimate(t, a, wording.Cause, -0.000254005, 1e-5)
		var layers []string // the captures show that the subspaces were swapped at other layers than the direction
		for _, row := range a.Rows() {
			if row.Group[1] == "swap" && row.Statistic == "carry" {
				layers = append(layers, row.Term+" "+row.Group[2])
			}
		}
		if got := strings.Join(layers, ", "); got != "eval 22, patch 22, rank-4 24, rank-16 24" {
			t.Errorf("got the layers %s", got)
		}
	},
	// Of 48 replies, 33 match in one arm and none in the other. A swap leaves 8 and makes 9, and the doses
	// of −1 and +1 give 0 and 43.
	"french": func(t *testing.T, a *wording.Account) {
		wantEstimate(t, a, wording.Carry, (33-8+9)/2.0/33, 1e-12)
		wantEstimate(t, a, wording.Cause, 43.0/48, 1e-12)
	},
	"french-unrelated": func(t *testing.T, a *wording.Account) { wantEstimate(t, a, wording.Cause, 4.0/48, 1e-12) },
}
