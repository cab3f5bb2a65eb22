package table

import (
	"math"
	"math/bits"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/parallel"
)

// texts are what is to be numbered.
type texts struct {
	n   int
	at  func(i int) string
	key func(text string) (key string, ok bool) // the same for texts that count as the same; not ok for none
}

func asWritten(text string) (string, bool) { return text, true }

// number numbers the keys from 0 in the order first seen, with −1 for none, and returns how many differ. They are
// matched by their hashes, and only then are the texts compared, in their own order, which spares most misses of
// the cache.
func (t texts) number(hash func(string) uint64) (codes []int32, distinct int) {
	rowBits := uint64(1)<<bits.Len(uint(t.n)) - 1
	codes = memory.Zeros[int32](t.n) // at first, 1 + the first row that has the same hash, if that is another
	findRepeats(memory.Zeros[uint64](t.n), rowBits, func(keys []uint64, from int) {
		for i := range keys {
			key, ok := t.key(t.at(from + i))
			if keys[i] = hash(key)&^rowBits | uint64(from+i+1); !ok {
				codes[from+i] = none
			}
		}
	}, func(key, first uint64) {
		if code := &codes[key&rowBits-1]; *code != none {
			*code = int32(first & rowBits)
		}
	})
	parallel.Ranges(t.n, func(from, to int) {
		for ; from < to; from += batch {
			t.compare(codes[from:min(from+batch, to)], from)
		}
	})
	colliding := map[string]int32{}
	for row, first := range codes {
		if first == collides {
			key, _ := t.key(t.at(row))
			if first = colliding[key]; first == 0 {
				colliding[key] = int32(row + 1)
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

const none, collides = -1, -2

// compare marks those of a batch of rows whose key is not that of the first with their hash. It fetches the texts in
// loops whose misses of the cache overlap.
func (t texts) compare(firsts []int32, from int) {
	var others [batch]string
	for i, first := range firsts {
		if first > 0 {
			others[i] = t.at(int(first) - 1)
		}
	}
	var sum byte
	for _, other := range &others {
		if other != "" {
			sum += other[0]
		}
	}
	runtime.KeepAlive(sum)
	for i, first := range firsts {
		if first <= 0 || t.at(from+i) == others[i] {
			continue
		}
		own, _ := t.key(t.at(from + i))
		if other, ok := t.key(others[i]); !ok || own != other {
			firsts[i] = collides
		}
	}
}

// IsDistinct reports whether a Key column is sure to have another value in every row. It spoils the column.
func (c *Column) IsDistinct() bool {
	if isRising(c.numbers) {
		return true
	}
	var spoilt atomic.Bool
	room := unsafe.Slice((*uint64)(unsafe.Pointer(&c.numbers[0])), len(c.numbers))
	findRepeats(room, 0, func(keys []uint64, from int) {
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
