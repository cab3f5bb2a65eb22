package table

import (
	"sync"

	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/parallel"
)

// IDs numbers the distinct combinations of text in the named columns, in the order first seen, and
// returns how many there are. 2 and 2.0 are the same. A row in which one of them is blank gets −1.
func (t *Table) IDs(names ...string) (ids []int, n int, err error) { return t.named(asID, names) }

// GroupIDs is IDs for labels, such as clusters and strata, which match as in GroupBy.
func (t *Table) GroupIDs(names ...string) (ids []int, n int, err error) {
	return t.named(asLabel, names)
}

// Combinations numbers the rows' GroupKeys in the columns at some indices, in the order first seen, and returns
// how many there are. A blank is a label like any other.
func (t *Table) Combinations(cols ...int) (ids []int, n int) {
	ids, n = t.numbered(asLabelOrBlank, numeric.Pick(t.columns, cols))
	return ids, max(n, min(t.n, 1))
}

// A matching says which texts are the same, and whether a blank is one.
type matching uint8

const (
	asID matching = iota
	asLabel
	asLabelOrBlank
)

func (t *Table) named(m matching, names []string) (ids []int, n int, err error) {
	columns := make([]*Column, len(names))
	for k, name := range names {
		if columns[k], err = t.column(name); err != nil {
			return nil, 0, err
		}
	}
	ids, n = t.numbered(m, columns)
	return ids, n, nil
}

func (t *Table) numbered(m matching, columns []*Column) (ids []int, n int) {
	ids = memory.Zeros[int](t.n)
	for k, c := range columns {
		keys := t.keysOf(c, m)
		if k == 0 && t.rows == nil { // the keys are then the ids
			parallel.Ranges(t.n, func(from, to int) {
				for i := from; i < to; i++ {
					ids[i] = int(keys.of[i])
				}
			})
			n = keys.n
			continue
		}
		n = split(ids, n, keys.n, func(i int) int32 { return keys.of[t.Origin(i)] })
	}
	return ids, n
}

// split numbers n ids afresh, so that rows with different keys differ, and returns how many there are then.
func split(ids []int, n, keys int, keyOf func(row int) int32) int {
	seen := newPairing(max(n, 1), keys, len(ids))
	for i, id := range ids {
		if key := keyOf(i); id < 0 || key < 0 {
			ids[i] = -1
		} else {
			ids[i] = seen.number(id, key)
		}
	}
	return seen.n
}

// keys number the texts of all rows that were read, in the order first seen.
type keys struct {
	of []int32 // −1 for a blank that matches nothing
	n  int
}

// keysOf works a column's keys out once, however many groups ask for them.
func (t *Table) keysOf(c *Column, m matching) keys {
	type question struct {
		*Column
		matching
	}
	answer, known := t.keys.Load(question{c, m})
	if !known {
		answer, _ = t.keys.LoadOrStore(question{c, m}, sync.OnceValue(func() keys { return m.number(c) }))
	}
	return answer.(func() keys)()
}

func (m matching) number(c *Column) (k keys) {
	if c = c.AsText(); c.list != nil && m == asID {
		k.of, k.n = texts{c.Len(), c.list.at, asItem}.number(longHash)
		return k
	}
	key := GroupKey
	if c = c.distinct(); m == asID {
		key = idKey
	}
	spelt, textOf := keyLevels(c.levels, key)
	numbers := make([]int32, len(spelt))
	for i, text := range spelt {
		if numbers[i] = -1; m == asLabelOrBlank || !isBlank(text) {
			numbers[i], k.n = int32(k.n), k.n+1
		}
	}
	if k.of = c.codes; k.n < len(c.levels) {
		k.of = numeric.Pick(numeric.Pick(numbers, textOf), c.codes)
	}
	return k
}

// asItem returns the idKey of a text, and whether it names an item.
func asItem(text string) (string, bool) { return idKey(text), !isBlank(text) }

// A pairing numbers pairs of an id and a code from 0, in the order first seen.
type pairing struct {
	n, codes int
	dense    []int32 // 1 + the number of each possible pair, where those are not many more than the rows
	sparse   map[int]int32
}

func newPairing(ids, codes, rows int) *pairing {
	if ids*codes <= 8*rows {
		return &pairing{codes: codes, dense: memory.Zeros[int32](ids * codes)}
	}
	return &pairing{codes: codes, sparse: map[int]int32{}}
}

// find returns a pair's number, or −1.
func (p *pairing) find(id int, code int32) int {
	if p.sparse != nil {
		return int(p.sparse[id*p.codes+int(code)]) - 1
	}
	return int(p.dense[id*p.codes+int(code)]) - 1
}

func (p *pairing) number(id int, code int32) int {
	if number := p.find(id, code); number >= 0 {
		return number
	}
	if p.n++; p.sparse != nil {
		p.sparse[id*p.codes+int(code)] = int32(p.n)
	} else {
		p.dense[id*p.codes+int(code)] = int32(p.n)
	}
	return p.n - 1
}
