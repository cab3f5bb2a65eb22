package input

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/table"
)

// findSummaries returns the rows of a part that sum up others. The column of their labels has seldom been
// read, so the source is read again, but only if it may have any.
func findSummaries(p *source.Part, q source.Query) []table.Summary {
	if !q.FindSummaries || p.Rows < 3 || p.Sample != nil || !mayHaveSummaries(p, q.Request) {
		return nil
	}
	whole, measures := p, p.Header
	if !q.All {
		measures = slices.DeleteFunc(slices.Clone(p.Header), func(name string) bool { return !q.Names(name) })
		q.All, q.SameRows, q.Places, q.Meter = true, true, &table.Places{}, &source.Meter{}
		var err error
		if whole, err = read(p.Source, &q); err != nil || q.Places.Len() != p.Rows {
			return nil // the fault is in a column that the command has no use for
		}
	}
	columns := slices.Clone(whole.Captured)
	for i, name := range distinct(whole.Header) {
		columns = append(columns, join(name, whole.Columns[i:i+1]))
	}
	t := table.New(nil, columns...)
	return t.Summaries(t.Names(), measures)
}

var totalLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^[,;\t" ]*(grand total|totals?|overall|sum|mean|average|gesamt|summe):?"?[,;\t]`)
})

// mayHaveSummaries searches a table of the size that people make by hand for a summary's word. In a
// larger one it looks only at the ends.
func mayHaveSummaries(p *source.Part, req Request) bool {
	const fewRows, fewBytes, mostBytes = 20_000, 4 << 20, 64 << 20
	src := p.Source
	if p.Rows <= fewRows && src.Size <= fewBytes {
		text, _ := src.Bytes(0, src.Size) // it has just been read
		return bytes.IndexByte(src.Head, 0) >= 0 || hasSummaryWord(bytes.ToLower(text))
	}
	n := min(src.Size, source.HeadSize/4)
	if tail, _ := src.Bytes(src.Size-n, n); totalLine().Match(tail) {
		return true
	}
	if src.Size > mostBytes {
		return false
	}
	var found atomic.Bool
	parallel.For(len(p.Columns), func(i int) {
		const mostTexts = 100_000 // beyond that, parsing a column of ids would slow every command
		c := p.Columns[i]
		if c == nil || found.Load() || !req.All && !req.Names(c.Name) || c.Use() == table.Text && p.Rows > mostTexts {
			return
		}
		values, err := table.New(nil, c).Outcomes(c.Name)
		last := len(values) - 1
		if err == nil && (table.IsSumOrMean(values[last], values[:last]) || table.IsSumOrMean(values[0], values[1:])) {
			found.Store(true)
		}
	})
	return found.Load()
}

func hasSummaryWord(text []byte) bool {
	isLetter := func(at int) bool { return at >= 0 && at < len(text) && text[at]-'a' < 26 }
	return slices.ContainsFunc(table.SummaryWords, func(word string) bool {
		for at := 0; ; at += len(word) {
			i := bytes.Index(text[at:], []byte(word))
			if at += i; i < 0 || !isLetter(at-1) && !isLetter(at+len(word)) {
				return i >= 0
			}
		}
	})
}
