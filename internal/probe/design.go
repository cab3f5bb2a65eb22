// Package probe fits difference-of-means directions to labelled vectors, scores the rows that each
// was not fitted on, and sends random directions down the same path. It knows nothing of tables.
package probe

import (
	"cmp"
	"math/rand/v2"
	"slices"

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
	if d.Positive[row] {
		return 1
	}
	return 0
}

// Deal returns a design of the given number of folds, or of one a unit if those are fewer. Units,
// numbered from 0 without gaps, stay whole. Each class is spread as evenly as they allow, because a
// fold rich in one class leaves its training rows poor in it, which biases pooled scores downwards.
func Deal(positive []bool, units []int, folds int, seed uint64) Design {
	d := Design{Positive: positive, Fold: make([]int, len(units))}
	sizes := make([][2]int, slices.Max(units)+1)
	var total [2]int
	for i, unit := range units {
		sizes[unit][d.class(i)]++
		total[d.class(i)]++
	}
	stream := random.New(seed, 0)
	order := rand.New(&stream).Perm(len(sizes))
	slices.SortStableFunc(order, func(a, b int) int { return sizes[b][0] + sizes[b][1] - sizes[a][0] - sizes[a][1] })

	d.Folds = min(folds, len(sizes))
	held, home := make([][2]int, d.Folds), make([]int, len(sizes))
	for _, unit := range order {
		size := sizes[unit]
		crowding := func(h [2]int) int { return size[0]*h[0]*total[1] + size[1]*h[1]*total[0] }
		f := slices.Index(held, slices.MinFunc(held, func(a, b [2]int) int {
			return cmp.Or(crowding(a)-crowding(b), a[0]+a[1]-b[0]-b[1])
		}))
		home[unit], held[f] = f, [2]int{held[f][0] + size[0], held[f][1] + size[1]}
	}
	for i, unit := range units {
		d.Fold[i] = home[unit]
	}
	return d
}
