package table

import (
	"hash/maphash"
	"math/bits"
	"runtime"
	"slices"
	"strings"
)

var seed = maphash.MakeSeed()

// A dictionary numbers texts from 0 in the order first seen. For a million ids it is several times as fast as
// a map: each text is hashed once, also when dictionaries are merged, and they are stored side by side.
type dictionary struct {
	levels []string
	hashes []uint32 // of each level
	slots  []uint64 // a hash above 1 + its level's code, or 0; at most half are taken
	block  *strings.Builder
}

func hashOf(text string) uint32 { return uint32(maphash.String(seed, text)) }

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

// intern returns a text's code, and keeps a copy of the text if it is new.
func (d *dictionary) intern(text string, hash uint32) int32 {
	if 2*len(d.levels) >= len(d.slots) {
		d.reserve(len(d.levels) + 1)
	}
	code, slot := d.find(text, hash)
	if code >= 0 {
		return code
	}
	if d.block == nil || d.block.Cap()-d.block.Len() < len(text) {
		d.block = &strings.Builder{}
		d.block.Grow(min((len(d.levels)+2)*len(text), max(64<<10, len(text))))
	}
	d.block.WriteString(text)
	return d.insert(d.block.String()[d.block.Len()-len(text):], hash, slot)
}

func (d *dictionary) insert(text string, hash uint32, slot int) int32 {
	d.levels, d.hashes = append(d.levels, text), append(d.hashes, hash)
	d.slots[slot] = uint64(hash)<<32 | uint64(len(d.levels))
	return int32(len(d.levels) - 1)
}

// reserve makes room for n more levels.
func (d *dictionary) reserve(n int) {
	if 2*(len(d.levels)+n) <= len(d.slots) {
		return
	}
	old := d.slots
	d.slots = make([]uint64, 1<<bits.Len(uint(2*(len(d.levels)+n)-1)))
	d.levels, d.hashes = slices.Grow(d.levels, n), slices.Grow(d.hashes, n)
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

// merge interns the levels of another dictionary, and returns the code that each has here.
func (d *dictionary) merge(other *dictionary) []int32 {
	return d.lookUp(other, d.intern)
}

// adopt is merge without a search, so that a text may become a second level.
func (d *dictionary) adopt(other *dictionary) []int32 {
	codes := make([]int32, len(other.levels))
	for l := range codes {
		codes[l] = int32(len(d.levels) + l)
	}
	d.levels, d.hashes = append(d.levels, other.levels...), append(d.hashes, other.hashes...)
	return codes
}

// codesOf returns the code that each level of another dictionary has here, or −1.
func (d *dictionary) codesOf(other *dictionary) []int32 {
	return d.lookUp(other, func(text string, hash uint32) int32 {
		if d.slots == nil {
			return -1
		}
		code, _ := d.find(text, hash)
		return code
	})
}

func (d *dictionary) lookUp(other *dictionary, code func(text string, hash uint32) int32) []int32 {
	const batch = 64
	codes := make([]int32, len(other.levels))
	for l, level := range other.levels {
		if l%batch == 0 && d.slots != nil {
			d.prefetch(other.hashes[l:min(l+batch, len(codes))])
		}
		codes[l] = code(level, other.hashes[l])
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
