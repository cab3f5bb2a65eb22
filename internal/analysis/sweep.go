package analysis

import (
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// sweep holds the outcomes of the items that have the real direction's lowest and highest dose. A
// sweep of published rates has them as the outcomes of a single item.
type sweep struct {
	response response
	doses    []float64
	outcomes [][]float64 // the real direction's, by dose, then item; NaN where an item lacks a dose in between
	others   []otherDirection
	units
	scale
	missing  int          // outcomes that are
	borrowed bool         // dose 0 was not stored as the real direction's
	notes    result.Notes // on what was dropped
	onOthers result.Notes // on how the other directions' rates were printed
}

// An otherDirection is a random direction or a control, which is needed only at the two ends.
type otherDirection struct {
	name      string
	low, high []float64 // by item; NaN where it lacks one
	cells     [2]int    // where those came from
}

// A response measures a sweep, by the methods for items or by those for rates. Doses are given by index.
type response interface {
	mean(dose int, o Options) (result.Row, error)
	// change gives the real direction's from one dose to another. It has no items if none has both.
	change(from, to int, o Options) (stats.Summary, error)
	trend(o Options) (stats.Summary, error)
	// control gives another direction's swing, and that minus the real direction's.
	control(other otherDirection, o Options) (effect, diff stats.Summary, err error)
}

// readSweep also settles the options' unit.
func readSweep(t *table.Table, spec DoseSpec, o *Options) (*sweep, error) {
	rows, borrowed, err := readSweepRows(t, spec)
	if err != nil {
		return nil, err
	}
	if !spec.Size.Given() {
		*o = o.withUnit(rows.Table, rows.atLowestDose(), 2, true)
	}
	if len(o.Item) == 0 && !spec.Size.Given() {
		return nil, fault.Usage("--item is needed: name the column that says which rows are the same item, " +
			"or give --n if each row is a rate")
	}
	if err := rows.adoptBaseline(spec.Outcome, o.Unit); err != nil {
		return nil, err
	}
	s := &sweep{borrowed: borrowed}
	own := rows.Filter(func(i int) bool { return rows.direction.of[i] == 0 })
	if s.doses, _, err = steps(own, spec.Dose); err != nil {
		return nil, err
	}
	k := len(s.doses)
	if k < 2 {
		return nil, errFewDoses(spec, k)
	}
	s.others = rows.others(s.doses)
	read := s.readItems
	if spec.Size.Given() {
		read = s.readRates
	}
	values, err := read(rows.Table, rows.cells(s.doses), k+2*(len(rows.direction.names)-1), spec, *o)
	if err != nil {
		return nil, err
	}
	s.outcomes = values[:k]
	gaps := 0
	for _, outcomes := range s.outcomes {
		gaps += len(outcomes) - len(table.Complete(outcomes))
	}
	if gaps > 0 {
		s.notes.Advise("gaps", phrase.Counted(gaps, "outcome")+" missing at the doses in between, "+
			"so the means are not all over the same items",
			"run the missing ones")
	}
	for i, other := range s.others {
		s.others[i].low, s.others[i].high = values[other.cells[0]], values[other.cells[1]]
	}
	return s, nil
}

// readItems returns the outcomes in each of n cells, for the items that have the real direction's two ends.
func (s *sweep) readItems(t *table.Table, cells []int, n int, spec DoseSpec, o Options) ([][]float64, error) {
	if spec.Direction.Column == "" { // the general advice would pool the real direction with the random ones
		o.Remedy = "but if they are different directions, name the real one with --direction COL=REAL"
	}
	g, err := alignOutcomes(t, o, cells, n, spec.Outcome)
	if err != nil {
		return nil, err
	}
	s.expect(g, spec, o)
	items := g.Complete(0, s.last())
	if len(items) == 0 {
		return nil, errNoItems(g.Grid, "an outcome at both the lowest and the highest dose")
	}
	noteDropped(&s.notes, g.Dropped, g.Items()-len(items), "both the lowest and the highest dose")
	values := make([][]float64, n)
	for cell := range values {
		values[cell] = numeric.Pick(g.Values[cell], items)
	}
	s.units, s.scale, s.missing, s.response = g.pick(items), g.scale, g.missing(), itemResponse{s}
	return values, nil
}

// expect says which outcomes are missing although they have no row. The real direction should have every item at every
// dose. Random directions may have been run on fewer items, but then all on the same.
func (s *sweep) expect(g *aligned, spec DoseSpec, o Options) {
	// An unsteered run that was stored apart may have been copied into each file, which makes no more repeats.
	own := indicesWhere(len(s.doses), func(k int) bool { return !s.borrowed || s.doses[k] != 0 })
	g.expectAs(o, upTo(len(s.doses)), own)
	var random []int
	nulls := spec.Nulls.among(s.names())
	for _, other := range s.others {
		if nulls.has(other.name) {
			random = append(random, other.cells[:]...)
		}
	}
	g.expect(o, slices.DeleteFunc(random, func(cell int) bool { return cell < len(s.doses) })...)
}

// names lists the other directions.
func (s *sweep) names() (names []string) {
	for _, other := range s.others {
		names = append(names, other.name)
	}
	return names
}

// readRates is readItems for published rates.
func (s *sweep) readRates(t *table.Table, cells []int, n int, spec DoseSpec, o Options) ([][]float64, error) {
	rates, dropped, err := readRates(t, cells, n, spec.Outcome, spec.Size, o)
	if err != nil {
		return nil, err
	}
	if rates[0].N == 0 || rates[s.last()].N == 0 {
		return nil, errors.New("the lowest or the highest dose lacks its rate or its n; fill it in, " +
			"or drop that dose with --where")
	}
	noteDropped(&s.notes, dropped, 0, "")
	values := make([][]float64, n)
	for cell := range rates {
		if rates[cell].N == 0 && cell < s.last() && o.fill != nil {
			rates[cell].Proportion = stats.Proportion{Successes: int(o.fill(cell)) * rates[0].N, N: rates[0].N}
		} else if rates[cell].N == 0 && cell < s.last() {
			s.missing++
		}
		r := rates[cell]
		values[cell] = []float64{r.value()}
		if cell > s.last() && s.onOthers == nil {
			s.onOthers = r.notes
		}
	}
	s.response, s.scale = rateResponse{s.doses, rates}, scale{unitRange(), stats.Extent(values[:len(s.doses)]...)}
	return values, nil
}

// cells gives the real direction a cell for each of its doses, and after those each other direction one
// for each end.
func (r sweepRows) cells(doses []float64) []int {
	k, cells := len(doses), make([]int, r.Len())
	for i, dose := range r.dose {
		step, found := slices.BinarySearch(doses, dose)
		switch d := r.direction.of[i]; {
		case r.onlyBaseline(i):
			cells[i] = table.LeftOut
		case d == table.Missing || math.IsNaN(dose):
			cells[i] = table.Missing
		case d == 0:
			cells[i] = step
		case found && (step == 0 || step == k-1):
			cells[i] = k + 2*(d-1) + min(step, 1)
		default:
			cells[i] = table.LeftOut
		}
	}
	return cells
}

// others lists the directions beside the real one, with the cells that hold their two ends.
func (r sweepRows) others(doses []float64) (others []otherDirection) {
	k := len(doses)
	for d := 1; d < len(r.direction.names); d++ {
		if r.atZero[d] && !r.steered[d] {
			continue
		}
		cells := [2]int{k + 2*(d-1), k + 2*d - 1}
		for end, dose := range [2]int{0, k - 1} {
			if doses[dose] == 0 && !r.atZero[d] {
				cells[end] = dose
			}
		}
		others = append(others, otherDirection{name: r.direction.names[d], cells: cells})
	}
	return others
}

// atLowestDose parts the rows at the lowest dose from the rest, so that a column which only names the dose's run
// is no unit.
func (r sweepRows) atLowestDose() []int {
	lowest, cells := stats.Extent(r.dose).Low, make([]int, r.Len())
	for i, dose := range r.dose {
		cells[i] = int(indicator(dose > lowest))
	}
	return cells
}

// favours reports whether a higher outcome in a slot raises the real direction's trend, or its rank.
func (s *sweep) favours(slot int) bool {
	if slot < len(s.doses) {
		return s.doses[slot] > numeric.Mean(s.doses)
	}
	return (slot-len(s.doses))%2 == 0 // another direction's lowest dose
}

func (s *sweep) last() int { return len(s.doses) - 1 }

// still reports whether no item's outcome ever changes.
func (s *sweep) still() bool {
	for _, values := range s.outcomes {
		for item, y := range values {
			if !math.IsNaN(y) && numeric.Difference(s.outcomes[0][item], y) != 0 {
				return false
			}
		}
	}
	return true
}
