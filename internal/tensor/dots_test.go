package tensor

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func random(rng *rand.Rand, rows, cols int) Matrix {
	m := NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

// Each size lies on or beside the edge of a tile, a stretch or a block.
var shapes = [][3]int{
	{0, 3, 2}, {3, 0, 2}, {2, 3, 0}, {1, 1, 1}, {5, 15, 3}, {6, 16, 4}, {7, 17, 5}, {12, 32, depth},
	{11, 16, 7}, {13, 33, depth + 1}, {BlockRows + 1, 40, 2*depth + 7}, {2*BlockRows - 1, blockCols + 17, 9},
}

func TestKernelsAgreeWithEachOtherAndWithFloat64(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range shapes {
		a, b := random(rng, shape[0], shape[2]), random(rng, shape[1], shape[2])
		packed := PackRows(b)
		fast, plain := Dots(a, packed), random(rng, a.Rows, b.Rows)
		packed.dots(portable, plain, a)
		for i := range a.Rows {
			for j := range b.Rows {
				var want, size float64
				for k, x := range a.Row(i) {
					product := float64(x) * float64(b.Row(j)[k])
					want, size = want+product, size+math.Abs(product)
				}
				f, p := float64(fast.Row(i)[j]), float64(plain.Row(i)[j])
				if tolerance := 1e-6 * size; !(math.Abs(p-want) <= tolerance && math.Abs(f-p) <= tolerance) {
					t.Fatalf("%v at (%d, %d): fastest %v, portable %v, want %v", shape, i, j, f, p, want)
				}
			}
		}
	}
}

// stacked stands in for a kernel with tall tiles, so that their edges are tested on every processor.
func stacked(short kernel) kernel {
	return kernel{"stacked", tallRows, func(k int, a, b, c []float32, stride int, soon []float32) {
		for row := 0; row < tallRows; row += short.rows {
			short.multiply(k, a[row*depth:], b, c[row*stride:], stride, soon)
		}
	}}
}

func TestAssemblyKernelsGiveTheSameBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, other := range append(assemblyKernels(), stacked(kernels[0]))[1:] {
		t.Run(other.name, func(t *testing.T) {
			for _, shape := range shapes {
				a, packed := random(rng, shape[0], shape[2]), PackRows(random(rng, shape[1], shape[2]))
				got := NewMatrix(a.Rows, packed.Len())
				packed.dots(other, got, a)
				if !slices.Equal(got.Data, Dots(a, packed).Data) {
					t.Errorf("%v: the result differs from that of %s", shape, kernels[0].name)
				}
			}
		})
	}
}

func TestFirstUnusable(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	if got := FirstUnusable([]float32{0, 1e30, -1e30, 1e-45}); got != -1 {
		t.Errorf("usable values are refused at %d", got)
	}
	for _, bad := range []float32{1.1e30, -1.1e30, inf, -inf, nan} {
		for at := range 40 {
			values := make([]float32, 40)
			values[at] = bad
			if got := FirstUnusable(values); got != at {
				t.Errorf("%v at %d is found at %d", bad, at, got)
			}
		}
	}
}

func TestDotsIgnoreCoresAndPosition(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rng := rand.New(rand.NewPCG(2, 2))
	a, b := random(rng, 2*BlockRows+1, depth+9), random(rng, blockCols+3, depth+9)
	copy(a.Row(a.Rows-1), a.Row(0))
	copy(b.Row(b.Rows-1), b.Row(0))
	want := NewMatrix(a.Rows, b.Rows)
	PackRows(b).Dots(want, a)
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		if !slices.Equal(Dots(a, PackRows(b)).Data, want.Data) {
			t.Errorf("the result differs on %d cores", cores)
		}
	}
	if first, last := want.Row(0), want.Row(a.Rows-1); !slices.Equal(first, last) || first[0] != first[b.Rows-1] {
		t.Error("equal vectors in a full tile and at the edge do not tie")
	}
}

func TestPackColumnsIsPackRowsOfTheTranspose(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, shape := range shapes {
		m := random(rng, shape[1], shape[2])
		got := PackColumns(m.Cols, m.Rows, func(k int, dst []float32) {
			for j := range dst {
				dst[j] = m.Row(j)[k]
			}
		})
		if got.Len() != m.Rows || got.width != m.Cols || !slices.Equal(got.data, PackRows(m).data) {
			t.Errorf("%v: the packings differ", shape)
		}
	}
}

// BenchmarkDots multiplies 1,000 directions with 1,000 activations of width 4,096, packing included.
func BenchmarkDots(b *testing.B) {
	const n, width = 1000, 4096
	rng := rand.New(rand.NewPCG(4, 4))
	x, y := random(rng, n, width), random(rng, n, width)
	run := func(name string, multiply func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				multiply()
			}
			b.ReportMetric(2*n*n*width*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
	packed := PackRows(y)
	run("all cores", func() { Dots(x, PackRows(y)) })
	run("already packed", func() { Dots(x, packed) })
	b.Run("packing alone", func(b *testing.B) {
		for b.Loop() {
			PackRows(y)
		}
	})
	for _, kern := range kernels {
		run(kern.name+" on one core", func() { packed.dots(kern, NewMatrix(n, n), x) })
	}
}
