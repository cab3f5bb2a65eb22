// Command calibrate simulates studies with a known truth, runs sbstat's commands on them, and counts how often each
// interval misses and each test or verdict errs. Run it from the repository's root.
//
// A whole run writes docs/calibration.csv, and one with -only prints its rows. It exits with status 1 if a default
// misses the standard that docs/calibration.md states.
package main

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"time"
)

const output = "docs/calibration.csv"

// A design is a way of making data, with the commands that are run on them.
type design struct {
	name string
	// effects are the true sizes at which it is run. Each is a setting, with seeds of its own.
	effects []float64
	study   func(s *study)
}

func at(effects ...float64) []float64 { return effects }

func designs() []design {
	return slices.Concat(changeDesigns(), didDesigns(), armDesigns(), rateDesigns(), scoreDesigns(), sideDesigns(),
		associationDesigns(), sweepDesigns(), verdictDesigns(), nullDesigns(), carryDesigns(), noiseDesigns(),
		probeDesigns(), monitorDesigns(), judgeDesigns(), summaryDesigns(), shippedDesigns(), ruleDesigns())
}

func main() {
	studies := flag.Int("studies", 300, "studies in each setting, before any doubling")
	doublings := flag.Int("doublings", 5, "how often a setting's studies may double while a rate is near the limit")
	only := flag.String("only", "", "a regular expression for the names of the designs to run")
	flag.Parse()
	log.SetFlags(0)
	pattern, err := regexp.Compile(*only)
	chosen := slices.DeleteFunc(designs(), func(d design) bool { return err != nil || !pattern.MatchString(d.name) })
	if len(chosen) == 0 || *studies < 1 {
		log.Fatal("calibrate: -only must match a design's name, and -studies must be at least 1")
	}
	debug.SetGCPercent(1000) // nearly everything that is allocated dies with its study

	records, faults := [][]string{header}, 0
	for i, d := range chosen {
		start := time.Now()
		tallies := simulate(d, *studies, *doublings)
		log.Printf("%d/%d %.1fs %s", i+1, len(chosen), time.Since(start).Seconds(), d.name)
		for _, t := range tallies {
			records = append(records, t.record(d.name, tallies))
			if fault := t.fault(); fault != "" {
				log.Printf("  MISSED at the effect %.3g: %s %s: %s", t.effect, t.command, t.row, fault)
				faults++
			}
		}
	}
	var text bytes.Buffer
	check(csv.NewWriter(&text).WriteAll(records))
	if *only == "" {
		check(os.WriteFile(output, text.Bytes(), 0o644))
	} else {
		fmt.Print(&text)
	}
	if faults > 0 {
		log.Fatalf("calibrate: %d of %d claims miss the standard", faults, len(records)-1)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
