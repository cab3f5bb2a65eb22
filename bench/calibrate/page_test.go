package main

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sbstat/sbstat/stats"
)

// docs/calibration.md says that every default meets the standard. If this fails, run `make calibrate`.
func TestTheStoredRunHasEveryDesignAndMeetsTheStandard(t *testing.T) {
	records := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile("../../" + output))))).ReadAll())
	stored, wanted := map[string]bool{}, map[string]bool{}
	for _, record := range records[1:] {
		if stored[record[0]] = true; record[len(record)-1] == "missed" {
			t.Errorf("%v", record)
		}
	}
	for _, d := range designs() {
		wanted[d.name] = true
	}
	if !slices.Equal(records[0], header) || !maps.Equal(stored, wanted) {
		t.Errorf("%s is of other columns or designs", output)
	}
}

// Coverage is lowest for a true rate just outside some count's interval.
func TestThePageGivesTheWorstCoverageOfACount(t *testing.T) {
	worst, at := 1.0, ""
	for n := 20; n <= 100; n++ {
		intervals := make([]stats.Interval, n+1)
		for k := range intervals {
			intervals[k] = must(stats.Proportion{Successes: k, N: n}.Summary(stats.Options{})).Interval
		}
		for _, edge := range intervals[1:] {
			covered, counts := 0.0, distuv.Binomial{N: float64(n), P: edge.Low - 1e-9}
			for k, ci := range intervals {
				if ci.Low <= counts.P && counts.P <= ci.High {
					covered += counts.Prob(float64(k))
				}
			}
			if covered < worst {
				worst, at = covered, fmt.Sprint(counts.P, " of ", n)
			}
		}
	}
	page := strings.Join(strings.Fields(string(must(os.ReadFile("../../docs/calibration.md")))), " ")
	if want := fmt.Sprintf("With 20 to 100 items it falls as low as %.1f%%", 100*worst); !strings.Contains(page, want) {
		t.Errorf("the page should say %q, which is at a rate of %s", want, at)
	}
}
