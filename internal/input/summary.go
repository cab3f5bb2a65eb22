package input

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// findSummary reports whether a part's last row sums up the others. It takes both the numbers and a
// label such as All, since either alone is common in data. The label's column has seldom been read, so
// the numbers come first, and only if they could agree is the source read again.
func findSummary(p *source.Part, q source.Query) (s table.Summary, found bool) {
	const (
		mostBytes    = 64 << 20 // a summary is added by hand, or to a small table
		mostWeighted = 1000     // rows; a table of rates has one for each subject or task
	)
	if p.Rows < 3 || p.Source.Size > mostBytes {
		return s, false
	}
	ends := countEndings(p, q.Request, nil)
	mayBeWeighted := ends.amid > 0 && p.Rows <= mostWeighted && p.Source.Size <= 1<<20 && mayEndInLabel(p.Source)
	if !ends.sumUp() && !mayBeWeighted {
		return s, false
	}
	whole, named := p, q.Request
	if !q.All {
		q.All, q.SameRows, q.Places, q.Meter = true, true, &table.Places{}, &source.Meter{}
		var err error
		whole, err = read(p.Source, &q)
		if err != nil || q.Places.Len() != p.Rows {
			return s, false // the fault is in a column that the command has no use for
		}
	}
	if mayBeWeighted {
		ends = countEndings(p, named, sizesIn(whole))
	}
	if !ends.sumUp() {
		return s, false
	}
	for i, column := range slices.Concat(whole.Columns, whole.Captured) {
		t := table.New(nil, column)
		levels, codes, _ := t.Levels(column.Name) // it is the table's one column
		last := codes[p.Rows-1]
		if !isSummaryLabel(levels[last], ends.means > 0) || slices.Index(codes, last) < p.Rows-1 {
			continue
		}
		s.Column, s.Label = column.Name, levels[last]
		if i < len(whole.Header) {
			s.Column = whole.Header[i]
		}
		return s, true
	}
	return s, false
}

var (
	totalWords = strings.Fields("all overall total totals sum aggregate combined pooled gesamt summe")
	meanWords  = strings.Fields("mean average avg")
)

// isSummaryLabel knows such as All and __all__, and if the row has a mean, "macro avg" too.
func isSummaryLabel(cell string, hasMean bool) bool {
	words := wordsOf(cell)
	return len(words) <= 3 && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(totalWords, word) || hasMean && slices.Contains(meanWords, word)
	})
}

// mayEndInLabel spares a text file a second reading unless its last bytes have a summary's word.
func mayEndInLabel(src *source.Source) bool {
	n := min(src.Size, source.HeadSize/4)
	tail, err := src.Bytes(src.Size-n, n)
	isText := err == nil && bytes.IndexByte(src.Head, 0) < 0
	return !isText || slices.ContainsFunc(wordsOf(string(tail)), func(word string) bool {
		return slices.Contains(totalWords, word) || slices.Contains(meanWords, word)
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}

// endings counts the columns of numbers that end in their sum, in their mean, and in neither.
type endings struct {
	sums, means, others int
	amid                int // of the others, those whose last value could be a mean with some weights
}

func (e endings) sumUp() bool { return e.sums+e.means >= max(1, e.others) }

// countEndings takes a mean to be plain, or weighted by one of the sizes. A column of one value
// throughout tells nothing, and is not counted.
func countEndings(p *source.Part, q Request, sizes [][]float64) (e endings) {
	const mostTexts = 100_000 // beyond that, parsing a column of ids would slow every command
	for _, column := range p.Columns {
		if column == nil || !q.All && !q.Names(column.Name) || column.Use() == table.Text && p.Rows > mostTexts {
			continue
		}
		t := table.New(nil, column)
		last, ok := table.ParseNumber(t.Cell(p.Rows-1, 0))
		if !ok || math.IsNaN(last) {
			continue
		}
		values, err := t.Outcomes(column.Name)
		if err != nil {
			continue
		}
		above := values[:p.Rows-1]
		sum, n, spread := describe(above)
		isNear := func(x float64) bool { return math.Abs(last-x) <= tolerance(last, above, spread) }
		isWeighted := func(size []float64) bool { return isNear(weightedMean(above, size)) }
		switch {
		case n < 2 || spread == 0 && last == sum/n:
		case isNear(sum/n) || slices.ContainsFunc(sizes, isWeighted):
			e.means++
		case isNear(sum) && !slices.Contains(above, last): // a 1 is also the sum of one other among 0s
			e.sums++
		default:
			e.others++
			if slices.ContainsFunc(above, func(x float64) bool { return x < last }) &&
				slices.ContainsFunc(above, func(x float64) bool { return x > last }) {
				e.amid++
			}
		}
	}
	return e
}

// sizesIn returns the columns that could say how many items each row has: they end in their exact sum.
func sizesIn(p *source.Part) (sizes [][]float64) {
	for _, column := range p.Columns {
		values, err := table.New(nil, column).Numbers(column.Name)
		if err != nil {
			continue
		}
		last := len(values) - 1
		if sum, _, _ := describe(values[:last]); sum > 0 && sum == values[last] {
			sizes = append(sizes, values)
		}
	}
	return sizes
}

// weightedMean leaves out the rows that lack a value or a weight.
func weightedMean(values, weights []float64) float64 {
	var sum, total float64
	for i, x := range values {
		if !math.IsNaN(x * weights[i]) {
			sum, total = sum+x*weights[i], total+weights[i]
		}
	}
	return sum / total
}

// describe returns the sum, the number and the range of the values that are not missing.
func describe(values []float64) (sum, n, spread float64) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, x := range values {
		if !math.IsNaN(x) {
			sum, n, low, high = sum+x, n+1, min(low, x), max(high, x)
		}
	}
	return sum, n, high - low
}

// tolerance returns how far a printed summary may be from the true one: a little over half of its last
// digit, since the values above it may be rounded too.
func tolerance(summary float64, above []float64, spread float64) float64 {
	decimals := func(x float64) int {
		_, digits, _ := strings.Cut(table.FormatNumber(x), ".")
		return len(digits)
	}
	places := decimals(summary)
	for _, x := range above[:min(len(above), 10)] { // 0.80 has lost its 0
		places = max(places, min(decimals(x), 2))
	}
	float32Error := 1e-6 * math.Abs(summary)
	if places == 0 && spread < 20 { // on a scale of a few points, the mean rounds to an ordinary value
		return float32Error
	}
	return 0.6*math.Pow10(-places) + float32Error
}
