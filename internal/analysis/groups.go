package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// A Group is the result for the rows that have Values in the columns By. Both are empty if the table
// was not split.
type Group[R Result] struct {
	By, Values []string
	Result     R
}

// Label names the group, as in "layer=12, model=a".
func (g Group[R]) Label() string { return phrase.Group(g.By, g.Values) }

// NotAnalysed is the statistic of the one row of a group that could not be analysed.
const NotAnalysed = "error"

// noGroup marks the error of rows that are there only to serve other groups, as an unsteered run is.
type noGroup struct{ error }

// ByGroup runs an analysis on each group of rows. It returns the groups that could be analysed, and
// the rows of all, in which a group that could not has one row with a note. It fails if none could,
// and at once on wrong usage or an unreadable cell.
func ByGroup[R Result](
	t *table.Table, by []string, analyse func(t *table.Table, group, groups int) (R, error),
) ([]Group[R], []result.Row, error) {
	parts, err := t.GroupBy(by)
	if err != nil {
		return nil, nil, err
	}
	var (
		groups []Group[R]
		rows   []result.Row
		first  error
		served error
	)
	for i, part := range parts {
		g := Group[R]{By: by, Values: part.Values}
		var own []result.Row
		var unreadable *table.CellError
		g.Result, err = analyse(part.Table, i, len(parts))
		switch {
		case err == nil:
			groups, own = append(groups, g), g.Result.Rows()
		case len(by) == 0, fault.Code(err) != fault.CodeData, errors.As(err, &unreadable):
			return nil, nil, err
		case errors.As(err, new(noGroup)):
			served = err
		default:
			own = []result.Row{result.New(NotAnalysed, "", math.NaN())}
			own[0].Notes.Add("not_analysed", "this group was not analysed: %v", err)
			if first == nil {
				first = fmt.Errorf("%w (in %s; no group could be analysed)", err, g.Label())
			}
		}
		for _, row := range own {
			row.Group = part.Values
			rows = append(rows, row)
		}
	}
	if len(groups) == 0 {
		return nil, nil, cmp.Or(first, served)
	}
	return groups, rows, nil
}
