package table

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sbstat/sbstat/internal/numeric"
)

// A Summary is a record that sums up others: a total, a subtotal or a margin.
type Summary struct {
	Record        int
	Column, Label string
}

var (
	totalWords = strings.Fields("all overall total totals subtotal sum aggregate combined pooled gesamt summe")
	meanWords  = strings.Fields("mean average avg")

	// SummaryWords are those of which a summary's label has one.
	SummaryWords = slices.Concat(totalWords, meanWords)
)

// Summaries finds the rows that sum up others, in their order. Such a row has a label such as All in one of
// the columns labels. That is common in data too, so the measures must also be the sums or means of the other
// rows: of all, of those next to it, or of those that differ from it only in the label. Only a label that
// leaves no doubt is enough by itself.
func (t *Table) Summaries(labels, measures []string) []Summary {
	s := &summariser{Table: t, found: map[int]Summary{}}
	var columns []labelColumn
	named := NewIndex(labels)
	for _, column := range t.columns {
		if named.Alike(column.Name) == nil {
			continue
		}
		if c := t.labelColumn(column); c.rows != nil {
			columns = append(columns, c)
		}
	}
	if columns == nil || t.n < 3 {
		return nil
	}
	s.readNumbers(measures)
	for before := -1; before < len(s.found); { // a total shows only once the subtotals are out of the way
		before = len(s.found)
		for _, c := range columns {
			s.byLabel(c)
			for _, word := range SummaryWords {
				s.byNumbers(c, word)
			}
		}
	}
	var found []Summary
	for i := range t.n {
		if summary, ok := s.found[i]; ok {
			found = append(found, summary)
		}
	}
	return found
}

// A labelColumn knows which of its rows have a summary's word.
type labelColumn struct {
	name   string
	levels []string
	codes  []int32
	counts []int
	words  []string         // of each level, or empty
	rows   map[string][]int // of each word
}

func (t *Table) labelColumn(column *Column) labelColumn {
	c := labelColumn{name: column.Name}
	c.levels, c.codes = t.levelsOf(column)
	c.counts, c.words = make([]int, len(c.levels)), make([]string, len(c.levels))
	for l, level := range c.levels {
		c.words[l] = summaryWord(level)
	}
	for i, code := range c.codes {
		c.counts[code]++
		if word := c.words[code]; word != "" {
			if c.rows == nil {
				c.rows = map[string][]int{}
			}
			c.rows[word] = append(c.rows[word], i)
		}
	}
	return c
}

// summaryWord knows such as All, __all__, "macro avg" and "world history Total".
func summaryWord(label string) string {
	if strings.HasSuffix(label, " Total") {
		return "total"
	}
	if len(label) > 40 || len(label) < len("all") {
		return ""
	}
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	i := slices.IndexFunc(words, func(word string) bool { return slices.Contains(SummaryWords, word) })
	if i < 0 || len(words) > 3 {
		return ""
	}
	return words[i]
}

type summariser struct {
	*Table
	measures [][]float64
	numbers  map[string][]float64 // every column that has them
	found    map[int]Summary
}

func (s *summariser) readNumbers(measures []string) {
	s.numbers = map[string][]float64{}
	named := NewIndex(measures)
	for _, c := range s.columns {
		if values, err := s.floatsOf(c, Outcome); err == nil {
			s.numbers[c.Name] = values
			if named.Alike(c.Name) != nil {
				s.measures = append(s.measures, values)
			}
		}
	}
}

func (s *summariser) add(c labelColumn, rows ...int) {
	for _, i := range rows {
		if _, taken := s.found[i]; !taken {
			s.found[i] = Summary{i, c.name, c.levels[c.codes[i]]}
		}
	}
}

// byLabel takes a spreadsheet's subtotals, and a Total that opens or closes the table. The rows below a
// closing one are summaries too, as an SD is below a Mean.
func (s *summariser) byLabel(c labelColumn) {
	const lastRows = 4
	hasGroups := map[string]bool{}
	for _, level := range c.levels {
		hasGroups[level+" Total"] = true
	}
	for i, code := range c.codes {
		if c.words[code] == "" {
			continue
		}
		label := strings.TrimSpace(strings.TrimSuffix(c.levels[code], ":"))
		isTotal := slices.Contains([]string{"total", "totals", "grand total", "overall", "gesamt", "summe"},
			strings.ToLower(label))
		// In lower case, or further up, these are more often a way of pooling.
		isMean := slices.Contains([]string{"sum", "mean", "average"}, strings.ToLower(label)) && label[0] < 'a'
		switch isEnd := i >= s.n-lastRows && i >= 2; {
		case hasGroups[label], strings.EqualFold(label, "subtotal"):
			s.add(c, i)
		case c.counts[code] > 1 || !s.opensNumbers(c.name, i):
		case isEnd && (isMean || isTotal && !strings.EqualFold(label, "overall")):
			for below := i; below < s.n; below++ {
				s.add(c, below)
			}
		case isTotal && (i == 0 || i == s.n-1):
			s.add(c, i)
		}
	}
}

// opensNumbers reports whether row i has a number, and no text before the named column.
func (s *summariser) opensNumbers(name string, i int) (hasNumber bool) {
	passed := false
	for col, c := range s.columns {
		x, ok := ParseNumber(s.Cell(i, col))
		if passed = passed || c.Name == name; !passed && !ok {
			return false
		}
		hasNumber = hasNumber || ok && !math.IsNaN(x)
	}
	return hasNumber
}

// byNumbers takes the rows that have a word if they all sum up their peers.
func (s *summariser) byNumbers(c labelColumn, word string) {
	const mostAlone = 5
	rows, needsMean := c.rows[word], slices.Contains(meanWords, word)
	if !slices.ContainsFunc(rows, func(i int) bool { _, taken := s.found[i]; return !taken }) {
		return
	}
	var data []int
	for i, code := range c.codes {
		if _, taken := s.found[i]; !taken && c.words[code] == "" {
			data = append(data, i)
		}
	}
	for _, i := range rows {
		if len(rows) <= mostAlone && c.counts[c.codes[i]] == 1 && s.sumUp([]int{i}, [][]int{data}, needsMean) {
			s.add(c, i)
		}
	}
	above, below := make([][]int, len(rows)), make([][]int, len(rows))
	start := 0
	for k, i := range rows {
		end, _ := slices.BinarySearch(data, i)
		above[k], below[k] = data[start:end], data[end:]
		if start = end; k > 0 {
			below[k-1] = above[k]
		}
	}
	if len(rows) > 1 && (s.sumUp(rows, above, needsMean) || s.sumUp(rows, below, needsMean)) ||
		s.sumUp(rows, s.margins(c, rows, true), needsMean) || s.sumUp(rows, s.margins(c, rows, false), needsMean) {
		s.add(c, rows...)
	}
}

// margins returns, for each of the labelled rows, the others that agree with it in the keys. Those are the
// columns in which no labelled row has a value of its own. Two rows cannot be the margin of the same others.
func (s *summariser) margins(c labelColumn, rows []int, numbersAreKeys bool) [][]int {
	const mostKeys = 20
	var keys []string
	for _, other := range s.columns {
		if other.Name == c.name || len(keys) == mostKeys || s.numbers[other.Name] != nil && !numbersAreKeys {
			continue
		}
		levels, codes := s.levelsOf(other)
		inData := make([]bool, len(levels))
		for i, code := range codes {
			inData[code] = inData[code] || c.words[c.codes[i]] == ""
		}
		if !slices.ContainsFunc(rows, func(i int) bool { return !inData[codes[i]] || isBlank(levels[codes[i]]) }) {
			keys = append(keys, other.Name)
		}
	}
	ids, _, err := s.IDs(keys...)
	if err != nil || keys == nil {
		return nil
	}
	groups, peers := map[int][]int{}, make([][]int, len(rows))
	for i, id := range ids {
		if c.words[c.codes[i]] == "" {
			groups[id] = append(groups[id], i)
		}
	}
	for k, i := range rows {
		if peers[k] = groups[ids[i]]; peers[k] == nil {
			return nil
		}
		delete(groups, ids[i])
	}
	return peers
}

// sumUp reports whether some of the rows sum up their peers, and none fails to. A row does if half of the
// measures that tell anything do.
func (s *summariser) sumUp(rows []int, peers [][]int, needsMean bool) (some bool) {
	const mostSizes = 3
	for k, others := range peers {
		var sizes [][]float64 // columns that could say how many items each row has
		for _, c := range s.columns {
			if values := s.numbers[c.Name]; values != nil && len(sizes) < mostSizes {
				size, total := numeric.Pick(values, others), values[rows[k]]
				if describe(size).sum == total && !slices.Contains(size, total) {
					sizes = append(sizes, size)
				}
			}
		}
		var counts [4]int
		for _, values := range s.measures {
			counts[relate(values[rows[k]], numeric.Pick(values, others), sizes)]++
		}
		agreeing := counts[isSum] + counts[isMean]
		if agreeing < counts[isNeither] {
			return false
		}
		some = some || agreeing > 0 && (counts[isMean] > 0 || !needsMean)
	}
	return some
}
