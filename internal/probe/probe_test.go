package probe

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/internal/tensor"
	"github.com/sbstat/sbstat/nulls"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func nullAreas(f *Fit, null Null) []float64 {
	areas, _, err := f.Nulls(null)
	return must(areas, err)
}

// sample returns n rows of alternating classes, which differ by 1 in the first dimension.
// The values are multiples of 1/16, so that adding a large offset loses nothing.
func sample(seed uint64, n, width int) (x tensor.Matrix, positive []bool, units []int) {
	rng := rand.New(rand.NewPCG(seed, 0))
	x = tensor.NewMatrix(n, width)
	for i := range x.Data {
		x.Data[i] = float32(math.Round(16*rng.NormFloat64()) / 16)
	}
	for i := range n {
		x.Row(i)[0] += float32(i % 2)
		positive, units = append(positive, i%2 == 1), append(units, i)
	}
	return x, positive, units
}

func split(positive []bool) Design {
	d := Design{Positive: positive, Fold: make([]int, len(positive)), Folds: 1}
	for i := range len(positive) / 2 {
		d.Fold[i] = Train
	}
	return d
}

// plainArea is the whole pipeline written out slowly. direction may use the training rows.
func plainArea(x tensor.Matrix, d Design, direction func(train []int) []float64) float64 {
	scores := make([]float64, x.Rows)
	for fold := range d.Folds {
		train := d.training(fold)
		w, sizes := direction(train), d.Sizes(train)
		var length float64
		var mean [2]float64
		project := func(i int) (sum float64) {
			for k, v := range w {
				sum += v * float64(x.Row(i)[k])
			}
			return sum
		}
		for _, v := range w {
			length = math.Hypot(length, v)
		}
		for _, i := range train {
			mean[d.class(i)] += project(i) / float64(sizes[d.class(i)])
		}
		var centre float64
		for i := range x.Rows {
			centre += project(i) / float64(x.Rows)
		}
		for _, i := range d.members(fold) {
			scores[i] = (project(i) - centre) / math.Copysign(length, mean[1]-mean[0])
		}
	}
	return countedArea(scores, d)
}

func countedArea(scores []float64, d Design) float64 {
	var wins, pairs float64
	for _, i := range d.Scored() {
		for _, j := range d.Scored() {
			if d.Positive[i] && !d.Positive[j] {
				if pairs++; scores[i] > scores[j] {
					wins++
				} else if scores[i] == scores[j] {
					wins += 0.5
				}
			}
		}
	}
	return wins / pairs
}

func meanDifference(x tensor.Matrix, train []int, positive func(i int) bool) []float64 {
	w := make([]float64, x.Cols)
	for _, i := range train {
		for _, j := range train {
			for k := 0; k < x.Cols && positive(i) && !positive(j); k++ {
				w[k] += float64(x.Row(i)[k] - x.Row(j)[k])
			}
		}
	}
	return w
}

func TestRealAndRandomDirectionsMatchThePlainPipeline(t *testing.T) {
	const seed, count = 7, tensor.BlockRows + 3
	x, positive, units := sample(1, 43, 9)
	for name, d := range map[string]Design{"split": split(positive), "folds": (Design{Positive: positive}).Deal(units, 5, 1)} {
		f := must(Means(x, d))
		want := plainArea(x, d, func(train []int) []float64 {
			return meanDifference(x, train, func(i int) bool { return positive[i] })
		})
		if got := countedArea(f.Scores, d); got != want {
			t.Errorf("%s: AUROC %v, want %v", name, got, want)
		}
		for _, kind := range []string{Isotropic, Covariance, Shuffle} {
			null := Null{Kind: kind, Count: count, Seed: seed}
			for index, got := range nullAreas(f, null) {
				draw := make([]float32, len(d.Fitted())) // those rows come first
				must(0, newMixer(x, d, null).draw(draw, index))
				want := plainArea(x, d, func(train []int) []float64 {
					w := make([]float64, x.Cols)
					switch kind {
					case Isotropic:
						must(0, nulls.Direction(w, 1, seed, index))
					case Shuffle:
						w = meanDifference(x, train, func(i int) bool { return draw[i] == 1 })
					case Covariance:
						for _, i := range train {
							for _, j := range train {
								for k := range w {
									w[k] += float64(draw[i]) * float64(x.Row(i)[k]-x.Row(j)[k])
								}
							}
						}
					}
					return w
				})
				if math.Abs(got-want) > 1e-12 {
					t.Fatalf("%s, %s direction %d: AUROC %v, want %v", name, kind, index, got, want)
				}
			}
		}
	}
}

func TestAFoldNeverAffectsItsOwnDirection(t *testing.T) {
	x, positive, units := sample(2, 40, 6)
	d := (Design{Positive: positive}).Deal(units, 5, 1)
	before := must(Means(x, d))
	for fold := range d.Folds {
		changed := tensor.Matrix{Rows: x.Rows, Cols: x.Cols, Data: slices.Clone(x.Data)}
		flipped := Design{Positive: slices.Clone(positive), Fold: d.Fold, Folds: d.Folds}
		rows := d.members(fold)
		for _, i := range rows[1:] {
			changed.Row(i)[0], flipped.Positive[i] = 1e25, !positive[i]
		}
		if after := must(Means(changed, flipped)); !slices.Equal(after.axes[fold].vector, before.axes[fold].vector) {
			t.Errorf("fold %d: its direction moved with its own rows", fold)
		}
	}
}

func TestAHugeOffsetChangesNothing(t *testing.T) {
	x, positive, units := sample(3, 60, 32)
	moved := tensor.Matrix{Rows: x.Rows, Cols: x.Cols, Data: slices.Clone(x.Data)}
	for i := range moved.Data {
		moved.Data[i] += 500_000
	}
	d := (Design{Positive: positive}).Deal(units, 5, 1)
	f, g := must(Means(x, d)), must(Means(moved, d))
	for i := range f.Scores {
		if math.Abs(f.Scores[i]-g.Scores[i]) > 1e-8 {
			t.Fatalf("row %d: score %v became %v", i, f.Scores[i], g.Scores[i])
		}
	}
	for _, kind := range []string{Isotropic, Covariance, Shuffle} {
		null := Null{Kind: kind, Count: 50}
		if !slices.Equal(nullAreas(f, null), nullAreas(g, null)) {
			t.Errorf("the %s null changed", kind)
		}
	}
}

func TestNullsIgnoreCoresAndCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x, positive, units := sample(4, 50, 20)
	f := must(Means(x, (Design{Positive: positive}).Deal(units, 5, 1)))
	for _, kind := range []string{Isotropic, Covariance, Shuffle} {
		runtime.GOMAXPROCS(1)
		few := nullAreas(f, Null{Kind: kind, Count: 100, Seed: 1})
		runtime.GOMAXPROCS(5)
		if many := nullAreas(f, Null{Kind: kind, Count: 400, Seed: 1}); !slices.Equal(few, many[:100]) {
			t.Errorf("%s directions differ", kind)
		}
	}
}

func TestApplyingASavedDirectionRepeatsTheSplit(t *testing.T) {
	x, positive, _ := sample(5, 60, 12)
	fitted := must(Means(x, split(positive)))
	applied := must(Apply(x.Slice(30, 60), Design{Positive: positive[30:], Fold: make([]int, 30), Folds: 1}, fitted.Direction))
	for i, score := range applied.Scores {
		if math.Abs(score-fitted.Scores[30+i]) > 1e-6 {
			t.Fatalf("row %d: %v, want %v", i, score, fitted.Scores[30+i])
		}
	}
	null := Null{Kind: Isotropic, Count: 50}
	if !slices.Equal(nullAreas(applied, null), nullAreas(fitted, null)) {
		t.Error("the nulls differ")
	}
}

func TestDealKeepsUnitsWholeAndSpreadsClasses(t *testing.T) {
	var positive []bool
	var units []int
	for unit := range 35 { // 10 pairs, 5 positive triples and 20 single negatives
		rows := []bool{false}
		if unit < 10 {
			rows = []bool{false, true}
		} else if unit < 15 {
			rows = []bool{true, true, true}
		}
		positive, units = append(positive, rows...), append(units, slices.Repeat([]int{unit}, len(rows))...)
	}
	d := (Design{Positive: positive}).Deal(units, 5, 1)
	for i := 1; i < len(units); i++ {
		if units[i] == units[i-1] && d.Fold[i] != d.Fold[i-1] {
			t.Errorf("unit %d is in two folds", units[i])
		}
	}
	for fold := range 5 {
		if sizes := d.Sizes(d.members(fold)); sizes != [2]int{6, 5} {
			t.Errorf("fold %d has class sizes %v", fold, sizes)
		}
	}
	if slices.Equal(d.Fold, (Design{Positive: positive}).Deal(units, 5, 2).Fold) {
		t.Error("the seed has no effect")
	}
	if few := (Design{Positive: positive[:6]}).Deal(units[:6], 5, 1); few.Folds != 3 {
		t.Errorf("three units gave %d folds", few.Folds)
	}
}

func TestTwinsPairsOneClassUnitsInOrderWithinStrata(t *testing.T) {
	const n, p = false, true
	for _, c := range []struct {
		d           Design
		units, want []int
	}{
		{Design{Positive: []bool{n, n, n, p, p}}, []int{0, 1, 2, 3, 4}, []int{0, 1, 2, 0, 1}},
		{Design{Positive: []bool{n, p, p, p, n, n}}, []int{0, 0, 1, 1, 2, 3}, []int{0, 0, 1, 1, 1, 3}},
		{Design{Positive: []bool{n, n, p, p}, Strata: []int{0, 1, 1, 0}}, []int{0, 1, 2, 3}, []int{0, 1, 1, 0}},
	} {
		if got := c.d.Twins(c.units); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestDPrimeByHand(t *testing.T) {
	const n, p = false, true
	for _, c := range []struct {
		scores   []float64
		positive []bool
		strata   []int
		want     float64
	}{
		// The means differ by 5, and the pooled variance is (2 + 8)/3.
		{[]float64{0, 2, 4, 6, 8}, []bool{n, n, p, p, p}, nil, 5 / math.Sqrt(10.0/3)},
		// Three pairs differ by 1, 2 and 3, which is a variance of ½ for each row. A stratum of one class adds nothing.
		{[]float64{0, 1, 50, 52, -9, -6, 7, 70}, []bool{n, p, n, p, n, p, p, p}, []int{0, 0, 1, 1, 2, 2, 4, 4}, 2 * math.Sqrt2},
		// The gaps are 10 and 100, and every class has a variance of 2.
		{[]float64{0, 2, 10, 12, 0, 2, 100, 102}, []bool{n, n, p, p, n, n, p, p}, []int{0, 0, 0, 0, 1, 1, 1, 1}, 55 / math.Sqrt2},
		{[]float64{3, 3, 3}, []bool{n, p, p}, nil, 0},
	} {
		if got := dPrime(c.scores, newComparison(c.positive, c.strata)); !(math.Abs(got-c.want) < 1e-12) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestShuffleKeepsPairsOpposedAndPureUnitsAlike(t *testing.T) {
	positive, units := []bool{true, false, false, true, true, true, false, false}, []int{0, 0, 1, 1, 2, 2, 3, 3}
	m := newMixer(tensor.NewMatrix(8, 1), (Design{Positive: positive}).Deal(units, 2, 1), Null{Kind: Shuffle, Units: units})
	seen := map[[8]float32]bool{}
	for index := range 200 {
		var w [8]float32
		must(0, m.draw(w[:], index))
		if seen[w] = true; w[0] == w[1] || w[2] == w[3] || w[4] != w[5] || w[6] != w[7] || w[4] == w[6] {
			t.Fatalf("shuffled labels %v", w)
		}
	}
	if len(seen) != 8 {
		t.Errorf("%d of the 8 arrangements occurred", len(seen))
	}
}

func TestBaselineTakesItsSignFromTheTrainingRows(t *testing.T) {
	positive := []bool{false, true, false, true}
	if got := Baseline([]float64{5, 1, 2, 3}, split(positive)); !slices.Equal(got[2:], []float64{-2, -3}) {
		t.Errorf("got %v", got)
	}
	// The training midpoints differ, yet equal values still tie.
	folds := Design{Positive: slices.Repeat(positive, 2), Fold: []int{0, 0, 0, 0, 1, 1, 1, 1}, Folds: 2}
	if got := Baseline([]float64{0, 1, 1, 1, 0, 1, 0, 0}, folds); got[1] != got[5] || got[0] != got[7] || got[1] <= got[0] {
		t.Errorf("got %v", got)
	}
}

func TestFeaturesAreChosenOnTheTrainingRowsBySeparation(t *testing.T) {
	x, positive, _ := sample(6, 8, 2)
	// Feature 0 is large but noisy, 1 separates the training rows, 2 only the scored ones; 3 is dead.
	dense := [][]float32{{0, 0, 0}, {90, 2, 0}, {80, 0, 0}, {10, 2, 0}, {0, 1, 0}, {0, 3, 5}, {0, 0, 0}, {7, 0, 5}}
	encoded := make([]tensor.Sparse, len(dense))
	for i, row := range dense {
		for j, v := range row {
			if v != 0 {
				encoded[i] = append(encoded[i], tensor.Entry{Index: int32(j), Value: v})
			}
		}
	}
	decoder := tensor.Matrix{Rows: 4, Cols: 2, Data: []float32{1, 0, 0.5, -1, 9, 9, 9, 9}}
	f := must(Means(x, split(positive)))
	chosen := must(f.UseFeatures(encoded, decoder, 1))
	if chosen[0].Index != 1 || !slices.Equal(f.Scores[4:], []float64{0, 2, -1, -1}) || !slices.Equal(f.Direction.Vector, []float32{1, -2}) {
		t.Errorf("chose %v, scores %v, direction %v", chosen, f.Scores, f.Direction.Vector)
	}
	if chosen = must(f.UseFeatures(encoded, decoder, 4)); len(chosen) != 2 || !slices.Equal(f.Direction.Vector, []float32{11, -2}) {
		t.Errorf("chose %v, direction %v", chosen, f.Direction.Vector)
	}
}

// BenchmarkNulls fits on 1,000 rows of width 4,096, and scores 1,000 more with 1,000 random directions.
func BenchmarkNulls(b *testing.B) {
	x, positive, _ := sample(1, 2000, 4096)
	for _, kind := range []string{Isotropic, Covariance} {
		b.Run(kind, func(b *testing.B) {
			for b.Loop() {
				nullAreas(must(Means(x, split(positive))), Null{Kind: kind, Count: 1000})
			}
		})
	}
}
