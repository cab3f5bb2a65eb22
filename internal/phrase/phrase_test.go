package phrase

import (
	"math"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Short(-0.012345), "-0.0123"},
		{Figures(-1234.5), "−1230"},
		{Figures(math.Copysign(0, -1)), "0"},
		{Figures(math.NaN()), "undefined"},
		{Percent(0.6666), "66.7%"},
		{Percent(-0.0126), "−1.3%"},
		{Interval(0.9999), "99.99% CI"},
		{ExactPercent(0.07), "7%"},
		{Points(0.0177), "+1.77"},
		{PValue(0.0504), "p = 0.0504"}, // three decimals would make it look significant
		{PValue(0.2), "p = 0.20"},
		{PValue(0.0009), "p < 0.001"},
		{Counted(1, "row") + ", " + Counted(0.0, "row"), "1 row, 0 rows"},
		{Group([]string{"layer", "model"}, []string{"12", "a"}), "layer=12, model=a"},
		{Sentence("a gate failed", "", "it stopped."), "A gate failed; it stopped."},
		{Sentence("study.toml is gone"), "study.toml is gone."},
		{Sentence("p is small"), "p is small."},
		{Sentence(""), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
