package columnar

import (
	"math"
	"math/bits"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/sbstat/sbstat/internal/table"
)

// A key is a value as its array stores it. Equal keys in one array stand for the same text.
type key struct{ low, high uint64 }

// A recent remembers the rows in which values were last seen. A column of few values, such as a dose or an arm,
// is then checked, formatted and searched for only once for each.
type recent struct {
	key    func(i int) key // nil if that would not pay
	valid  Validity
	slots  []sighting
	shift  int // leaves an index of slots from a hash
	misses int
}

type sighting struct {
	key
	rows int // that the column then had; 0 in an empty slot
}

func (f *Filler) newRecent(a arrow.Array) recent {
	const fewest, mostBits = 64, 13
	if a.Len() < fewest || f.column.Use() != table.Text {
		return recent{}
	}
	size := min(bits.Len(uint(a.Len()/8)), mostBits)
	return recent{key: keysOf(a), valid: a.NullBitmapBytes(), slots: make([]sighting, 1<<size), shift: 64 - size}
}

// addAgain adds value i to the column if it has been seen. Otherwise the caller must add it next.
func (r *recent) addAgain(column *table.Column, i int) bool {
	if len(r.valid) > 0 && !r.valid.Has(i) {
		return false
	}
	const mix = 0x9e3779b97f4a7c15
	k := r.key(i)
	slot := &r.slots[(k.low*mix>>32^k.low^k.high*mix)*mix>>r.shift]
	if slot.key == k && slot.rows > 0 {
		column.AddAgain(slot.rows - 1)
		return true
	}
	*slot = sighting{k, column.Len() + 1}
	if r.misses++; r.misses > len(r.slots)+i/2 {
		r.key = nil
	}
	return false
}

func keysOf(a arrow.Array) func(i int) key {
	switch a := a.(type) {
	case *array.StringView:
		views := arrow.GetData[uint64](a.Data().Buffers()[1].Bytes())
		return func(i int) key { return key{views[2*i], views[2*i+1]} }
	case *array.Dictionary:
		return keysOf(a.Indices())
	case *array.Uint64: // a float64 would round it
		return nil
	}
	if integer := integersOf(a); integer != nil {
		return func(i int) key { return key{low: uint64(integer(i))} }
	}
	if number := numbersOf(a); number != nil {
		return func(i int) key { return key{low: math.Float64bits(number(i))} }
	}
	return nil
}
