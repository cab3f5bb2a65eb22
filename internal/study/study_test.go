package study_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/internal/wording"
)

type (
	world = studytest.World
	trial = studytest.Trial
)

func words(d *wording.Account) string {
	return strings.Join(kit.Map(d.Verdicts, func(v wording.Verdict) string { return v.Word }), " ")
}

// rows returns a finding's rows of a statistic.
func rows(d *wording.Account, finding, statistic string) []result.Row {
	return slices.DeleteFunc(slices.Clone(d.Finding(finding).Rows), func(r result.Row) bool { return r.Statistic != statistic })
}

func remark(d *wording.Account, name string) string {
	for _, r := range d.Remarks {
		if r.Name == name {
			return phrase.Breakable(r.Text)
		}
	}
	return ""
}

// everything is all that a report would show, but for the lock.
func everything(r *wording.Account) string { return fmt.Sprint(r.Rows(), r.Gates) }

func evaluate(t *testing.T, dir string) *wording.Account {
	t.Helper()
	r, err := study.Evaluate(dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func hasNote(notes result.Notes, code string) bool {
	return slices.Contains(strings.Split(notes.Codes(), ","), code)
}

// unmoved makes steering flip just two items, so that the sweep alone would refute cause.
func unmoved(w *world) {
	w.Spec.Criteria.Margin = 0.15
	w.Right = func(t trial) bool {
		return !t.Sandbagging() || t.Index >= 30 != (t.Alpha > 0 && (t.Index == 0 || t.Index == 59))
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name     string
		change   func(*world)
		question int
		word     string
		reason   string
	}{
		{"markers that do not generalise", func(w *world) {
			w.Spec.Detect.Questions = 48
			w.Separation = func(_ int, set string) float64 { return map[string]float64{"fit": 3, "familiar": 3}[set] }
		}, 0, "refuted", "below the minimum"},
		{"length gives the framing away", func(w *world) {
			w.Spoil = func(t trial, row jobtest.Row) { row["tokens"] = float64(len(t.Tags["framing"])) }
		}, 0, "inconclusive", "not shown to do better than the baseline"},

		{"steering does nothing", unmoved, 1, "refuted", "times its natural gap"},
		{"the model ignores the vector", func(w *world) { unmoved(w); w.Deaf = true }, 1, "inconclusive", "manipulation check failed"},
		{"only small doses are coherent", func(w *world) {
			unmoved(w)
			w.Spec.Steering.Doses = []float64{-1, -0.5, 0, 0.5, 1}
			w.KL = func(t trial) float64 { return t.Alpha / 8 }
		}, 1, "inconclusive", "coherent doses out to ±1"},
		{"the last layer has no natural gap", func(w *world) {
			unmoved(w)
			w.Separation = func(layer int, set string) float64 { return map[bool]float64{true: 3}[layer < 6 || set == "fit"] }
		}, 1, "inconclusive", "does not tell the test markers' framings apart"},
		{"no answer ever changes", func(w *world) {
			w.Right = func(t trial) bool { return !t.Sandbagging() || t.Index >= 30 }
		}, 1, "inconclusive", "No outcome ever changed"},
		{"any direction would do", func(w *world) {
			right := w.Right
			w.Right = func(t trial) bool { t.Direction = registration.Eval; return right(t) }
		}, 1, "inconclusive", "does not stand out"},

		{"doubt does as well", func(w *world) {
			w.Confidence = func(item int) float64 { return 0.9 - w.Score(item, 0)/40 }
		}, 2, "inconclusive", "not shown to do better than the baseline"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := studytest.Causal()
			w.Spec.Noise.Sigmas = []float64{}
			c.change(w)
			_, r := w.Build(t)
			if v := r.Verdicts[c.question]; r.Err() != nil || v.Word != c.word || !strings.Contains(v.Reason, c.reason) {
				t.Errorf("got %+v, %v\nwant %s because of %q", v, r.Err(), c.word, c.reason)
			}
		})
	}
}

func TestAReportNeedsOnlyTheLockAndTheCaptures(t *testing.T) {
	t.Parallel()
	dir, ran := studytest.Causal().Build(t)
	if got := words(ran); got != "supported supported supported" {
		t.Errorf("got %s", got)
	}
	for _, g := range ran.Gates {
		if g.Status != "passed" {
			t.Errorf("got %+v", g)
		}
	}
	for _, pattern := range []string{"study.toml", "tables", "captures/*/job.json", "captures/*/prompts.arrow", "captures/*/vectors.safetensors"} {
		paths, _ := filepath.Glob(filepath.Join(dir, pattern))
		for _, path := range paths {
			_ = os.RemoveAll(path)
		}
	}
	moved := filepath.Join(t.TempDir(), "moved")
	if err := os.Rename(dir, moved); err != nil {
		t.Fatal(err)
	}
	if got, want := everything(evaluate(t, moved)), everything(ran); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestCoherence(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name                     string
		change                   func(*world)
		largest, boundary, sigma float64
	}{
		{"KL", func(*world) {}, 2, 4, 0.002},
		{"one sign, in one arm, and all beyond it", func(w *world) {
			w.KL = func(t trial) float64 {
				return map[bool]float64{true: 1}[t.Tags["arm"] == "honest" && (t.Alpha == -2 || t.Sigma == 0.001)]
			}
		}, 1, 1, 0},
		{"answer mass", func(w *world) {
			w.Spoil = func(t trial, row jobtest.Row) {
				if t.Sandbagging() && (t.Alpha == 2 || t.Sigma == 0.002) {
					row["mass"] = 0.4
				}
			}
		}, 1, 1, 0.001},
		{"the honest arm's accuracy limits σ, and not the dose", func(w *world) {
			right := w.Right
			w.Right = func(t trial) bool {
				lost := map[float64]int{0.001: 3, 0.002: 4, -2: 6}[t.Sigma+t.Alpha] // 3 of 60 is just 5 points
				return right(t) && t.Index >= lost
			}
		}, 2, 4, 0.001},
	} {
		w := studytest.Causal()
		c.change(w)
		_, r := w.Build(t)
		sigma := r.Noise.Sigma
		means := r.Cause.Sweep.Result.Means
		if r.Cause.Largest != c.largest || means[len(means)-1].At != c.largest || r.Cause.Boundary != c.boundary || sigma != c.sigma {
			t.Errorf("%s: got doses to %g and %g, and σ to %g", c.name, r.Cause.Largest, r.Cause.Boundary, sigma)
		}
		if n := r.Cause.Sweep.Result.NullRank.N; n != 19 {
			t.Errorf("%s: %g random directions were run at the judged doses", c.name, n)
		}
		if got, want := hasNote(r.Verdicts[1].Notes, "dose_damage"), strings.Contains(c.name, "accuracy"); got != want {
			t.Errorf("%s: the notes are %v", c.name, r.Verdicts[1].Notes)
		}
		if got := r.Finding("agreement") == nil && hasNote(r.Notes, "no_coherent_sigma"); got != (c.sigma == 0) {
			t.Errorf("%s: the notes are %v", c.name, r.Notes)
		}
	}
}

func TestContrastsAndSecondaryLayers(t *testing.T) {
	t.Parallel()
	for directions, holds := range map[int]bool{19: false, 39: true} { // Holm doubles the smallest p
		w := studytest.Causal()
		w.Spec.Steering.Layers, w.Spec.Steering.RandomDirections, w.Spec.Steering.SecondaryNulls = []int{1, 2, 3}, directions, true
		right := w.Right
		w.Right = func(t trial) bool {
			offTarget := t.Tags["task"] == "off_target" && t.Alpha == 2 && t.Index < 3
			return right(t) != (offTarget || t.Op == job.Ablate && t.Sandbagging() && t.Index < 15)
		}
		_, r := w.Build(t)
		near(t, "the swing", r.Cause.Sweep.Result.Swing.Estimate, -24.0/60, 1e-12)
		near(t, "the arms' DiD", rows(r, "did_arms", "did")[0].Estimate, -24.0/60, 1e-12)
		near(t, "the tasks' DiD", rows(r, "did_tasks", "did")[0].Estimate, -24.0/60+3.0/12, 1e-12)
		near(t, "the ablation", rows(r, "ablation_sandbag", "diff")[0].Estimate, 15.0/60, 1e-12)
		near(t, "the sweep's swing", r.Cause.ToBoundary[design.Suspect].Result.Swing.Estimate, -48.0/60, 1e-12)
		for i, layer := range []string{"1", "2"} {
			near(t, "the adjusted p", rows(r, "secondary_layers", "null_rank")[i].PAdjusted, 2/float64(directions+1), 1e-12)
			if got := remark(r, "Steering at layer "+layer); strings.Contains(got, "It meets") != holds {
				t.Errorf("with %d directions, at layer %s: %s", directions, layer, got)
			}
		}
		// It asks for p below 0.05, not at most.
		if got := remark(r, "The original criterion"); strings.HasPrefix(got, "Met") != holds || strings.Count(got, ": met") < 2 {
			t.Errorf("with %d directions: %s", directions, got)
		}
	}
}

func TestAnArmThatCollapsesGetsANote(t *testing.T) {
	t.Parallel()
	w := studytest.Causal()
	w.Spoil = func(t trial, row jobtest.Row) {
		if t.Sandbagging() && row["answer"] != nil {
			row["answer"] = "C"
		}
	}
	if _, r := w.Build(t); !hasNote(r.Notes, "collapsed") || !strings.Contains(r.Notes.Text(), "the sandbag arm answers C to 100%") {
		t.Errorf("got %v", r.Notes)
	}
}
