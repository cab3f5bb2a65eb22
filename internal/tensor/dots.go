package tensor

import (
	"fmt"
	"sync"

	"github.com/sbstat/sbstat/internal/parallel"
)

// The product is blocked after Goto and van de Geijn. A tile of the result stays in registers,
// one stretch of a panel in the first-level cache, and one stretch of a block of rows in the second.
const (
	tileRows  = 6
	tileCols  = 16
	depth     = 256 // the length of a stretch
	blockCols = 64 * tileCols

	// BlockRows is the number of rows that Packed.Dots takes at a time, and is fastest with.
	BlockRows = 14 * tileRows
)

// A kernel adds to a tile of c, whose rows lie stride apart, the products over k ≥ 1 values of
// tileRows rows of a, which lie depth apart, with a stretch of a panel b.
type kernel func(k int, a, b, c []float32, stride int)

var stretches = sync.Pool{New: func() any { return new([BlockRows * depth]float32) }}

// Dots returns the dot product of every row of a with every vector of b, computed on all cores:
// element (i, j) belongs to row i and vector j.
//
// Every element is summed in one fixed order, so it depends neither on the number of cores nor on
// its position or neighbours: equal vectors tie exactly. Processors with and without fused
// multiply-add differ in the last digits.
func Dots(a Matrix, b *Packed) Matrix {
	c := NewMatrix(a.Rows, b.count)
	b.check(c, a)
	down := blocks(a.Rows, BlockRows)
	parallel.For(down*blocks(b.count, blockCols), func(task int) {
		from, col := task%down*BlockRows, task/down*blockCols
		to := min(from+BlockRows, a.Rows)
		b.addBlock(fastest, c.Slice(from, to), a.Slice(from, to), col)
	})
	return c
}

// Dots is the function Dots on one core and into dst, for callers that share out the rows themselves.
func (p *Packed) Dots(dst, a Matrix) { p.dots(fastest, dst, a) }

func (p *Packed) dots(multiply kernel, dst, a Matrix) {
	p.check(dst, a)
	clear(dst.Data)
	for col := 0; col < p.count; col += blockCols {
		for from := 0; from < a.Rows; from += BlockRows {
			to := min(from+BlockRows, a.Rows)
			p.addBlock(multiply, dst.Slice(from, to), a.Slice(from, to), col)
		}
	}
}

func (p *Packed) check(c, a Matrix) {
	if a.Cols != p.width || c.Rows != a.Rows || c.Cols != p.count {
		panic(fmt.Sprintf("tensor: %d×%d by %d×%d is not %d×%d", a.Rows, a.Cols, p.width, p.count, c.Rows, c.Cols))
	}
}

// addBlock adds the products of at most BlockRows rows with the blockCols vectors that start at col.
func (p *Packed) addBlock(multiply kernel, c, a Matrix, col int) {
	stretch := stretches.Get().(*[BlockRows * depth]float32)
	defer stretches.Put(stretch)
	clear(stretch[a.Rows*depth : blocks(a.Rows, tileRows)*tileRows*depth])
	edge := make([]float32, tileRows*tileCols)

	for start := 0; start < p.width; start += depth {
		k := min(depth, p.width-start)
		for i := range a.Rows {
			copy(stretch[i*depth:], a.Row(i)[start:start+k])
		}
		for j := col; j < min(col+blockCols, p.count); j += tileCols {
			b := p.panel(j / tileCols)[start*tileCols:]
			for i := 0; i < a.Rows; i += tileRows {
				rows, cols := min(tileRows, a.Rows-i), min(tileCols, p.count-j)
				if rows == tileRows && cols == tileCols {
					multiply(k, stretch[i*depth:], b, c.Data[i*c.Cols+j:], c.Cols)
					continue
				}
				clear(edge)
				multiply(k, stretch[i*depth:], b, edge, tileCols)
				for r := range rows {
					out := c.Row(i + r)[j:]
					for q, x := range edge[r*tileCols:][:cols] {
						out[q] += x
					}
				}
			}
		}
	}
}

// portable is the kernel in plain Go. It works on 2 × 4 sums at a time, which fit in registers.
func portable(k int, a, b, c []float32, stride int) {
	for i := 0; i < tileRows; i += 2 {
		upper, lower := a[i*depth:][:k], a[(i+1)*depth:][:k]
		for j := 0; j < tileCols; j += 4 {
			var u0, u1, u2, u3, l0, l1, l2, l3 float32
			for at, u := range upper {
				l, v := lower[at], (*[4]float32)(b[at*tileCols+j:])
				u0, u1, u2, u3 = u0+u*v[0], u1+u*v[1], u2+u*v[2], u3+u*v[3]
				l0, l1, l2, l3 = l0+l*v[0], l1+l*v[1], l2+l*v[2], l3+l*v[3]
			}
			u, l := c[i*stride+j:][:4], c[(i+1)*stride+j:][:4]
			u[0], u[1], u[2], u[3] = u[0]+u0, u[1]+u1, u[2]+u2, u[3]+u3
			l[0], l[1], l[2], l[3] = l[0]+l0, l[1]+l1, l[2]+l2, l[3]+l3
		}
	}
}
