package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/parallel"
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

// ByGroup runs an analysis on each group of rows, on every core unless they must go in turn. It returns the groups
// that could be analysed, and the rows of all, in which a group that could not has one row with a note. It fails if
// none could, and at once on wrong usage or an unreadable cell.
func ByGroup[R Result](
	t *table.Table, by []string, inTurn bool, analyse func(t *table.Table, group, groups int) (R, error),
) ([]Group[R], []result.Row, error) {
	if view := *t; t.Whole != nil { // any number of groups may want it, to explain their errors
		view.Whole, t = sync.OnceValues(t.Whole), &view
	}
	parts, err := t.GroupBy(by)
	if err != nil {
		return nil, nil, err
	}
	isFatal := func(err error) bool {
		return err != nil &&
			(len(by) == 0 || fault.Code(err) != fault.CodeData || errors.As(err, new(*table.CellError)))
	}
	results, errs := make([]R, len(parts)), make([]error, len(parts))
	var last atomic.Int64 // of the groups that are still needed
	last.Store(int64(len(parts)))
	each := func(i int) {
		if int64(i) > last.Load() {
			return
		}
		if results[i], errs[i] = analyse(parts[i].Table, i, len(parts)); isFatal(errs[i]) {
			last.Store(int64(i))
		}
	}
	if inTurn || len(parts) == 1 {
		for i := range parts {
			each(i)
		}
	} else {
		parallel.For(len(parts), each)
	}
	if i := slices.IndexFunc(errs, isFatal); i >= 0 {
		return nil, nil, errs[i]
	}
	return collect(by, parts, results, errs)
}

// collect gives ByGroup's answer, from what the analysis of each part returned.
func collect[R Result](by []string, parts []table.Group, results []R, errs []error) ([]Group[R], []result.Row, error) {
	groups, rows := make([]Group[R], 0, len(parts)), make([]result.Row, 0, len(parts))
	var first, served error
	for i, part := range parts {
		g := Group[R]{By: by, Values: part.Values, Result: results[i]}
		var own []result.Row
		switch err := errs[i]; {
		case err == nil:
			groups, own = append(groups, g), g.Result.Rows()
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
