package columnar

import (
	"math/bits"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/sbstat/sbstat/internal/table"
)

// A recent remembers the rows in which values were last seen. A column of few values, such as a dose or an arm,
// is then checked, formatted and searched for only once for each.
type recent struct {
	words  []uint64 // the values as the array stores them; nil if remembering would not pay
	width  int      // words in a value: 1 or 2
	valid  Validity
	slots  []sighting
	shift  int // leaves an index of slots from a hash
	misses int
}

type sighting struct {
	first, last uint64 // of the value's words
	rows        int    // that the column then had; 0 in an empty slot
}

func (f *Filler) newRecent(a arrow.Array) recent {
	const fewest, mostBits = 64, 13
	r := recent{width: 1, valid: a.NullBitmapBytes()}
	switch a.(type) {
	case *array.Int64, *array.Float64, *array.Dictionary: // whose indices have 64 bits
	case *array.StringView:
		r.width = 2
	default:
		return recent{}
	}
	if a.Len() >= fewest && f.column.Use() == table.Text {
		size := min(bits.Len(uint(a.Len()/8)), mostBits)
		r.words = arrow.GetData[uint64](a.Data().Buffers()[1].Bytes())[:a.Len()*r.width]
		r.slots, r.shift = make([]sighting, 1<<size), 64-size
	}
	return r
}

// addKnown adds the values from i on to the column, for as long as they have been seen. It returns the index
// of the next one, which the caller must add.
func (r *recent) addKnown(column *table.Column, i int) int {
	const mix = 0x9e3779b97f4a7c15
	for ; i*r.width < len(r.words) && r.valid.Has(i); i++ {
		first, last := r.words[i*r.width], r.words[(i+1)*r.width-1]
		slot := &r.slots[(first>>32^first+last*mix)*mix>>(r.shift&63)]
		if slot.first != first || slot.last != last || slot.rows == 0 {
			*slot = sighting{first, last, column.Len() + 1}
			if r.misses++; r.misses > len(r.slots)+i/2 {
				r.words = nil
			}
			break
		}
		column.AddAgain(slot.rows - 1)
	}
	return i
}
