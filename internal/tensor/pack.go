package tensor

import (
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/parallel"
)

// Packed holds equally long vectors in the order in which the kernel reads them: panels of
// tileCols vectors, interleaved value by value, the last panel filled up with zeros.
// It is safe for concurrent use.
type Packed struct {
	count, width int
	data         []float32
}

func newPacked(count, width int) *Packed {
	size := blocks(count, tileCols) * tileCols * width
	return &Packed{count, width, memory.Make[float32](size, size)}
}

// Pack packs count vectors of the given width. It calls fill, from several goroutines, to write
// vector i into dst, so vectors that are computed need no second copy.
func Pack(count, width int, fill func(i int, dst []float32)) *Packed {
	p := newPacked(count, width)
	parallel.Workers(blocks(count, tileCols), func() func(int) {
		rows := NewMatrix(tileCols, width)
		return func(panel int) {
			for j := range tileCols {
				if i := panel*tileCols + j; i < count {
					fill(i, rows.Row(j))
				} else {
					clear(rows.Row(j))
				}
			}
			interleave(p.panel(panel), rows)
		}
	})
	return p
}

// interleaved is how many values of each row are packed at a time. Their part of a panel fits the first-level cache.
const interleaved = 256

// interleave transposes rows into panel, four rows at a time, since rows a power of two apart
// would otherwise evict each other from the cache.
func interleave(panel []float32, rows Matrix) {
	for from := interleaveFours(panel, rows); from < rows.Cols; from += interleaved {
		to := min(from+interleaved, rows.Cols)
		for j := 0; j < tileCols; j += 4 {
			a := rows.Row(j)[from:to]
			b, c, d := rows.Row(j + 1)[from:][:len(a)], rows.Row(j + 2)[from:][:len(a)], rows.Row(j + 3)[from:][:len(a)]
			for k := range a {
				out := (*[4]float32)(panel[(from+k)*tileCols+j:])
				out[0], out[1], out[2], out[3] = a[k], b[k], c[k], d[k]
			}
		}
	}
}

// PackRows packs the rows of m.
func PackRows(m Matrix) *Packed {
	p := newPacked(m.Rows, m.Cols)
	parallel.For(blocks(m.Rows, tileCols), func(panel int) {
		rows := m.Slice(panel*tileCols, min((panel+1)*tileCols, m.Rows))
		if rows.Rows < tileCols {
			padded := NewMatrix(tileCols, m.Cols)
			copy(padded.Data, rows.Data)
			rows = padded
		}
		interleave(p.panel(panel), rows)
	})
	return p
}

// PackColumns packs the columns of a rows × cols matrix. It calls fill, from several goroutines,
// to write row i into dst.
func PackColumns(rows, cols int, fill func(i int, dst []float32)) *Packed {
	p := newPacked(cols, rows)
	const batch = 16 // neighbouring rows share pages of the result
	parallel.Workers(blocks(rows, batch), func() func(int) {
		row := make([]float32, cols)
		return func(b int) {
			for i := b * batch; i < min((b+1)*batch, rows); i++ {
				fill(i, row)
				for j := 0; j < cols; j += tileCols {
					copy(p.panel(j / tileCols)[i*tileCols:][:tileCols], row[j:])
				}
			}
		}
	})
	return p
}

// Len returns the number of vectors.
func (p *Packed) Len() int { return p.count }

func (p *Packed) panel(i int) []float32 {
	size := tileCols * p.width
	return p.data[i*size : (i+1)*size]
}

// blocks returns how many blocks of the given size it takes to cover n.
func blocks(n, size int) int { return (n + size - 1) / size }
