package logistic

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// patterned returns small whole numbers, many of them 0. Column 2 is constant.
func patterned(rows, width int) (x Dense, positive []bool) {
	for i := range rows {
		row := make([]float32, width)
		for j := range row {
			row[j] = float32(max(0, (i*i*7+j*j*3+i*j*5+i)%11-4) * (j%3 + 1))
		}
		row[2] = 7
		x, positive = append(x, row), append(positive, i*5%7 < 3)
	}
	return x, positive
}

// normal returns multiples of 1/16, to which a large offset can be added without loss.
func normal(seed uint64, rows, width int) (x Dense, positive []bool) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range rows {
		row := make([]float32, width)
		for j := range row {
			row[j] = float32(math.Round(16*rng.NormFloat64()) / 16)
		}
		x, positive = append(x, row), append(positive, float64(row[0])+rng.NormFloat64() > 0.5)
	}
	return x, positive
}

func sparse(x Dense) Sparse {
	s := Sparse{Width: len(x[0]), Rows: make([][]Entry, len(x))}
	for i, row := range x {
		for j, v := range row {
			if v != 0 {
				s.Rows[i] = append(s.Rows[i], Entry{int32(j), v})
			}
		}
	}
	return s
}

func mustFit(t *testing.T, x Features, positive []bool, o Options) Model {
	t.Helper()
	m, err := Fit(x, positive, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// The values are those of scikit-learn 1.9.1's newton-cholesky at a tolerance of 1e-13, after StandardScaler
// where asked, in the original units: the first four weights, the last, and the intercept.
func TestFitMatchesScikitLearn(t *testing.T) {
	const tolerance = 2e-4 // about the search's own × rows / L2
	for _, c := range []struct {
		rows, width int
		o           Options
		want        []float64
	}{
		{40, 4, Options{}, []float64{0.0313455106, 0.0959995393, 0, -0.0604468285, -0.0604468285, -0.6599024811}},
		{40, 4, Options{L2: 0.5, Standardise: true}, []float64{0.0255810446, 0.0908179998, 0, -0.0538181379, -0.0538181379, -0.6413420632}},
		{12, 20, Options{L2: 0.1, Standardise: true}, []float64{0.1516437193, -0.2495867528, 0, -0.0041781479, -0.0602725378, -3.996190936}},
	} {
		dense, positive := patterned(c.rows, c.width)
		for _, x := range []Features{dense, sparse(dense)} {
			m := mustFit(t, x, positive, c.o)
			got := append(slices.Clone(m.Weights[:4]), m.Weights[c.width-1], m.Intercept)
			if !floats.EqualApprox(got, c.want, tolerance) || m.Weights[2] != 0 {
				t.Errorf("%T, %+v: got %v", x, c, got)
			}
			if a, b := m.LogOdds(dense[3]), m.SparseLogOdds(sparse(dense).Rows[3]); !(math.Abs(a-b) < 1e-12) {
				t.Errorf("the log odds of one row are %v and %v", a, b)
			}
		}
	}
}

func TestTheGradientVanishes(t *testing.T) {
	for seed, c := range []struct {
		rows, width int
		l2          float64
	}{{2000, 150, 1}, {30, 200, 1e-6}, {50, 33, 1e9}, {500, 1, 1}} {
		x, positive := normal(uint64(seed), c.rows, c.width)
		m := mustFit(t, x, positive, Options{L2: c.l2})
		gradient := append(floats.ScaleTo(make([]float64, c.width), c.l2, m.Weights), 0)
		for i, row := range x {
			residual := 1 / (1 + math.Exp(-m.LogOdds(row)))
			if positive[i] {
				residual--
			}
			for j, v := range append(slices.Clone(row), 1) {
				gradient[j] += residual * float64(v)
			}
		}
		if slope := floats.Norm(gradient, math.Inf(1)) / float64(c.rows); !(slope < 2e-6) {
			t.Errorf("%+v: a slope of %v", c, slope)
		}
	}
}

func TestUnitsOrderAndClassNamesDoNotMatter(t *testing.T) {
	x, positive := normal(1, 90, 37)
	o := Options{Standardise: true}
	want := mustFit(t, x, positive, o)
	moved, flipped := make(Dense, len(x)), make([]bool, len(x))
	for i, row := range x {
		k := len(x) - 1 - i
		for j, v := range row {
			moved[k] = append(moved[k], (v+500_000)*float32(math.Ldexp(1, 3*j-60)))
		}
		flipped[k] = !positive[i]
	}
	got := mustFit(t, moved, flipped, o)
	for i, row := range x {
		if a, b := want.LogOdds(row), -got.LogOdds(moved[len(x)-1-i]); !(math.Abs(a-b) < 1e-3) {
			t.Fatalf("row %d: log odds of %v became %v", i, a, b)
		}
	}
}

func TestCoresDoNotMatter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, positive := normal(2, 3000, 100)
	want := mustFit(t, x, positive, Options{})
	runtime.GOMAXPROCS(5)
	if got := mustFit(t, x, positive, Options{}); !slices.Equal(got.Weights, want.Weights) {
		t.Error("the weights differ")
	}
}

func TestWithoutFeaturesTheInterceptIsTheLogOdds(t *testing.T) {
	positive := []bool{true, false, false}
	for _, x := range []Features{Dense{{}, {}, {}}, Dense{{3}, {3}, {3}}, Sparse{Rows: make([][]Entry, 3)}} {
		if m := mustFit(t, x, positive, Options{}); m.Intercept != math.Log(0.5) {
			t.Errorf("%v: %+v", x, m)
		}
	}
}

func TestFitRefuses(t *testing.T) {
	two, both := Dense{{1}, {2}}, []bool{false, true}
	for _, c := range []struct {
		x        Features
		positive []bool
		o        Options
		want     string
	}{
		{two, []bool{true, true}, Options{}, "both classes"},
		{Dense{}, nil, Options{}, "both classes"},
		{two, []bool{true, false, true}, Options{}, "3"},
		{Dense{{1}, {2, 3}}, both, Options{}, "row 1 has 2 values"},
		{Dense{{1, 1}, {2, float32(math.NaN())}}, both, Options{}, "column 1"},
		{Dense{{float32(math.Inf(1))}, {2}}, both, Options{}, "column 0"},
		{Sparse{1, [][]Entry{{{1, 1}}, nil}}, both, Options{}, "row 0 has column 1"},
		{Sparse{2, [][]Entry{nil, {{1, 1}, {1, 1}}}}, both, Options{}, "row 1 has column 1"},
		{Sparse{-1, [][]Entry{nil, nil}}, both, Options{}, "width"},
		{two, both, Options{L2: -1}, "penalty"},
		{two, both, Options{Tolerance: math.NaN()}, "tolerance"},
	} {
		if _, err := Fit(c.x, c.positive, c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	x, positive := normal(3, 50, 5)
	if _, err := Fit(x, positive, Options{Tolerance: 1e-30}); !errors.Is(err, ErrNotConverged) {
		t.Errorf("a tolerance below rounding: %v", err)
	}
}
