package catalog

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/table"
)

// These flags are shared by the analyses of a mean outcome.

func armsFlag(dest *table.Factor) *option.Flag {
	kind := option.Factor
	kind.Parse, kind.Format = parseArms, formatArms
	return option.New(dest, "arm COL=REFERENCE[,OTHER...]", "the arms; without OTHER, every other value", kind)
}

func parseArms(text string) (table.Factor, error) {
	column, list, _ := strings.Cut(text, "=")
	values := option.Split(list)
	if column == "" || list == "" {
		return table.Factor{}, option.ErrForm
	}
	if len(values) == 1 {
		return table.Factor{Column: column, Reference: values[0], Rest: true}, nil
	}
	for i, value := range values {
		same := func(earlier string) bool { return table.MatchKey(earlier) == table.MatchKey(value) }
		if slices.ContainsFunc(values[:i], same) {
			return table.Factor{}, errors.New("the values must differ")
		}
	}
	return table.Factor{Column: column, Reference: values[0], Other: values[1], More: values[2:]}, nil
}

func formatArms(f table.Factor) string {
	if f.Rest {
		return f.Column + "=" + option.Join([]string{f.Reference})
	}
	if len(f.More) == 0 {
		return option.Factor.Format(f)
	}
	return option.Factor.Format(f) + "," + option.Join(f.More)
}

func sizeFlag(dest *analysis.Size) *option.Flag {
	return option.New(dest, "n COL|N", "the outcome is a published rate over this many items", size(1))
}

// size is a count of at least so many, or the column that holds it.
func size(least int) option.Kind[analysis.Size] {
	return option.Kind[analysis.Size]{
		Parse: func(text string) (size analysis.Size, err error) {
			if x, isNumber := table.ParseNumber(text); isNumber && !math.IsNaN(x) {
				size.N, err = option.Count(least, analysis.MostItems).Parse(text)
				size.Zero = size.N == 0
			} else {
				size.Column, err = option.Column.Parse(text)
			}
			return size, err
		},
		Format:  func(size analysis.Size) string { return cmp.Or(size.Column, strconv.Itoa(size.N)) },
		Columns: func(size analysis.Size) []string { return []string{size.Column} },
		Name:    func(size *analysis.Size) *string { return &size.Column },
		Use:     table.Text,
	}
}

// twoSizes is two of size, with a comma between.
func twoSizes(least int) option.Kind[[2]analysis.Size] {
	one := size(least)
	return option.Kind[[2]analysis.Size]{
		Parse: func(text string) (sizes [2]analysis.Size, err error) {
			parts := option.Split(text)
			if len(parts) != 2 {
				return sizes, option.ErrForm
			}
			var errSecond error
			sizes[0], err = one.Parse(parts[0])
			sizes[1], errSecond = one.Parse(parts[1])
			return sizes, cmp.Or(err, errSecond)
		},
		Format:  func(s [2]analysis.Size) string { return option.Join([]string{one.Format(s[0]), one.Format(s[1])}) },
		Joins:   true,
		Columns: func(s [2]analysis.Size) []string { return []string{s[0].Column, s[1].Column} },
		Use:     table.Text,
	}
}

// ciFlag offers the textbook interval, and any others.
func ciFlag(dest *string, others ...string) *option.Flag {
	return option.New(dest, "ci", "the interval; t is the textbook one, with the t test's p (auto)",
		option.Choice(append([]string{"auto", "t"}, others...)...))
}

const truthHelp = "the true outcome of a random sample of the items; corrects a judge"

func rangeFlag(dest *analysis.Range) *option.Flag {
	const help = "the lowest and highest value that the outcome could take"
	return option.New(dest, "range LOW,HIGH", help, option.Kind[analysis.Range]{
		Parse: func(text string) (analysis.Range, error) {
			ends, err := option.Numbers.Parse(text)
			if err != nil || len(ends) != 2 || ends[0] >= ends[1] || math.IsInf(ends[1]-ends[0], 0) {
				return analysis.Range{}, errors.New("it must be two numbers, the lower first, as in 0,100")
			}
			return analysis.Range{Low: ends[0], High: ends[1]}, nil
		},
		Format: func(r analysis.Range) string { return option.Numbers.Format([]float64{r.Low, r.High}) },
	})
}
