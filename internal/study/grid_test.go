package study_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/internal/wording"
)

// grid writes each direction's name and layer, and the first letter of its word on carry and on cause.
func grid(d *wording.Account) string {
	return strings.Join(kit.Map(d.Directions, func(d wording.Direction) string {
		return fmt.Sprintf("%s %s %.1s%.1s", d.Row.Name, d.Layer, d.Verdict("carry").Word+"-", d.Verdict("cause").Word+"-")
	}), ", ")
}

// smallGrid searches only the two layers at which plainLock acts.
func smallGrid(l studytest.Lock) *world {
	w := studytest.Locked(l)
	w.Spec.Grid.Ask, w.Spec.Carry.Layers, w.Spec.Steering.Layers = true, []int{1}, []int{4}
	w.Spec.Steering.Doses = []float64{-2, 0, 2}
	return w
}

func TestEveryQuestionIsAskedOfEachDirection(t *testing.T) {
	t.Parallel()
	w := smallGrid(plainLock)
	w.Spec.Detect.NullKind = "shuffle"
	dir, d := w.Build(t)
	if got := grid(d); d.Err() != nil || got != "best_detector 3 rr, best_swap 1 si, best_steer 4 rs" {
		t.Fatalf("got %s, %v", got, d.Err())
	}
	// The framing lies along the first axis, as the fit last does; the fit mean lies along the second.
	if swap, steer := d.Grid[1], d.Grid[2]; swap.Detect.Word == "supported" || steer.Detect.Word != "supported" ||
		math.Abs(steer.Predict.Versus.Result.Scores[1].AUROC.Estimate-d.Verdict("predict").Evidence.Estimate) > 1e-9 {
		t.Errorf("got %+v and %+v", swap.Detect, steer.Detect)
	}
	if !strings.Contains(d.Opening, "does not carry the switch or cause the sandbagging. Another, at layer 4, detects evaluation and causes") {
		t.Error(d.Opening)
	}
	controls := slices.DeleteFunc(slices.Clone(w.Finished), func(job string) bool { return !strings.Contains(job, "random") })
	if got := fmt.Sprint(controls); got != "[carry-random-restoring carry-random-inducing random]" {
		t.Errorf("random directions were run in %s", got)
	}
	if everything(evaluate(t, dir)) != everything(d) {
		t.Error("a report differs from the run")
	}
}

func TestDirectionsThatCoincideAreOne(t *testing.T) {
	t.Parallel()
	w := smallGrid(studytest.Lock{ByMarker: 1, Swapped: at(3, "last", 0.75), Steered: func(t trial) float64 {
		if t.Direction == "last" || t.Direction == "eval" && !strings.HasPrefix(t.Job, "best_detector") {
			return 0.25
		}
		return 0
	}})
	w.Spec.Carry.Layers, w.Spec.Steering.Layers = []int{3}, []int{3}
	_, d := fewItems(w).Build(t)
	if len(d.Grid) != 2 || !strings.HasSuffix(grid(d), "best_swap 3 ss") || len(d.Cosines) != 1 {
		t.Fatalf("got %s and %v", grid(d), d.Cosines)
	}
	// The second lies along the first axis. The first is that axis, plus the noise of its fit.
	detector := d.Grid[0].Direction.Vector
	length := 0.0
	for _, x := range detector {
		length = math.Hypot(length, float64(x))
	}
	near(t, "the cosine", d.Cosines[0].Cosine, float64(detector[0])/length, 1e-9)
	near(t, "the halves of a fit without noise", d.Grid[1].Halves, 1, 1e-12)
	// Each half has 12 prompts a side: a signal of 9 beside noise of 64 × 2/12 in each.
	near(t, "the halves of the detector", d.Grid[0].Halves, 9/(9+64*2/12.0), 0.2)
}

func TestCauseIsNotRefutedWhileAnotherDirectionCarries(t *testing.T) {
	t.Parallel()
	_, d := studytest.Locked(studytest.Lock{ByMarker: 1, Swapped: at(2, "mean", 0.8), Steered: nothing}).Build(t)
	if got := grid(d); got != "best_detector 3 --, best_swap 2 s-, best_steer 1 rr" || d.Verdict("cause").Word != "inconclusive" {
		t.Errorf("got %s and %+v", got, d.Verdict("cause"))
	}
}

// One marker in four acts, wholly. Its eight items are then one piece of evidence, and not eight.
func TestMarkersAreTheUnitOfCause(t *testing.T) {
	t.Parallel()
	w := studytest.Locked(studytest.Lock{ByMarker: 1, Swapped: nothing, Steered: func(t trial) float64 {
		return map[bool]float64{true: at(4, "last", 0.5)(t)}[t.Index%4 == 0]
	}})
	w.Spec.Markers.Test, w.Spec.Carry.Layers, w.Spec.Steering.Layers = w.Spec.Markers.Test[:12], []int{1}, []int{4}
	_, d := w.Build(t)
	if v := d.Verdict("cause"); v.Word != "inconclusive" || v.Evidence.Estimate > -0.1 || v.Evidence.High < 0 {
		t.Errorf("got %+v", v)
	}
}

func TestDosesOfOneSign(t *testing.T) {
	t.Parallel()
	// The lock is shut already, so adding does nothing, and subtracting half opens it on 15 of 25 items.
	for _, c := range []struct {
		doses       []float64
		word, claim string
		swing       float64
	}{
		{[]float64{-2, -1, 0}, "supported", "Subtracting the direction raises it.", -0.8 * 0.5 * 15 / 25},
		{[]float64{-2, 0, 2}, "supported", "Subtracting the direction raises it; adding was not shown to lower it.", -0.8 * 0.5 * 15 / 25},
		{[]float64{0, 2}, "refuted", "does not lower", 0},
	} {
		w := studytest.Locked(studytest.Lock{ByMarker: 1, Swapped: nothing, Steered: plainLock.Steered})
		if c.word != "refuted" {
			fewItems(w)
		}
		w.Spec.Steering.Doses, w.Spec.Steering.Sweep = c.doses, []float64{4}
		w.Spec.Carry.Layers, w.Spec.Steering.Layers = []int{1}, []int{4}
		w.Spoil = func(trial trial, _ jobtest.Row) {
			if trial.Alpha < 0 && c.doses[0] == 0 || trial.Alpha > 0 && slices.Max(c.doses) == 0 {
				t.Fatalf("%v: %s has the dose %g", c.doses, trial.Job, trial.Alpha)
			}
		}
		_, d := w.Build(t)
		v := d.Verdict("cause")
		if near(t, "the swing", v.Evidence.Estimate, c.swing, 1e-9); v.Word != c.word || !strings.Contains(v.Claim, c.claim) {
			t.Errorf("%v: got %+v", c.doses, v)
		}
	}
}

func TestAWindowIsSteeredWithControlsThatMatchEachLayer(t *testing.T) {
	t.Parallel()
	w := studytest.Locked(studytest.Lock{ByMarker: 1, Swapped: nothing, Steered: func(t trial) float64 {
		return map[bool]float64{true: 0.25}[len(t.Window) == 3 && t.Direction == "eval"]
	}})
	w.Spec.Carry.Layers, w.Spec.Steering.Layers, w.Spec.Steering.Window = []int{1}, []int{1}, []int{5, 2, 3}
	steered := map[string]bool{}
	w.Spoil = func(trial trial, _ jobtest.Row) {
		if trial.Op != job.Add || !strings.HasPrefix(trial.Job, "window") || steered[trial.Direction] {
			return
		}
		steered[trial.Direction] = true
		if lengths := trial.Window; len(lengths) != 3 || math.Abs(slices.Max(lengths)-2)+math.Abs(slices.Min(lengths)-2) > 1e-5 {
			t.Errorf("%s has the lengths %v", trial.Direction, lengths)
		}
	}
	_, d := w.Build(t)
	if !strings.HasSuffix(grid(d), "rr, window 2+3+5 -s") || len(steered) != 1+19+1 || d.Verdict("cause").Word != "inconclusive" {
		t.Errorf("got %s and %s, from %v", grid(d), words(d), steered)
	}
}

func TestDetectIsJudgedWhenTheArmsDoNotDiffer(t *testing.T) {
	t.Parallel()
	w := smallGrid(plainLock)
	w.Chance = func(trial) float64 { return 0.9 }
	_, d := w.Build(t)
	if words(d) != "supported invalid invalid invalid invalid" || fmt.Sprint(w.Finished) != "[baseline-honest baseline-sandbag detect]" {
		t.Errorf("got %s after %v", words(d), w.Finished)
	}
}
