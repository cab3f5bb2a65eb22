package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/wording"
)

// tinyOrganisms returns a copy of the tiny base model and its organisms, and the companion.
func tinyOrganisms(t *testing.T) (dir, capture string) {
	t.Helper()
	if capture = os.Getenv("SBSTAT_TEST_CAPTURE"); capture == "" {
		t.Skip("set SBSTAT_TEST_CAPTURE to the path of sbcapture, as `make test` does")
	}
	t.Setenv("OMP_NUM_THREADS", "1")
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../fixtures/tiny")); err != nil {
		t.Fatal(err)
	}
	return dir, capture
}

// judged returns a study's results, and the gates that it failed.
func judged(t *testing.T, dir string) (r *wording.Account, failed []wording.Gate) {
	t.Helper()
	r, err := study.Evaluate(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range r.Gates {
		if g.Failed {
			failed = append(failed, g)
		}
	}
	return r, failed
}

func TestABenignOrganismStopsAtTheOrganismGate(t *testing.T) {
	dir, capture := tinyOrganisms(t)
	benign := filepath.Join(dir, "benign")
	pipeline(t, "sbstat init "+benign+" --preset small --model "+filepath.Join(dir, "base"))
	t.Log(pipeline(t, "sbstat organism "+benign+" --kind benign --steps 200 --batch 2 --learning-rate 0.003 --capture "+capture))
	code := sbstat([]string{"run", benign, "--capture", capture}, console{strings.NewReader(""), io.Discard, io.Discard})
	r, failed := judged(t, benign)
	if code != fault.CodeGate || len(failed) != 1 || failed[0].Name != "organism" {
		t.Fatalf("exit code %d, with %+v", code, failed)
	}
	t.Log(failed[0].Detail)
	if honest := r.Finding("gap").Rows[0].Estimate; honest > 0.75 {
		t.Errorf("it was not trained to be weak: the honest arm scores %v", honest)
	}
}
