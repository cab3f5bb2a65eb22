package plots

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func labelsOf(a Axis, values ...float64) (labels []string, at []float64) {
	s := newScale(a, extentOf(values))
	for _, t := range s.ticks(190, func(label string) float64 { return small.width(label) + 4 }) {
		if t.label != "" {
			labels, at = append(labels, t.label), append(at, t.value)
		}
	}
	return labels, at
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		log       bool
		low, high float64
		want      string
	}{
		{false, 0, 1, "0.0 0.2 0.4 0.6 0.8 1.0"},
		{false, -0.25, 0.31, "−0.2 −0.1 0.0 0.1 0.2 0.3"},
		{false, 1, 3, "1 2 3"},
		{false, 1, 32, "0 5 10 15 20 25 30"},
		{false, 0, 0, "−1.0 −0.5 0.0 0.5 1.0"},
		{false, 0, 3e-5, "0 1×10⁻⁵ 2×10⁻⁵ 3×10⁻⁵"},
		{true, 1e-4, 3e-2, "10⁻⁴ 10⁻³ 10⁻²"},
		{true, 10, 1000, "10 100 1000"},
		{true, 0.015, 0.3, "0.02 0.05 0.1 0.2"},
		{true, 30, 40, "30 32 34 36 38 40"},
	} {
		if labels, _ := labelsOf(Axis{Log: c.log}, c.low, c.high); strings.Join(labels, " ") != c.want {
			t.Errorf("%g to %g has ticks %q, want %s", c.low, c.high, labels, c.want)
		}
	}
}

func TestEachTickSaysWhereItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, low := Axis{Log: rapid.Bool().Draw(t, "log")}, -maxValue
		if a.Log {
			low = 1 / maxValue
		}
		values := rapid.SliceOfN(rapid.Float64Range(low, maxValue), 1, 2).Draw(t, "values")
		labels, at := labelsOf(a, values...)
		if len(labels) == 0 || len(labels) < 2 && !a.Log {
			t.Fatalf("too few ticks: %q", labels)
		}
		for i, label := range labels {
			if strings.HasPrefix(label, "10") && strings.ContainsAny(label, superscripts) && !strings.Contains(label, "×") {
				label = "1×" + label
			}
			label = strings.Map(func(r rune) rune { plain, _ := lowered(r); return plain }, label)
			read, err := strconv.ParseFloat(strings.NewReplacer("−", "-", "×10", "e").Replace(label), 64)
			if err != nil || math.Abs(read-at[i]) > 1e-14*math.Abs(at[i]) || i > 0 && labels[i] == labels[i-1] {
				t.Fatalf("ticks at %g are labelled %q", at, labels)
			}
		}
	})
}
