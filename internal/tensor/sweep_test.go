package tensor

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Small whole numbers make every sum exact, in whatever order it is taken.
func TestSweepMatchesTwoPlainProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	whole := func() float64 { return float64(rng.IntN(19) - 9) }
	for _, width := range []int{0, 1, 15, 16, 17, 100} {
		for count := range 11 {
			rows, v, start := make([][]float32, count), make([]float64, width), make([]float64, width)
			for k := range width {
				v[k], start[k] = whole(), whole()
			}
			want := slices.Clone(start)
			for i := range rows {
				var dot float64
				for k := range width {
					rows[i] = append(rows[i], float32(whole()))
					dot += float64(rows[i][k]) * v[k]
				}
				for k, x := range rows[i] {
					want[k] += (dot + float64(i)) * float64(x)
				}
			}
			for s, step := range sweepers {
				got, calls := slices.Clone(start), 0
				step.sweep(got, rows, v, func(i int, dot float64) float64 { calls++; return dot + float64(i) })
				if !slices.Equal(got, want) || calls != count {
					t.Errorf("sweeper %d, %d × %d: %d calls gave %v, want %v", s, count, width, calls, got, want)
				}
			}
		}
	}
}

func BenchmarkSweep(b *testing.B) {
	m := NewMatrix(5000, 4096)
	for i := range m.Data {
		m.Data[i] = 1
	}
	rows, sum, v := slices.Collect(slices.Chunk(m.Data, m.Cols)), make([]float64, m.Cols), make([]float64, m.Cols)
	b.SetBytes(int64(4 * len(m.Data)))
	for b.Loop() {
		Sweep(sum, rows, v, func(int, float64) float64 { return 1 })
	}
}
