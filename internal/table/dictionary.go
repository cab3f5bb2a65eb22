package table

import (
	"math/bits"
	"math/rand/v2"
	"runtime"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sbstat/sbstat/internal/memory"
)

var seed = rand.Uint64() // so that no file can be made to collide

// A dictionary numbers texts from 0 in the order first seen. For a million ids it is several times as fast as
// a map: each text is hashed once, also when dictionaries are merged, and they are stored side by side.
type dictionary struct {
	levels []string
	hashes []uint32 // of each level
	slots  []uint64 // a hash above 1 + its level's code, or 0; at most half are taken
	block  *strings.Builder
	memo   Memo       // of AddCells
	single [256]int32 // 1 + the code of each one-byte level, which spares 0/1 labels the search

	// A piece keeps a few levels from one filling to the next.
	into    *Column // to which it was last appended
	recode  []int32 // the code that each level has there
	earlier int     // how many rows have had them
}

// noTexts is the dictionary of every column of numbers, and stays empty.
var noTexts = &dictionary{}

func hashOf(text string) uint32 { return uint32(longHash(text)) }

func longHash(text string) uint64 { return xxh3.HashStringSeed(text, seed) }

// find returns a text's code, or else −1 and the slot in which it belongs. There must be slots.
func (d *dictionary) find(text string, hash uint32) (code int32, slot int) {
	mask := len(d.slots) - 1
	for slot = int(hash) & mask; d.slots[slot] != 0; slot = (slot + 1) & mask {
		if code = int32(d.slots[slot]) - 1; uint32(d.slots[slot]>>32) == hash && d.levels[code] == text {
			return code, slot
		}
	}
	return -1, slot
}

// codeOf returns a text's code, or −1.
func (d *dictionary) codeOf(text string, hash uint32) int32 {
	if d.slots == nil {
		return -1
	}
	code, _ := d.find(text, hash)
	return code
}

// share returns a text's code, and makes the text itself a level if it is new.
func (d *dictionary) share(text string, hash uint32) int32 {
	if 2*len(d.levels) >= len(d.slots) {
		d.reserve(len(d.levels) + 1)
	}
	code, slot := d.find(text, hash)
	if code >= 0 {
		return code
	}
	d.levels, d.hashes = append(d.levels, text), append(d.hashes, hash)
	d.slots[slot] = uint64(hash)<<32 | uint64(len(d.levels))
	return int32(len(d.levels) - 1)
}

// intern is share with a copy of the text.
func (d *dictionary) intern(text string, hash uint32) int32 {
	known := len(d.levels)
	code := d.share(text, hash)
	if int(code) < known {
		return code
	}
	if d.block == nil || d.block.Cap()-d.block.Len() < len(text) {
		d.block = &strings.Builder{}
		d.block.Grow(min((known+2)*len(text), max(64<<10, len(text))))
	}
	d.block.WriteString(text)
	d.levels[code] = d.block.String()[d.block.Len()-len(text):]
	return code
}

// keep is share for a long text. A short one is copied, so that it holds on to no buffer.
func (d *dictionary) keep(text string, hash uint32) int32 {
	if len(text) > LongestCopied {
		return d.share(text, hash)
	}
	return d.intern(text, hash)
}

// reserve makes room for n more levels.
func (d *dictionary) reserve(n int) {
	if 2*(len(d.levels)+n) <= len(d.slots) {
		return
	}
	old, size := d.slots, 1<<bits.Len(uint(2*(len(d.levels)+n)-1))
	d.slots = memory.Zeros[uint64](size)
	d.levels, d.hashes = grown(d.levels, n), grown(d.hashes, n)
	mask := len(d.slots) - 1
	for _, taken := range old {
		if taken == 0 {
			continue
		}
		slot := int(taken>>32) & mask
		for d.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		d.slots[slot] = taken
	}
}

// batch is how many texts are looked up together.
const batch = 64

// lookUp appends the code that keep gives to each text.
func (d *dictionary) lookUp(codes []int32, texts []string, hashes []uint32) []int32 {
	for i, text := range texts {
		if i%batch == 0 && len(d.levels) > fewLevels {
			d.prefetch(hashes[i:min(i+batch, len(texts))])
		}
		codes = append(codes, d.keep(text, hashes[i]))
	}
	return codes
}

// prefetch reads what find will, in loops whose misses of the cache overlap.
func (d *dictionary) prefetch(hashes []uint32) {
	mask, sum := uint32(len(d.slots)-1), uint64(0)
	for _, hash := range hashes {
		sum += d.slots[hash&mask]
	}
	for _, hash := range hashes {
		if taken := d.slots[hash&mask]; uint32(taken>>32) == hash && taken != 0 && d.levels[int32(taken)-1] != "" {
			sum += uint64(d.levels[int32(taken)-1][0])
		}
	}
	runtime.KeepAlive(sum)
}
