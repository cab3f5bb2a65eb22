package table

import (
	"sync"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/memory"
)

// A list holds texts that hardly recur, such as ids and measurements, one after another. They are often only
// printed or parsed, and searching for each among the others would take longer than either.
type list struct {
	// Text i lies between marks i and i+1, each of which is a block's index above an offset in it. Where
	// the blocks differ, the text opens the second.
	marks  []uint64
	blocks []string
	free   []byte // the rest of the last block that was allocated
	size   int    // of that block
	next   uint64 // the mark at which free starts, if inFree
	inFree bool   // free ends the last block

	early    dictionary // the first fewLevels texts
	reviewed int        // the next row to look for among them
	repeats  int        // about how often they have come again

	mu    sync.Mutex
	coded *Column // see distinct
}

// LongestCopied is the length up to which a column copies a text. A file can repeat a longer one at little cost to
// itself, so that is only shared.
const LongestCopied = 64

const (
	fewLevels   = 1024 // a dictionary of so many stays in the processor's cache
	mostRepeats = 4    // texts that come again more often take less room as levels
	sampled     = 61   // one text in so many is looked for; a prime falls in step with no design
)

func newList(capacity int) *list { return &list{marks: memory.Make[uint64](1, 1+capacity)} }

func (l *list) len() int { return len(l.marks) - 1 }

func (l *list) at(row int) string {
	start, end := l.marks[row], l.marks[row+1]
	if (start^end)>>32 != 0 {
		start = 0
	}
	return l.blocks[end>>32][uint32(start):uint32(end)]
}

// add copies a short text, and makes a long one a block.
func (l *list) add(text string) {
	if len(text) > LongestCopied {
		l.marks = append(l.marks, uint64(len(l.blocks))<<32+uint64(len(text)))
		l.blocks, l.inFree = append(l.blocks, text), false
		return
	}
	l.makeRoom()
	l.take(copy(l.free, text))
}

func (l *list) addNumber(x float64) {
	l.makeRoom()
	l.take(len(AppendNumber(l.free[:0], x)))
}

// take makes a text of the first n free bytes. Bytes that have been taken never change.
func (l *list) take(n int) {
	l.free, l.next = l.free[n:], l.next+uint64(n)
	l.marks = append(l.marks, l.next)
}

// makeRoom sees to it that the free bytes end the last block, and suffice for a short text.
func (l *list) makeRoom() {
	if !l.inFree || len(l.free) < LongestCopied {
		l.openBlock()
	}
}

func (l *list) openBlock() {
	const smallest, largest = 16 << 10, 8 << 20
	if len(l.free) < LongestCopied {
		l.size = min(max(2*l.size, smallest), largest)
		l.free = memory.Zeros[byte](l.size)
	}
	l.next, l.blocks, l.inFree = uint64(len(l.blocks))<<32, append(l.blocks, ascii.View(l.free)), true
}

// append adds the texts of another list, whose blocks it shares.
func (l *list) append(other *list) {
	old, shift := len(l.marks), uint64(len(l.blocks))<<32
	l.marks, l.blocks, l.inFree = append(l.marks, other.marks[1:]...), append(l.blocks, other.blocks...), false
	added := l.marks[old:]
	for i := range added {
		added[i] += shift
	}
}

// reset empties the list. It remembers the early texts.
func (l *list) reset() {
	l.marks, l.blocks, l.inFree, l.reviewed, l.coded = l.marks[:1], l.blocks[:0], false, 0, nil
}

// recurs reports whether the texts would be better off as levels after all. It looks for a sample of the
// new ones among the early ones.
func (l *list) recurs() bool {
	for l.reviewed < l.len() {
		text, step, known := l.at(l.reviewed), sampled, false
		if n := len(l.early.levels); n < fewLevels {
			step, known = 1, int(l.early.share(text, hashOf(text))) < n
		} else {
			known = l.early.codeOf(text, hashOf(text)) >= 0
		}
		if l.reviewed += step; known && text != "" {
			l.repeats += step
		}
	}
	return l.repeats > mostRepeats*fewLevels
}

// distinct returns a Text column that has codes and levels. For a list they are worked out when first needed.
func (c *Column) distinct() *Column {
	l := c.list
	if l == nil {
		return c
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.coded == nil || l.coded.Len() != l.len() {
		codes, n := texts{l.len(), l.at, asWritten}.number(longHash)
		l.coded = &Column{Name: c.Name, codes: codes, dictionary: &dictionary{levels: memory.Make[string](0, n)}}
		for row, code := range codes {
			if int(code) == len(l.coded.levels) {
				l.coded.levels = append(l.coded.levels, l.at(row))
			}
		}
	}
	return l.coded
}

// newCoded returns an empty Text column that never becomes a list.
func newCoded(name string, capacity int) *Column {
	c := NewColumn(name, Text, capacity)
	c.staysCoded = true
	return c
}

// review settles how a Text column that has grown holds its cells.
func (c *Column) review() {
	if c.list == nil {
		if len(c.levels) >= fewLevels && !c.staysCoded && 2*len(c.levels) > c.earlier+len(c.codes) {
			c.makeList()
		}
	} else if c.list.recurs() {
		c.makeCoded()
	}
}

func (c *Column) makeList() {
	c.list = newList(cap(c.codes))
	for _, code := range c.codes {
		c.list.add(c.levels[code])
	}
	c.codes, c.dictionary = nil, &dictionary{}
}

// makeCoded gives up the list for good. Levels regain the codes that they had before it, as a Memo expects.
func (c *Column) makeCoded() {
	l := c.list
	c.list, c.staysCoded, c.codes = nil, true, memory.Make[int32](0, cap(l.marks))
	for row := range l.len() {
		c.Keep(l.at(row))
	}
}
