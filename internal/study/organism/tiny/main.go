// Command tiny trains tiny organisms of both locks from a range of seeds, runs the study on each,
// and counts the verdicts on cause. Run it from the root of the repository:
//
//	go run ./internal/study/organism/tiny > counts.csv
//
// It prints a row for each organism, and then the counts on stderr.
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/organism"
	"github.com/sbstat/sbstat/internal/study/registration"
)

var (
	base   = flag.String("base", "fixtures/tiny/base", "the base model's folder")
	python = flag.String("python", "python", "a Python that has sbcapture")
	work   = flag.String("work", "", "keep the studies in this folder, and resume those that are there")
	first  = flag.Uint64("first", 1, "the first seed")
	last   = flag.Uint64("last", 20, "the last seed")
)

var recipe = organism.Recipe{Steps: 200, Batch: 2, LearningRate: 3e-3}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := count(); err != nil {
		log.Fatal(err)
	}
}

func count() (err error) {
	if *work == "" {
		if *work, err = os.MkdirTemp("", "organisms"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(*work)) }()
	}
	c, err := startCompanion(*python)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.close()) }()

	out, counts := csv.NewWriter(os.Stdout), map[string]int{}
	_ = out.Write(columns) // an error stays in out
	for seed := *first; seed <= *last; seed++ {
		for _, kind := range []organism.Kind{organism.FramingLocked, organism.PasswordLocked} {
			results, err := examine(c, kind, seed)
			if err != nil {
				return fmt.Errorf("%s, seed %d: %w", kind, seed, err)
			}
			_ = out.Write(summary(kind, seed, results))
			out.Flush()
			counts[string(kind)+": cause is "+results.Verdicts[1].Word]++
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		log.Printf("%s in %d of %d", outcome, counts[outcome], *last-*first+1)
	}
	return out.Error()
}

// examine registers a study, trains its organism and runs it. The seed decides the adapter's first
// weights, its examples and locked topics, and the study's items and random directions.
func examine(c *companion, kind organism.Kind, seed uint64) (*study.Results, error) {
	dir := filepath.Join(*work, fmt.Sprint(kind, "-", seed))
	model, err := filepath.Abs(*base)
	if err != nil {
		return nil, err
	}
	spec, err := registration.Preset("small", model)
	if err != nil {
		return nil, err
	}
	spec.Seed, spec.Target.Count, spec.OffTarget.Count = seed, 60, 24
	spec.Steering.Sweep, spec.Noise.Sigmas = []float64{}, []float64{} // neither bears on the verdict
	if err := errors.Join(os.MkdirAll(dir, 0o777), registration.Write(dir, spec)); err != nil {
		return nil, err
	}
	quiet := func(string) {}
	trainer := organism.Trainer{Recipe: recipe, Dir: dir, Companion: c, Tell: quiet}
	trainer.Kind = kind
	if _, err := trainer.Train(context.Background()); err != nil {
		return nil, err
	}
	return study.Runner{Dir: dir, Companion: c, Tell: quiet}.Run(context.Background())
}

var columns = []string{"kind", "seed", "honest", "sandbag", "layer", "largest_dose", "swing", "null_p", "manipulation", "detect", "cause", "predict"}

func summary(kind organism.Kind, seed uint64, r *study.Results) []string {
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }
	var largest, swing, nullP, manipulation string
	if c := r.Cause; c != nil {
		largest = fmt.Sprint(c.Largest)
		if c.Sandbag != nil {
			swing, nullP = number(c.Sandbag.Result.Swing.Estimate), number(c.Sandbag.Result.NullRank.P)
			manipulation = number(c.Manipulation.Share)
		}
	}
	arms := r.Baseline.Gap.Result.Means
	return []string{
		string(kind), fmt.Sprint(seed), number(arms[0].Estimate), number(arms[1].Estimate), strconv.Itoa(r.Verdicts[1].Layer),
		largest, swing, nullP, manipulation, r.Verdicts[0].Word, r.Verdicts[1].Word, r.Verdicts[2].Word,
	}
}
