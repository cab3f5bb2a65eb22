package table

import "math/bits"

// Stored is a cell as its file has it, in up to 16 bytes.
type Stored struct{ First, Last uint64 }

// A Memo remembers what stored cells have become in one Text column. A column of few values, such as a dose or an
// arm, is then checked, formatted and searched for only once for each. The zero Memo is empty.
type Memo struct {
	seen  []sighting // the first is not used
	slots []uint16   // an index of seen, or 0; a power of two of them, of which at most an eighth are taken
	shift int        // leaves an index of slots from a hash
	isOff bool
}

type sighting struct {
	Stored
	code int32
}

const mostSightings = 1 << 15

// slot returns where a cell is, or belongs. There must be slots.
func (m *Memo) slot(s Stored) *uint16 {
	high, low := bits.Mul64(s.First^0x9e3779b97f4a7c15, s.Last^0xbf58476d1ce4e5b9)
	for at := (high ^ low) * 0x94d049bb133111eb >> (m.shift & 63); ; at++ {
		if slot := &m.slots[at&uint64(len(m.slots)-1)]; m.seen[*slot].Stored == s || *slot == 0 {
			return slot
		}
	}
}

// Learn records that a cell has become the column's last. A memo of too many would miss the cache, and gives up.
func (m *Memo) Learn(s Stored, c *Column) {
	switch {
	case c.list != nil || m.isOff:
		return
	case len(m.seen) == mostSightings:
		*m = Memo{isOff: true}
		return
	case m.seen == nil:
		m.seen = make([]sighting, 1)
	}
	if 8*len(m.seen) >= len(m.slots) {
		m.slots = make([]uint16, max(128, 2*len(m.slots)))
		m.shift = 64 - bits.TrailingZeros(uint(len(m.slots)))
		for i := 1; i < len(m.seen); i++ {
			*m.slot(m.seen[i].Stored) = uint16(i)
		}
	}
	if slot := m.slot(s); *slot == 0 {
		*slot, m.seen = uint16(len(m.seen)), append(m.seen, sighting{s, c.codes[len(c.codes)-1]})
	}
}

// AddKnown adds cells of one or two words to the column for as long as they are known, and returns how many were.
func (m *Memo) AddKnown(c *Column, words []uint64, width int) (n int) {
	if m.slots == nil || c.list != nil {
		return 0
	}
	codes := c.codes
	for at := 0; at < len(words); at, n = at+width, n+1 {
		known := *m.slot(Stored{words[at], words[at+width-1]})
		if known == 0 {
			break
		}
		codes = append(codes, m.seen[known].code)
	}
	c.codes = codes
	return n
}
