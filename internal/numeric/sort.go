package numeric

import (
	"math"
	"math/bits"
	"unsafe"
)

// Sort orders x, which must hold no NaN. It is a most-significant-digit radix sort on the bits of
// each value, several times faster than slices.Sort from a few hundred values up. Many values are sorted on every core.
func Sort(x []float64) {
	if len(x) < Many {
		new(Sorter).Sort(x)
		return
	}
	sorted, _ := sortByBins(x, nil)
	copy(x, sorted)
}

// A Sorter keeps the scratch space of Sort from one call to the next.
type Sorter struct {
	scratch []uint64
	tables  []uint32 // of digits, one after another for the calls of radixSort that are under way
}

// Sort is the function Sort, on one core.
func (s *Sorter) Sort(x []float64) {
	if len(x) > len(s.scratch) {
		s.scratch = make([]uint64, max(len(x), 2*len(s.scratch)))
	}
	// Flipping the sign bit of a positive float, and every bit of a negative one, gives integers
	// in the same order.
	keys := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
	for i, k := range keys {
		keys[i] = k ^ (uint64(int64(k)>>63) | 1<<63)
	}
	s.radixSort(keys, s.scratch[:len(keys)], true)
	for i, k := range keys {
		keys[i] = k ^ (uint64(int64(^k)>>63) | 1<<63)
	}
}

// fewKeys are left to insertion sort.
const fewKeys = 24

// digitBits returns how many bits of n keys to sort by in one pass.
func digitBits(n int) int {
	if n < 1<<14 {
		return bits.Len(uint(n)) // which leaves most keys alone in their bucket
	}
	return 11 // the keys are past the cache, but 2,048 write positions still fit
}

// radixSort sorts the keys in src, using dst as scratch. The result is left in src if stay is set,
// and otherwise in dst.
func (s *Sorter) radixSort(src, dst []uint64, stay bool) {
	out := dst
	if stay {
		out = src
	}
	if len(src) <= fewKeys {
		insertionSort(out, src)
		return
	}
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, k := range src {
		low, high = min(low, k), max(high, k)
	}
	if low == high {
		copy(out, src)
		return
	}

	shift := uint(max(0, bits.Len64(high-low)-digitBits(len(src))))
	taken := len(s.tables)
	s.tables = append(s.tables, make([]uint32, (high-low)>>shift+1)...)
	ends := s.tables[taken:]
	for _, k := range src {
		ends[(k-low)>>(shift&63)]++
	}
	next := uint32(0)
	for digit, count := range ends {
		ends[digit], next = next, next+count
	}
	for _, k := range src {
		at := &ends[(k-low)>>(shift&63)]
		dst[*at] = k
		*at++
	}

	// Runs of small buckets are nearly in order, and one insertion sort finishes each run.
	var done, start uint32
	for _, end := range ends {
		if end-start > fewKeys {
			insertionSort(out[done:start], dst[done:start])
			s.radixSort(dst[start:end], src[start:end], !stay)
			done = end
		}
		start = end
	}
	insertionSort(out[done:], dst[done:])
	s.tables = s.tables[:taken]
}

// insertionSort puts src into dst in order. They may be the same slice.
func insertionSort(dst, src []uint64) {
	for i, k := range src {
		for ; i > 0 && dst[i-1] > k; i-- {
			dst[i] = dst[i-1]
		}
		dst[i] = k
	}
}
