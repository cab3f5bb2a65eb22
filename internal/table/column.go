package table

import (
	"math"
	"strings"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/memory"
)

// Use says how a column will be used, which decides how its cells are stored.
type Use uint8

// A Text column serves every use. The others are faster and smaller where only numbers are needed.
const (
	Text    Use = iota // cells are kept as written
	Number             // cells go through ParseNumber
	Outcome            // cells go through ParseOutcome
	Key                // cells become fingerprints, which serve only IsDistinct
)

// A Column collects one column's cells, in row order. It is not safe for concurrent use: a reader
// that works in parallel fills one Column for each piece and joins them with Concat.
type Column struct {
	Name string
	use  Use

	// Text: row i holds levels[codes[i]], unless there is a list.
	codes []int32
	*dictionary
	list         *list
	staysCoded   bool
	storedAsText bool
	formatted    int // see MarkFormatted

	// Number and Outcome. A cell that is no number is an error only if its row is used, so it is
	// NaN here and its text is kept in bad, in row order.
	numbers   []float64
	bad       []badCell
	spellings []spelling // of the rows up to the last that was not inDigits

	place func(record int) (string, bool) // if set, where a cell from a joined file lies
}

type badCell struct {
	row  int
	text string
}

// NewColumn returns an empty column with room for capacity cells.
func NewColumn(name string, use Use, capacity int) *Column {
	if use == Text {
		return &Column{Name: name, codes: memory.Make[int32](0, capacity), dictionary: &dictionary{}}
	}
	return &Column{Name: name, use: use, dictionary: noTexts, numbers: memory.Make[float64](0, capacity)}
}

// TextColumn returns a column that holds cells.
func TextColumn(name string, cells []string) *Column {
	c := NewColumn(name, Text, len(cells))
	for _, cell := range cells {
		c.Add(cell)
	}
	return c
}

// NumberColumn returns a column that holds values, which it does not copy. NaN is missing.
func NumberColumn(name string, values []float64) *Column {
	return &Column{Name: name, use: Number, dictionary: noTexts, numbers: values}
}

// Use returns how the column stores its cells.
func (c *Column) Use() Use { return c.use }

// Len returns the number of cells.
func (c *Column) Len() int {
	if c.list != nil {
		return c.list.len()
	}
	return len(c.codes) + len(c.numbers)
}

// text returns a cell of a Text column.
func (c *Column) text(row int) string { return c.textAt(c.textIndex(row)) }

// textCount returns how many texts a Text column stores: its levels, or one for each row.
func (c *Column) textCount() int {
	if c.list != nil {
		return c.list.len()
	}
	return len(c.levels)
}

// textIndex returns a row's index among the stored texts.
func (c *Column) textIndex(row int) int {
	if c.list != nil {
		return row
	}
	return int(c.codes[row])
}

func (c *Column) textAt(i int) string {
	if c.list != nil {
		return c.list.at(i)
	}
	return c.levels[i]
}

// Add appends a cell as it was written. An empty cell is missing. The column keeps no reference to text.
func (c *Column) Add(text string) {
	if c.use == Text {
		if len(text) <= LongestCopied {
			c.Keep(text)
			return
		}
		if c.list != nil {
			c.makeCoded()
		}
		c.addCode(c.code(text))
		return
	}
	x, ok := c.use.parse(text)
	if !ok {
		x = math.NaN()
		c.bad = append(c.bad, badCell{len(c.numbers), strings.Clone(clip(text))})
	} else if c.use != Key {
		c.spell(spellingOf(text, x))
	}
	c.numbers = append(c.numbers, x)
}

// Keep is Add for a text whose memory never changes, so that a long one need not be copied.
func (c *Column) Keep(text string) {
	switch l := c.list; {
	case c.use != Text:
		c.Add(text)
	case l != nil:
		if l.add(text); l.reviewed < l.len() {
			c.review()
		}
	case len(text) > LongestCopied:
		c.addCode(c.share(text, hashOf(text)))
	default:
		c.addCode(c.code(text))
	}
}

func (c *Column) addCode(code int32) {
	if c.codes = append(c.codes, code); len(c.levels) >= fewLevels {
		c.review()
	}
}

// AddBytes is Add for a cell in a buffer, which the caller may reuse at once.
func (c *Column) AddBytes(cell []byte) { c.Add(ascii.View(cell)) }

// AddNumber appends a cell that the file stores as a number. NaN is missing.
func (c *Column) AddNumber(x float64) {
	switch l := c.list; {
	case c.use != Text:
		c.numbers = append(c.numbers, x)
	case l != nil:
		if l.addNumber(x); l.reviewed < l.len() {
			c.review()
		}
	default:
		c.Add(FormatNumber(x))
	}
}

// AddTruth appends a cell that the file stores as true or false, to a column that is not Text.
func (c *Column) AddTruth(x float64) {
	c.spell(inWords)
	c.numbers = append(c.numbers, x)
}

// MarkText records that the file stores cells of the column as text, even if they look like numbers.
func (c *Column) MarkText() { c.storedAsText = true }

// MarkFormatted records that n more of the cells are empty or are numbers as this program writes them.
func (c *Column) MarkFormatted(n int) { c.formatted += n }

func (u Use) parse(text string) (float64, bool) {
	switch u {
	case Outcome:
		return ParseOutcome(text)
	case Key:
		return fingerprint(text), true
	}
	return ParseNumber(text)
}

func (c *Column) code(text string) int32 {
	if len(text) != 1 {
		return c.intern(text, hashOf(text))
	}
	if c.single[text[0]] == 0 {
		c.single[text[0]] = 1 + c.intern(text, hashOf(text))
	}
	return c.single[text[0]] - 1
}

// Concat joins pieces of one column, which share a Use and must not be used afterwards.
func Concat(pieces ...*Column) *Column {
	if len(pieces) == 1 {
		return pieces[0]
	}
	total := 0
	for _, p := range pieces {
		total += p.Len()
	}
	c := NewColumn(pieces[0].Name, pieces[0].use, total)
	for _, p := range pieces {
		c.Append(p)
	}
	return c
}

// clip shortens text for a message.
func clip(text string) string {
	const most = 60
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
