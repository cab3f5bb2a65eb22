package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// mainStatistics are what an analysis is run for. A group's are the first set whose first it has.
var mainStatistics = [][]string{
	{"swing"}, {"carry"}, {"trigger"}, {"did"}, {"diff", "judge_bias"}, {"phi", "phi_gap"}, {"kappa"},
	{"auroc", "auroc_diff", "threshold", "recall", "fpr"}, {"rho"}, {"null_rank"}, {"mean", "judge_bias"},
}

// A sideTest is a statistic that only tests the main estimate again, and so is a column of p. Its method
// serves where those of its rows differ.
type sideTest struct{ statistic, name, method string }

var sideTests = []sideTest{
	{"null_rank", "random", "against random directions"},
	{"equivalence", "equivalence", "two one-sided tests"},
}

// statisticNames are those that are not just the statistic's own name in words.
var statisticNames = map[string]string{
	"diff": "difference", "did": "difference in differences", "auroc_diff": "difference in AUROC",
	"phi_gap": "gap in φ", "control": "control direction", "control_diff": "control against real",
	"carry": "share carried", "trigger": "share of the marker", "null_rank": "real direction",
	"n_required": "items needed", "mde_exact": "MDE, exact", "fpr": "false-positive rate",
	"judge_bias": "bias of the judge", "wrong_way": "share going the wrong way", "labels_worth": "worth in true labels",
}

// A line is one row of a paper's table: an estimate, with the rows that judge it.
type line struct {
	result.Row
	main    bool
	tests   map[string]result.Row // by statistic
	verdict result.Row
}

// linesOf picks a group's lines: its main estimates and, with more, the others that have an interval or a p.
func linesOf(rows []result.Row, more bool) (lines []line) {
	var main []string
	for _, set := range slices.Backward(mainStatistics) {
		if slices.ContainsFunc(rows, func(r result.Row) bool { return r.Statistic == set[0] }) {
			main = set
		}
	}
	isSide := func(r result.Row) bool {
		isTest := func(t sideTest) bool { return t.statistic == r.Statistic }
		return r.Verdict != "" || slices.ContainsFunc(sideTests, isTest)
	}
	first := -1
	for _, r := range rows {
		isMain := main == nil || slices.Contains(main, r.Statistic)
		if isMain && first < 0 {
			first = len(lines)
		}
		informs := !math.IsNaN(r.Low) || !math.IsNaN(r.P) || r.Statistic == "labels_worth"
		if isMain || more && informs && !isSide(r) {
			lines = append(lines, line{Row: r, main: isMain, tests: map[string]result.Row{}})
		}
	}
	for _, r := range rows {
		if !isSide(r) || main == nil || slices.Contains(main, r.Statistic) {
			continue
		}
		at := first
		if r.Term != "" { // it names the statistic or the contrast that is judged
			judged := func(l line) bool { return l.Statistic == r.Term || l.main && l.Term == r.Term }
			at = slices.IndexFunc(lines, judged)
		}
		if at < 0 {
			continue
		}
		if r.Verdict != "" {
			lines[at].verdict = r
		} else {
			lines[at].tests[r.Statistic] = r
		}
		lines[at].Notes = slices.Concat(lines[at].Notes, r.Notes)
	}
	return lines
}

// A paper builds the table that an author would type.
type paper struct {
	display
	Options
	by    []string
	lines []line
}

// paperDisplay gives each group a row for its main estimate, with the interval in the same cell, then p, n
// and the verdict. Without groups there is room for the other estimates too, and for the verdict's reasons.
func paperDisplay(by []string, rows []result.Row, o Options) display {
	p := paper{Options: o, by: by}
	for start := 0; start < len(rows); {
		end := start + 1
		for end < len(rows) && slices.Equal(rows[end].Group, rows[start].Group) {
			end++
		}
		p.lines, start = append(p.lines, linesOf(rows[start:end], len(by) == 0)...), end
	}
	p.rows = make([][]string, len(p.lines))
	subject := p.addLabels()
	p.addEstimates(subject)
	p.addP("", func(l line) (result.Row, bool) { return l.Row, true })
	for _, test := range sideTests {
		p.addP(test.name, func(l line) (result.Row, bool) {
			r, has := l.tests[test.statistic]
			return r, has
		})
	}
	p.add("n", true, func(l line) string { return table.FormatNumber(l.N) })
	p.add(p.heading("verdict"), false, func(l line) string {
		return phrase.Either(l.Statistic == analysis.NotAnalysed, "not analysed", l.verdict.Verdict)
	})
	p.addFootnotes()
	return p.display
}

// add appends a column, unless it is empty.
func (p *paper) add(header string, numeric bool, cell func(line) string) {
	texts := make([]string, len(p.lines))
	for i, l := range p.lines {
		texts[i] = cell(l)
	}
	p.addTexts(header, numeric, texts)
}

func (p *paper) addTexts(header string, numeric bool, texts []string) {
	if !slices.ContainsFunc(texts, func(text string) bool { return text != "" }) {
		return
	}
	p.header, p.numeric = append(p.header, header), append(p.numeric, numeric)
	for i, text := range texts {
		p.rows[i] = append(p.rows[i], text)
	}
}

// shared returns the value that all estimates have for something, if they have the same.
func (p *paper) shared(of func(line) string) (value string, same bool) {
	var values []string
	for _, l := range p.lines {
		if l.Statistic != analysis.NotAnalysed {
			values = append(values, of(l))
		}
	}
	values = slices.Compact(values)
	return cmp.Or(values...), len(values) <= 1
}

func (p *paper) name(statistic string) string {
	if name, special := statisticNames[statistic]; special {
		return p.label(phrase.Capital(name))
	}
	return p.heading(statistic)
}

// addLabels adds the columns that tell the lines apart, and returns the name of what they all estimate.
func (p *paper) addLabels() string {
	for i, column := range p.by {
		p.add(p.heading(column), false, func(l line) string { return p.label(l.Group[i]) })
	}
	statistic, oneStatistic := p.shared(func(l line) string { return l.Statistic })
	_, oneTerm := p.shared(func(l line) string { return l.Term })
	header := "statistic"
	if oneStatistic {
		header = phrase.Either(slices.Contains([]string{"swing", "diff", "did"}, statistic), "contrast", "term")
	}
	p.add(p.heading(header), false, func(l line) string {
		if l.Statistic == analysis.NotAnalysed {
			return ""
		}
		name := phrase.Either(oneStatistic, "", p.name(l.Statistic))
		term := phrase.Either(oneStatistic && oneTerm && len(p.by) > 0, "", p.label(l.Term))
		return phrase.Joined(" at ", phrase.Joined(", ", name, term), phrase.Significant(l.At, 4))
	})
	if oneStatistic {
		return p.name(statistic)
	}
	return p.heading("estimate")
}

func (p *paper) addEstimates(subject string) {
	var main []result.Row
	for _, l := range p.lines {
		if _, is := unrounded(l.Row); l.main && !is {
			main = append(main, l.Row)
		}
		if !math.IsNaN(l.Low) && !strings.HasSuffix(subject, " CI]") {
			subject += " [" + phrase.Interval(p.Level) + "]"
		}
	}
	decimals, chosen := p.Digits.of("estimate")
	if !chosen {
		decimals = columnPlaces(main)
	}
	p.add(subject, true, func(l line) string {
		if text, is := unrounded(l.Row); is {
			return text
		}
		n := decimals
		if !l.main && l.High > l.Low && fixed(l.Low, n) == fixed(l.High, n) { // it has a scale of its own
			n = min(places(sizeOf(l.Row)), 12)
		}
		return bracketed(fixed(l.Estimate, n), fixed(l.Low, n), fixed(l.High, n))
	})
}

// addP adds the column of a test's p, and that of the adjusted p.
func (p *paper) addP(test string, rowOf func(line) (result.Row, bool)) {
	raw, adjusted := make([]pValue, len(p.lines)), make([]pValue, len(p.lines))
	for i, l := range p.lines {
		raw[i].p, adjusted[i].p = math.NaN(), math.NaN()
		if r, has := rowOf(l); has {
			raw[i], adjusted[i] = pValue{r.P, r.PBound}, pValue{r.PAdjusted, r.PBound}
		}
	}
	header := func(parts ...string) string {
		return p.label("p" + qualifier(" (", phrase.Joined(", ", parts...), ")"))
	}
	p.addTexts(header(test), true, pColumn(raw, p.Digits.ofP(), 1-p.Level))
	p.addTexts(header(test, "adj."), true, pColumn(adjusted, p.Digits.ofP(), 1-p.Level))
}

// addFootnotes gives the methods, and what the notes found. Their advice is for the author, not the reader.
func (p *paper) addFootnotes() {
	var names []string
	var found []result.Notes
	ways := map[string][]string{}
	term, oneTerm := p.shared(func(l line) string { return l.Term })
	for _, l := range p.lines {
		name := p.name(l.Statistic)
		if oneTerm && len(p.by) > 0 { // no column shows it
			name += qualifier(", ", p.label(term), "")
		}
		if l.Method != "" && l.Verdict == "" {
			if ways[name] == nil {
				names = append(names, name)
			}
			ways[name] = append(ways[name], l.Method)
		}
		found = append(found, l.Notes)
		if len(p.by) == 0 && l.verdict.Verdict != "" {
			judged := p.heading(cmp.Or(l.verdict.Term, "the claim"))
			p.reasons = append(p.reasons, phrase.Sentence(judged+" is "+l.verdict.Verdict+": "+l.verdict.Method))
		}
	}
	for _, name := range names {
		p.methods = append(p.methods, name+": "+anyOf(ways[name]))
	}
	for _, test := range sideTests {
		var ways []string
		for _, l := range p.lines {
			if r, has := l.tests[test.statistic]; has {
				ways = slices.Compact(append(ways, r.Method))
			}
		}
		if len(ways) > 0 {
			p.methods = append(p.methods, "p ("+test.name+"): "+phrase.Either(len(ways) == 1, ways[0], test.method))
		}
	}
	p.footnote(found, func(n result.Note) string { return phrase.Capital(cmp.Or(n.Finding, n.Text)) })
}

// anyOf words the methods of a column, which may differ between its rows: first the interval's, then the test's.
func anyOf(methods []string) string {
	const most, test = 3, "; p: "
	var parts [2][]string
	for _, method := range methods {
		estimate, p, _ := strings.Cut(method, test)
		for i, text := range []string{estimate, p} {
			switch {
			case text == "" || len(parts[i]) > most || slices.Contains(parts[i], text):
			case len(parts[i]) == most:
				parts[i] = append(parts[i], "others")
			default:
				parts[i] = append(parts[i], text)
			}
		}
	}
	return strings.Join(parts[0], ", or ") + qualifier(test, strings.Join(parts[1], ", or "), "")
}
