package stats

import (
	"fmt"
	"math"
)

// Draws controls a test that draws at random when there are too many arrangements to list. The same
// Seed gives the same result on any number of cores.
type Draws struct {
	N    int // the number of draws, at least 1
	Seed uint64
	// Progress, if not nil, is told how many draws are done. It is called from several goroutines.
	Progress func(done, total int)
}

func (d Draws) valid() error {
	if d.N < 1 {
		return fmt.Errorf("%d random draws are too few; ask for at least 1", d.N)
	}
	return nil
}

// A Test is a p-value and how it was found.
type Test struct {
	P     float64
	Exact bool // every arrangement was counted
	Draws int  // the number of random draws behind P, which is then at least 1/(Draws + 1); otherwise 0
}

// describe says how the p of the test of that name was found.
func (t Test) describe(name string, alt Alternative) string {
	if t.Exact {
		name = "exact " + name
	} else if t.Draws > 0 {
		name = fmt.Sprintf("%d %s", t.Draws, name)
	}
	if alt != TwoSided {
		name += ", " + alt.String()
	}
	return "p: " + name
}

// A tally counts statistics, centred on 0 under the null, that are as extreme as the observed one.
type tally struct {
	alt                 Alternative
	observed, tolerance float64
	extreme, all        int
}

func (t *tally) add(statistic float64) {
	beyond := math.Abs(statistic) - math.Abs(t.observed)
	switch t.alt {
	case Less:
		beyond = t.observed - statistic
	case Greater:
		beyond = statistic - t.observed
	}
	t.all++
	if beyond >= -t.tolerance {
		t.extreme++
	}
}

func (t *tally) exact() Test { return Test{P: float64(t.extreme) / float64(t.all), Exact: true} }

// sampled counts the observed statistic as one more draw, so p is never 0 (Phipson and Smyth 2010).
func (t *tally) sampled(draws []float64) Test {
	for _, statistic := range draws {
		t.add(statistic)
	}
	return Test{P: float64(t.extreme+1) / float64(t.all+1), Draws: t.all}
}
