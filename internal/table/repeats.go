package table

import (
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/parallel"
)

// numberTexts numbers n texts from 0 in the order first seen, and returns how many differ. One for which isNone, if
// given, is true gets −1. Rows are matched by their hashes, and only then are the texts compared, in the rows' order,
// which spares most misses of the cache.
func numberTexts(n int, text func(row int) string, isNone func(string) bool) (codes []int32, distinct int) {
	return numberBy(n, text, isNone, longHash)
}

func numberBy(
	n int, text func(row int) string, isNone func(string) bool, hash func(string) uint64,
) (codes []int32, distinct int) {
	const none, collides = -1, -2
	rowBits := uint64(1)<<bits.Len(uint(n)) - 1
	codes = memory.Zeros[int32](n) // at first, 1 + the first row that has the same hash, if that is another
	findRepeats(memory.Zeros[uint64](n), rowBits, func(keys []uint64, from int) {
		for i := range keys {
			keys[i] = hash(text(from+i))&^rowBits | uint64(from+i+1)
		}
	}, func(key, first uint64) { codes[key&rowBits-1] = int32(first & rowBits) })
	parallel.Ranges(n, func(from, to int) {
		for row := from; row < to; row++ {
			if own, first := text(row), int(codes[row]); isNone != nil && isNone(own) {
				codes[row] = none
			} else if first > 0 && own != text(first-1) {
				codes[row] = collides
			}
		}
	})
	colliding := map[string]int32{}
	for row, first := range codes {
		if first == collides {
			if first = colliding[text(row)]; first == 0 {
				colliding[text(row)] = int32(row + 1)
			}
		}
		if first > 0 {
			codes[row] = codes[first-1]
		} else if first == 0 {
			codes[row], distinct = int32(distinct), distinct+1
		}
	}
	return codes, distinct
}

// IsDistinct reports whether a Key column is sure to have another value in every row. It spoils the column.
func (c *Column) IsDistinct() bool {
	if isRising(c.numbers) {
		return true
	}
	var spoilt atomic.Bool
	findRepeats(unsafe.Slice((*uint64)(unsafe.Pointer(&c.numbers[0])), len(c.numbers)), 0, func(keys []uint64, from int) {
		for i, x := range c.numbers[from:][:len(keys)] {
			// Each step can be undone, so only equal numbers get equal keys. Adding 0 takes the sign off −0.
			key := ^math.Float64bits(x+0) * (seed | 1)
			if keys[i] = (key ^ key>>32) * 0x9e3779b97f4a7c15; math.IsNaN(x) {
				spoilt.Store(true)
			}
		}
	}, func(_, _ uint64) {
		if !spoilt.Load() {
			spoilt.Store(true)
		}
	})
	return !spoilt.Load()
}

// isRising reports whether each value is above the one before. A NaN is not.
func isRising(x []float64) bool {
	last := math.Inf(-1)
	for _, v := range x {
		if !(v > last) {
			return false
		}
		last = v
	}
	return true
}

// findRepeats calls found, from any core, with each key that equals an earlier one but for the ignored bits, and the
// first such. fill gives the keys from an index on, and room has a place for each. They must look random, and not be 0.
//
// One table for millions of keys would miss the cache on each. So every piece is dealt into bins by its keys' highest
// bits, and then each bin gets a small table.
func findRepeats(room []uint64, ignored uint64, fill func(keys []uint64, from int), found func(key, first uint64)) {
	const pieceKeys, binKeys, mostBinBits = 1 << 15, 1 << 13, 10
	pieces, binBits := (len(room)+pieceKeys-1)/pieceKeys, min(bits.Len(uint(len(room)/binKeys)), mostBinBits)
	bins, toBin := 1<<binBits, 63-binBits
	starts := make([]int32, pieces*(bins+2)) // of each piece's bins, within room
	parallel.Workers(pieces, func() func(int) {
		scratch := make([]uint64, min(len(room), pieceKeys))
		return func(p int) {
			from, at := p*pieceKeys, starts[p*(bins+2):][:bins+2]
			keys := scratch[:min(pieceKeys, len(room)-from)]
			fill(keys, from)
			for _, key := range keys {
				at[2+key>>1>>(toBin&63)]++
			}
			at[0], at[1] = int32(from), int32(from)
			for bin := range bins {
				at[bin+2] += at[bin+1]
			}
			for _, key := range keys {
				next := &at[1+key>>1>>(toBin&63)]
				room[*next] = key
				*next++
			}
		}
	})
	parallel.Workers(bins, func() func(int) {
		// No bin holds many more different keys than its share.
		slots := make([]uint64, 1<<bits.Len(uint(3*len(room)/bins+64)))
		toSlot := 64 - bits.Len(uint(len(slots)-1))
		return func(bin int) {
			clear(slots)
			for at := bin; at < len(starts); at += bins + 2 {
				for _, key := range room[starts[at]:starts[at+1]] {
					s := key &^ ignored << (binBits & 63) >> (toSlot & 63)
					for slots[s] != 0 && (slots[s]^key)&^ignored != 0 {
						s = (s + 1) & uint64(len(slots)-1)
					}
					if slots[s] == 0 {
						slots[s] = key
					} else {
						found(key, slots[s])
					}
				}
			}
		}
	})
}
