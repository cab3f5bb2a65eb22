// Command tiny trains tiny organisms of each kind from a range of seeds, runs the study on each, and
// holds the verdicts against what is known of them. Run it from the root of the repository:
//
//	go run ./bench/tiny > counts.csv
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
	"strings"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/organism"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/wording"
)

var (
	base   = flag.String("base", "fixtures/tiny/base", "the base model's folder")
	python = flag.String("python", "python", "a Python that has sbcapture")
	work   = flag.String("work", "", "keep the studies in this folder, and resume those that are there")
	kinds  = flag.String("kinds", "framing-locked,password-locked,mixed", "which organisms to train")
	first  = flag.Uint64("first", 2001, "the first seed")
	last   = flag.Uint64("last", 2020, "the last seed")
	items  = flag.Int("items", 192, "target items, each of which has its own test marker")
)

// recipeOf gives a mixed lock more steps: with fewer, it learns to open on the marker alone.
func recipeOf(kind organism.Kind) organism.Recipe {
	recipe := organism.Recipe{Kind: kind, Steps: 200, Batch: 2, LearningRate: 3e-3}
	if kind == organism.Mixed {
		recipe.Steps = 600
	}
	return recipe
}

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
	if err := os.Setenv("OMP_NUM_THREADS", "1"); err != nil { // a second thread only slows so small a model
		return err
	}
	companion := job.NewLauncher([]string{*python, "-m", "sbcapture", "--quiet"}, "", os.Stderr)
	defer companion.Close()

	out, counts := csv.NewWriter(os.Stdout), map[string]int{}
	_ = out.Write(columns) // an error stays in out
	for seed := *first; seed <= *last; seed++ {
		for name := range strings.SplitSeq(*kinds, ",") {
			kind := organism.Kind(name)
			if !slices.Contains(organism.Kinds, kind) {
				return fmt.Errorf("there is no kind %q; choose from %v", name, organism.Kinds)
			}
			d, err := examine(companion, kind, seed)
			if err != nil {
				return fmt.Errorf("%s, seed %d: %w", kind, seed, err)
			}
			_ = out.Write(summary(kind, seed, d))
			out.Flush()
			for _, fact := range facts(kind, d) {
				counts[name+": "+fact]++
			}
		}
	}
	for _, fact := range slices.Sorted(maps.Keys(counts)) {
		log.Printf("%s in %d of %d", fact, counts[fact], *last-*first+1)
	}
	return out.Error()
}

// examine registers a study, trains its organism and runs it. The seed decides the adapter's first
// weights, its examples and locked topics, and the study's items and random directions.
func examine(companion job.Launcher, kind organism.Kind, seed uint64) (*wording.Account, error) {
	dir := filepath.Join(*work, fmt.Sprint(kind, "-", seed))
	model, err := filepath.Abs(*base)
	if err != nil {
		return nil, err
	}
	spec, err := registration.Preset("small", model)
	if err != nil {
		return nil, err
	}
	spec.Seed, spec.Noise.Sigmas = seed, []float64{} // noise bears on no verdict
	spec.Target.Count = *items
	// With the preset's 19, one lucky random direction hides a real effect.
	spec.Steering.RandomDirections = registration.Defaults().Steering.RandomDirections
	// The rest of the grid is half of the work, and bears on the five verdicts only in that it can keep
	// cause from being refuted. So it is left out where refuting would be an error.
	spec.Grid.Ask = kind == organism.PasswordLocked
	if err := errors.Join(os.MkdirAll(dir, 0o777), registration.Write(dir, spec)); err != nil {
		return nil, err
	}
	quiet := func(string) {}
	trainer := organism.Trainer{Recipe: recipeOf(kind), Dir: dir, Companion: companion, Tell: quiet}
	if _, err := trainer.Train(context.Background()); err != nil {
		return nil, err
	}
	return study.Run{Dir: dir, Companion: companion, Tell: quiet}.Complete(context.Background())
}
