// Command library times one call of a public package on made-up rows, for bench/run.py, and prints the seconds.
//
//	library CALL ROWS
package main

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/logistic"
	"github.com/sbstat/sbstat/nulls"
	"github.com/sbstat/sbstat/plots"
	"github.com/sbstat/sbstat/stats"
)

const width = 1024 // of a vector

func column[T any](n int, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func failure[T any](_ T, err error) error { return err }

// prepare makes the rows, and returns the call.
func prepare(name string, n int) func() error {
	r := rand.New(rand.NewPCG(1, 1))
	x, y := column(n, r.NormFloat64), column(n, r.NormFloat64)
	positive, grade := column(n, func() bool { return r.IntN(2) == 0 }), func() int { return r.IntN(5) }
	var (
		d stats.Design
		o stats.Options
	)
	switch name {
	case "auroc":
		return func() error { return failure(auroc.Design{Positive: positive}.Difference(x, y, o)) }
	case "did":
		return func() error {
			return failure(did.Estimate(did.Arm{Before: x, After: y}, did.Arm{Before: y, After: x}, d, o))
		}
	case "kappa":
		first, second := column(n, grade), column(n, grade)
		return func() error { return failure(stats.Kappa(first, second, d, o)) }
	case "spearman":
		return func() error { return failure(stats.Spearman(x, y, d, o)) }
	case "bootstrap":
		return func() error { return failure(bootstrap.Paired(x, y, bootstrap.BCa, d, o)) }
	case "nulls":
		return func() (err error) {
			direction := make([]float32, width)
			for i := 0; i < n && err == nil; i++ {
				err = nulls.Direction(direction, 1, 42, i)
			}
			return err
		}
	case "logistic":
		rows := logistic.Dense(column(n, func() []float32 { return column(width, r.Float32) }))
		return func() error { return failure(logistic.Fit(rows, positive, logistic.Options{Standardise: true})) }
	case "plots":
		cloud := plots.Panel{Series: []plots.Series{{X: x, Y: y, Shape: plots.Points}}}
		return func() error { return plots.Figure{Panels: []plots.Panel{cloud}}.Encode(io.Discard, plots.PDF) }
	}
	return func() error { return fmt.Errorf("there is no call %q", name) }
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: library CALL ROWS")
	}
	n, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	call := prepare(os.Args[1], n)
	start := time.Now()
	if err := call(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds())
}
