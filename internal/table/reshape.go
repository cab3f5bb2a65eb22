package table

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/parallel"
)

// The methods here change the columns of a table as it was read, before any selection of rows.

// WithColumn returns the table with c in the place of a column of the same name, and otherwise last.
func (t *Table) WithColumn(c *Column) *Table {
	view := *t
	view.columns = slices.Clone(t.columns)
	if i := slices.Index(t.Names(), c.Name); i >= 0 {
		view.columns[i] = c
	} else {
		view.columns = append(view.columns, c)
	}
	return &view
}

// Without returns the table without the columns that have just these names.
func (t *Table) Without(names []string) *Table {
	view := *t
	named := make(map[string]bool, len(names))
	for _, name := range names {
		named[name] = true
	}
	view.columns = slices.DeleteFunc(slices.Clone(t.columns), func(c *Column) bool { return named[c.Name] })
	return &view
}

// Repeated returns the table with each row k times in succession.
func (t *Table) Repeated(k int) *Table {
	long, places := *t, *t.places
	places.repeats = k
	long.places, long.n, long.columns = &places, k*t.n, nil
	for _, c := range t.columns {
		long.columns = append(long.columns, c.repeated(k))
	}
	if t.unit != nil {
		long.unit = t.unit.repeated(k)
	}
	return &long
}

func (c *Column) repeated(k int) *Column {
	long := &Column{Name: c.Name, use: c.use, storedAsText: c.storedAsText, place: c.place}
	c = c.distinct()
	long.dictionary, long.spellings = c.dictionary, repeatEach(c.spellings, k)
	long.codes, long.numbers = repeatEach(c.codes, k), repeatEach(c.numbers, k)
	for _, b := range c.bad {
		for j := range k {
			long.bad = append(long.bad, badCell{k*b.row + j, b.text})
		}
	}
	return long
}

func repeatEach[T any](values []T, k int) []T {
	repeated := memory.Zeros[T](k * len(values))
	for i, value := range values {
		for j := range k {
			repeated[i*k+j] = value
		}
	}
	return repeated
}

// Cycled returns a Text column that holds the cells, again and again.
func Cycled(name string, cells []string, times int) *Column {
	c := TextColumn(name, cells).distinct()
	once := c.codes
	c.codes = memory.Make[int32](0, times*len(once))
	for range times {
		c.codes = append(c.codes, once...)
	}
	return c
}

// Interleaved returns a column for the rows of Repeated(len(names)): the first row's cell of each named
// column, then the second row's, and so on. An empty name stands for a column of missing cells.
func (t *Table) Interleaved(name string, names []string) (*Column, error) {
	columns, use := make([]*Column, len(names)), Outcome
	index, storedAsText := NewIndex(t.Names()), false
	for j, name := range names {
		if name == "" {
			continue
		}
		col, err := index.Resolve(name)
		if err != nil || col < 0 {
			return nil, cmp.Or(err, UnknownColumn(t.Names(), name))
		}
		columns[j] = t.columns[col]
		use, storedAsText = min(use, columns[j].use), storedAsText || columns[j].storedAsText
	}
	long := NewColumn(name, use, len(names)*t.n)
	long.storedAsText = storedAsText
	if use != Text {
		long.interleaveNumbers(columns, t.n)
		return long, nil
	}
	for row := range t.n {
		for _, c := range columns {
			long.addCell(c, row)
		}
	}
	return long, nil
}

// interleaveNumbers fills an empty column from others of n numbers. It takes a tile at a time, so that neither side
// leaves the cache.
func (c *Column) interleaveNumbers(columns []*Column, n int) {
	const band, wide = 64, 1024
	k, missing := len(columns), slices.Repeat([]float64{math.NaN()}, band)
	across := (k + wide - 1) / wide
	c.numbers = c.numbers[:n*k]
	parallel.For(across*((n+band-1)/band), func(tile int) {
		start, left := tile/across*band, tile%across*wide
		for j := left; j < min(left+wide, k); j++ {
			values := missing
			if columns[j] != nil {
				values = columns[j].numbers[start:]
			}
			for i, x := range values[:min(band, n-start)] {
				c.numbers[(start+i)*k+j] = x
			}
		}
	})
	for j, from := range columns {
		if from == nil {
			continue
		}
		for _, b := range from.bad {
			c.bad = append(c.bad, badCell{b.row*k + j, b.text})
		}
		for row, s := range from.spellings {
			c.spellings = c.spellingsSoFar()
			c.spellings[row*k+j] = s
		}
	}
	slices.SortFunc(c.bad, func(a, b badCell) int { return a.row - b.row })
}

// addCell appends a cell of another column, or a missing one if that is nil.
func (c *Column) addCell(from *Column, row int) {
	switch {
	case from == nil:
		c.Add("")
	case from.use == Text:
		c.Keep(from.text(row))
	case math.IsNaN(from.numbers[row]):
		text, _ := from.badAt(row)
		c.Add(text)
	default:
		if c.use != Text {
			c.spell(from.spellingAt(row, 0))
		}
		c.AddNumber(from.numbers[row])
	}
}
