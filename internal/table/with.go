package table

// With returns the table with a Text column that holds one cell for each row in view. It takes the
// place of a column of the same name, and otherwise comes last.
func (t *Table) With(name string, cells []string) *Table {
	c := TextColumn(name, cells).distinct()
	return t.WithCoded(name, c.levels, c.codes)
}

// WithCoded is With for the cells levels[codes[i]].
func (t *Table) WithCoded(name string, levels []string, codes []int32) *Table {
	c := newCoded(name, t.columns[0].Len())
	c.codes = c.codes[:t.columns[0].Len()]
	for i, code := range codes {
		c.codes[t.Origin(i)] = 1 + code
	}
	recode := make([]int32, 1+len(levels)) // 1 + the code in c of a row out of view, and then of each level
	for row, code := range c.codes {
		if recode[code] == 0 {
			text := ""
			if code > 0 {
				text = levels[code-1]
			}
			recode[code] = 1 + c.code(text)
		}
		c.codes[row] = recode[code] - 1
	}
	return t.WithColumn(c)
}
