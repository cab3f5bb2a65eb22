package table

import "math/bits"

// Stored is a cell as its file has it, in up to 16 bytes.
type Stored struct{ First, Last uint64 }

// A Memo remembers what stored cells have become in one Text column. A column of few values, such as a dose or an
// arm, is then checked, formatted and searched for only once for each. The zero Memo is empty.
type Memo struct {
	slots []sighting // a power of two of them, of which at most a quarter are taken
	taken int
	shift int // leaves an index of slots from a hash
}

type sighting struct {
	Stored
	code int32 // from 1
}

const mostSightings = 1 << 15

// slot returns where a cell is, or belongs. There must be slots.
func (m *Memo) slot(s Stored) *sighting {
	for at := (s.First*0x9e3779b97f4a7c15 + s.Last*0xbf58476d1ce4e5ba) >> (m.shift & 63); ; at++ {
		if slot := &m.slots[at&uint64(len(m.slots)-1)]; slot.Stored == s || slot.code == 0 {
			return slot
		}
	}
}

// Learn records that a cell has become the column's last.
func (m *Memo) Learn(s Stored, c *Column) {
	if c.list != nil || 4*m.taken >= mostSightings {
		return
	}
	if old := m.slots; 4*m.taken >= len(old) {
		m.slots = make([]sighting, max(32, 4*len(old)))
		m.shift = 64 - bits.TrailingZeros(uint(len(m.slots)))
		for _, known := range old {
			if known.code > 0 {
				*m.slot(known.Stored) = known
			}
		}
	}
	*m.slot(s), m.taken = sighting{s, 1 + c.codes[len(c.codes)-1]}, m.taken+1
}

// AddKnown adds cells of one or two words to the column for as long as they are known, and returns how many were.
func (m *Memo) AddKnown(c *Column, words []uint64, width int) (n int) {
	if m.slots == nil || c.list != nil {
		return 0
	}
	codes := c.codes
	for at := 0; at < len(words); at, n = at+width, n+1 {
		code := m.slot(Stored{words[at], words[at+width-1]}).code
		if code == 0 {
			break
		}
		codes = append(codes, code-1)
	}
	c.codes = codes
	return n
}
