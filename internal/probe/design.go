// Package probe fits directions to labelled vectors, scores the rows that each was not fitted on,
// and sends random directions down the same path. It knows nothing of tables.
package probe

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/random"
)

// Train is the fold of a row that is never scored.
const Train = -1

// A Design says which rows fit a direction and which it scores. The rows of each fold are scored by
// a direction fitted on all other rows, so a plain split is one fold beside rows marked Train.
type Design struct {
	Positive []bool
	Fold     []int // from 0 to Folds-1, or Train
	Folds    int
	// Strata is nil, or numbers from 0 the sets of rows within which alone scores are compared. It
	// plays no part in fitting a direction.
	Strata []int
}

// rows returns the rows whose fold passes a test.
func (d Design) rows(keep func(fold int) bool) (rows []int) {
	for i, fold := range d.Fold {
		if keep(fold) {
			rows = append(rows, i)
		}
	}
	return rows
}

func (d Design) members(fold int) []int  { return d.rows(func(f int) bool { return f == fold }) }
func (d Design) training(fold int) []int { return d.rows(func(f int) bool { return f != fold }) }

// Scored returns the rows that get a score.
func (d Design) Scored() []int { return d.training(Train) }

// Fitted returns the rows on which some fold's direction is fitted.
func (d Design) Fitted() []int {
	return d.rows(func(f int) bool { return f == Train || d.Folds > 1 })
}

// TrainingSizes returns the number of negative and positive rows that a fold's direction is fitted on.
func (d Design) TrainingSizes(fold int) [2]int { return d.Sizes(d.training(fold)) }

// Sizes returns how many of the rows are negative and how many positive.
func (d Design) Sizes(rows []int) (sizes [2]int) {
	for _, i := range rows {
		sizes[d.class(i)]++
	}
	return sizes
}

func (d Design) class(row int) int {
	return int(oneIf(d.Positive[row]))
}

// stratum returns a row's stratum, which is 0 if there are none.
func (d Design) stratum(row int) int {
	if d.Strata == nil {
		return 0
	}
	return d.Strata[row]
}

// cell numbers a row's class within its stratum. The other class of cell c is c ^ 1.
func (d Design) cell(row int) int { return 2*d.stratum(row) + d.class(row) }

func (d Design) cells() int {
	if d.Strata == nil {
		return 2
	}
	return 2 * (slices.Max(d.Strata) + 1)
}

// Twins renumbers the rows' units, so that the k-th unit that holds only one class shares its number with
// the k-th that holds only the other, in the order of the rows and within each stratum.
//
// Two prompts that differ only in their class share most of their activation. A direction fitted on one
// of them gives the other the wrong score, so they must stay in one fold, and tables list them in step.
func (d Design) Twins(units []int) []int {
	holds := make([][2]bool, slices.Max(units)+1)
	for i, unit := range units {
		holds[unit][d.class(i)] = true
	}
	joined, unmatched := slices.Repeat([]int{-1}, len(holds)), make([][]int, d.cells())
	for i, unit := range units {
		if joined[unit] >= 0 {
			continue
		}
		joined[unit] = unit
		switch cell := d.cell(i); {
		case holds[unit] == [2]bool{true, true}:
		case len(unmatched[cell^1]) > 0:
			joined[unit], unmatched[cell^1] = unmatched[cell^1][0], unmatched[cell^1][1:]
		default:
			unmatched[cell] = append(unmatched[cell], unit)
		}
	}
	return numeric.Pick(joined, units)
}

// Deal returns the design with the given number of folds, or with one a unit if those are fewer. Units,
// numbered from 0, stay whole.
// Each class of each stratum is spread as evenly as the units allow.
func (d Design) Deal(units []int, folds int, seed uint64) Design {
	members := make([][]int, slices.Max(units)+1)
	total := make([]int, d.cells())
	for i, unit := range units {
		members[unit] = append(members[unit], i)
		total[d.cell(i)]++
	}
	members = slices.DeleteFunc(members, func(rows []int) bool { return rows == nil })
	stream := random.New(seed, 0)
	order := rand.New(&stream).Perm(len(members))
	slices.SortStableFunc(order, func(a, b int) int { return len(members[b]) - len(members[a]) })

	d.Fold, d.Folds = make([]int, len(units)), min(folds, len(members))
	held, sizes := make([][]int, d.Folds), make([]int, d.Folds) // each fold's rows, by cell and in all
	for f := range held {
		held[f] = make([]int, len(total))
	}
	for _, unit := range order {
		// A fold is crowded by its rows of the unit's cells, each weighted by the pairs that it is in.
		crowding, home := make([]int, d.Folds), 0
		for f := range held {
			for _, i := range members[unit] {
				crowding[f] += held[f][d.cell(i)] * max(1, total[d.cell(i)^1])
			}
			if cmp.Or(crowding[f]-crowding[home], sizes[f]-sizes[home]) < 0 {
				home = f
			}
		}
		for _, i := range members[unit] {
			d.Fold[i] = home
			held[home][d.cell(i)]++
			sizes[home]++
		}
	}
	return d
}
