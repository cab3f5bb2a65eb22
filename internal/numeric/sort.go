package numeric

import (
	"math"
	"math/bits"
	"unsafe"
)

// Sort orders x, which must hold no NaN. It is a most-significant-digit radix sort on the bits of
// each value, several times faster than slices.Sort from a few hundred values up.
func Sort(x []float64) {
	// Flipping the sign bit of a positive float, and every bit of a negative one, gives integers
	// in the same order.
	keys := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
	for i, k := range keys {
		keys[i] = k ^ (uint64(int64(k)>>63) | 1<<63)
	}
	radixSort(keys, make([]uint64, len(keys)), true)
	for i, k := range keys {
		keys[i] = k ^ (uint64(int64(^k)>>63) | 1<<63)
	}
}

const (
	digitBits = 11 // 2,048 write positions still fit the cache
	fewKeys   = 24 // left to insertion sort
)

// radixSort sorts the keys in src, using dst as scratch. The result is left in src if stay is set,
// and otherwise in dst.
func radixSort(src, dst []uint64, stay bool) {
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

	shift := uint(max(0, bits.Len64(high-low)-min(digitBits, bits.Len(uint(len(src))))))
	var table [1 << digitBits]uint32
	for _, k := range src {
		table[(k-low)>>(shift&63)%(1<<digitBits)]++
	}
	ends := table[:(high-low)>>shift+1]
	next := uint32(0)
	for digit, count := range ends {
		ends[digit], next = next, next+count
	}
	for _, k := range src {
		at := &table[(k-low)>>(shift&63)%(1<<digitBits)]
		dst[*at] = k
		*at++
	}

	// Runs of small buckets are nearly in order, and one insertion sort finishes each run.
	var done, start uint32
	for _, end := range ends {
		if end-start > fewKeys {
			insertionSort(out[done:start], dst[done:start])
			radixSort(dst[start:end], src[start:end], !stay)
			done = end
		}
		start = end
	}
	insertionSort(out[done:], dst[done:])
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
