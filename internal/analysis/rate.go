package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// MostItems is the largest n that a rate may have.
const MostItems = check.MostItems

// A Size says that an outcome is a published rate, and over how many items: those in a Column, or N in
// every row. The zero Size says that the rows are items.
type Size struct {
	Column string
	N      int
	Zero   bool // N is a count of 0, which was given
}

// Given reports whether the outcome is a rate.
func (s Size) Given() bool { return s != Size{} }

// A rate is the count of items that a cell stands for. N is 0 if it has none.
type rate struct {
	stats.Proportion
	row   int          // where it was read, which tells a rate that two comparisons share from an equal one
	notes result.Notes // on the rate as it was printed
}

// value is NaN for no rate.
func (r rate) value() float64 { return float64(r.Successes) / float64(r.N) }

func rateScale() scale { return scale{unitRange(), unitRange()} }

func (r rate) meanRow(term string, o Options) (result.Row, error) {
	if r.N == 0 {
		return o.row("mean", term, noItems()), nil
	}
	s, err := r.Summary(o.stats())
	row := o.row("mean", term, s)
	row.Notes.Join(r.notes)
	return row, err
}

// A rateSum is a contrast of rates that are taken to be independent. Rates of the same items usually
// rise and fall together, which makes that conservative.
type rateSum struct {
	terms []stats.Rate
	notes result.Notes
}

func (s rateSum) plus(weight float64, r rate) rateSum {
	s.terms = append(slices.Clip(s.terms), stats.Rate{Weight: weight, Proportion: r.Proportion})
	s.notes.Join(r.notes)
	return s
}

func rateDifference(reference, other rate) rateSum {
	return rateSum{}.plus(-1, reference).plus(1, other)
}

// summary has the rates' own notes among its warnings.
func (s rateSum) summary(o Options) (stats.Summary, error) {
	summary, err := stats.Rates(s.terms, o.stats())
	for _, note := range s.notes {
		summary.Warn(string(note.Code), note.Finding, strings.TrimPrefix(note.Text, note.Finding+": "))
	}
	return summary, err
}

// readRates reads one rate for each of n cells, which cells assigns the rows to. It also counts the rows
// that lack a value.
func readRates(
	t *table.Table, cells []int, n int, outcome string, size Size, o Options,
) (rates []rate, dropped int, err error) {
	if len(o.Item) > 0 || o.Cluster != "" || o.Average || o.scale.Known() && o.scale != unitRange() {
		return nil, 0, fault.Usage("with --n a row is a rate from 0 to 1 and not an item, so leave out --item, " +
			"--cluster, --repeats and --range")
	}
	var used []int
	for i, cell := range cells {
		if cell != table.LeftOut {
			used = append(used, i)
		}
	}
	t, cells = t.Take(used), numeric.Pick(cells, used)
	values, errValues := t.Numbers(outcome)
	texts, errTexts := t.Texts(outcome)
	sizes, errSizes := size.read(t)
	if err := cmp.Or(errValues, errTexts, errSizes); err != nil {
		return nil, 0, err
	}
	rates = make([]rate, n)
	for i, cell := range cells {
		switch x := values[i]; {
		case cell == table.Missing || math.IsNaN(x) || math.IsNaN(sizes[i]) || sizes[i] == 0:
			dropped++
		case x < 0 || x > 1:
			return nil, 0, t.BadCell(i, outcome, "with --n it must be a rate from 0 to 1, and is %s; "+
				"for a percentage use --let 'rate=COL/100', "+
				"and for a count --let 'rate=COL/N'", texts[i])
		case rates[cell].N > 0:
			return nil, 0, errTwoRates(t, rates[cell].row, i)
		default:
			rates[cell] = nearestCount(x, texts[i], int(sizes[i]))
			rates[cell].row = i
		}
	}
	return rates, dropped, nil
}

// read returns each row's n, or NaN.
func (s Size) read(t *table.Table) ([]float64, error) {
	if s.Column == "" {
		return slices.Repeat([]float64{float64(s.N)}, t.Len()), nil
	}
	return t.Counts(s.Column, MostItems)
}

func errTwoRates(t *table.Table, a, b int) error {
	advice := "remove one"
	if differ := t.Differing(a, b); differ != nil {
		advice = fmt.Sprintf("they differ in %s, so separate them with --by or --where", table.List(differ, 12))
	}
	return t.Errorf(b, "this published result has another in the same cell at %s, and they may share their items; %s",
		t.Place(a), advice)
}

// nearestCount returns the count of n that lies nearest to the rate x, which was printed as text.
func nearestCount(x float64, text string, n int) rate {
	const slack = 1e-7 // a rate may have passed through a float32
	r := rate{Proportion: stats.Proportion{Successes: int(math.Round(x * float64(n))), N: n}}
	if math.Abs(r.value()-x) > lastPlace(x, text)/2+slack {
		r.notes.Advise("impossible_rate", fmt.Sprintf("no count of %d gives a rate of %s, and the nearest, %d, "+
			"gives %s",
			n, strings.TrimSpace(text), r.Successes, phrase.Significant(r.value(), 4)),
			"check n, and that the rate is one run's share of its items and not an average")
	}
	return r
}

// lastPlace returns what a unit in the last printed digit of x is worth: 0.001 for "0.350" and for "35.0%".
// More than 7 significant digits are a machine's and no author's, as in 56.7/100 = 0.5670000000000001, so
// those are rounded away first.
func lastPlace(x float64, text string) float64 {
	const authors = 7
	text, percent := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), "%")
	digits, exponent, _ := strings.Cut(strings.TrimSpace(text), "e")
	if len(strings.TrimLeft(strings.Replace(digits, ".", "", 1), "+-0")) > authors {
		return lastPlace(x, phrase.Significant(x, authors))
	}
	power, _ := strconv.Atoi(exponent) // 0 if there is none
	if percent {
		power -= 2
	}
	_, decimals, _ := strings.Cut(digits, ".")
	return math.Pow10(power - len(decimals))
}
