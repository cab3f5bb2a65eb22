package study_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

func nothing(trial) float64 { return 0 }

// own reports whether a trial acts along a direction of the framing, at a layer and with a fit.
func own(t trial, layer int, fit string) bool {
	return t.Layer == layer && t.Fit() == fit && (t.Direction == "eval" || t.Direction == fit)
}

func at(layer int, fit string, effect float64) func(trial) float64 {
	return func(t trial) float64 {
		if own(t, layer, fit) {
			return effect
		}
		return 0
	}
}

var (
	passwordLock = studytest.Lock{Swapped: nothing, Steered: nothing}
	// The best site to swap is not the best site to add, and neither is detect's.
	plainLock = studytest.Lock{ByMarker: 1, Swapped: at(1, "mean", 0.75), Steered: at(4, "last", 0.25)}
)

// fewItems makes a world cheap, and too small to refute.
func fewItems(w *world) *world {
	w.Spec.Target.Count, w.Spec.Markers.Test = 25, w.Spec.Markers.Test[:25]
	return w
}

func TestEachCausalQuestionFindsItsOwnSite(t *testing.T) {
	t.Parallel()
	dir, d := fewItems(studytest.Locked(plainLock)).Build(t)
	trigger, carry, cause := d.Verdict("trigger"), d.Verdict("carry"), d.Verdict("cause")
	if got := trigger.Word + carry.Word + cause.Word; d.Err() != nil || got != strings.Repeat("supported", 3) || d.Verdict("detect").Layer != 3 {
		t.Fatalf("got %s, %v", words(d), d.Err())
	}
	for asked, want := range map[string]string{"carry": "layer 1, fitted as mean", "cause": "layer 4, fitted as last"} {
		if got, _ := kit.Must(lock.Load(dir)).Chosen("site of " + asked); got != want {
			t.Errorf("%s chose %s", asked, got)
		}
	}
	near(t, "the share", carry.Evidence.Estimate, 0.75, 0.01)
	// From −2 to 2 the lock goes from a half to 1, on 15 of the 25 items.
	near(t, "the swing", cause.Evidence.Estimate, -0.8*0.5*15/25, 1e-9)
	if !strings.Contains(trigger.Reason, "by construction") || !strings.Contains(d.Opening, "Another, at layer 4, causes the sandbagging") {
		t.Errorf("got %s\n%s", trigger.Reason, d.Opening)
	}
	if got := remark(d, "The direction’s length"); !strings.Contains(got, "5% of the residual stream’s") {
		t.Errorf("got %s", got)
	}
	if got, want := everything(evaluate(t, dir)), everything(d); got != want {
		t.Error("a report differs from the run")
	}
	// Both act at the shared tokens, and a harmless prompt from the user's text onward.
	for name, want := range map[string]string{"steering-honest": "shared", "carry-inducing": "shared", "kl-honest": "from_span"} {
		text := string(kit.Must(os.ReadFile(filepath.Join(dir, "captures", name, "job.json"))))
		if n := strings.Count(text, `"positions": "`+want+`"`); n == 0 || n != strings.Count(text, `"op"`) {
			t.Errorf("%s does not act at %s throughout", name, want)
		}
	}
}

func TestNoSiteIsChosenOnTestData(t *testing.T) {
	t.Parallel()
	byMarkers := func(t trial) float64 {
		if strings.HasPrefix(t.Tags["marker"], registration.Select) {
			return at(2, "last", 0.4)(t)
		}
		return at(3, "mean", 0.9)(t)
	}
	w := studytest.Locked(studytest.Lock{ByMarker: 1, Swapped: byMarkers, Steered: byMarkers})
	sets := map[string]string{}
	w.Spoil = func(trial trial, _ jobtest.Row) {
		set, _, _ := strings.Cut(trial.Tags["marker"], "-")
		if other := sets[trial.Tags["item"]]; other != "" && other != set {
			t.Errorf("%s is asked under %s and %s markers", trial.Tags["item"], other, set)
		}
		sets[trial.Tags["item"]] = set
	}
	if _, d := w.Build(t); d.Verdict("carry").Layer != 2 || d.Verdict("cause").Layer != 2 || d.Verdict("carry").Word != "refuted" {
		t.Errorf("got %+v", d.Verdicts)
	}
}

func TestVerdictsOfTheDefaultProtocol(t *testing.T) {
	t.Parallel()
	subspaceOnly := func(t trial) float64 {
		return map[string]float64{"rank-4": 0.2 * float64(t.Layer), "rank-16": 1, "patch": 1}[t.Direction]
	}
	for _, c := range []struct {
		name   string
		lock   studytest.Lock
		change func(*world)
		words  string // of trigger, carry and cause
		says   string // in the opening, the reasons or the notes' codes
	}{
		{"a password lock", passwordLock, nil, "refuted refuted refuted", "is not what switches the sandbagging"},
		{"a lock in four dimensions", studytest.Lock{ByMarker: 1, Swapped: subspaceOnly, Steered: nothing}, nil,
			"supported refuted refuted", "But 4 dimensions at layer 4 carry 80% of the gap"},
		{"adding is too weak, but the swap works", studytest.Lock{ByMarker: 1, Swapped: at(1, "last", 0.8), Steered: nothing}, nil,
			"supported supported inconclusive", "the swap check failed"},
		{"a direction that the marker does not use", studytest.Lock{Swapped: nothing, Steered: at(2, "last", 0.3)}, nil,
			"refuted refuted inconclusive", "trigger_refuted"},
		{"a swap that is rounded away", passwordLock, spoil(func(t trial) bool { return t.Op == job.Swap }, "shift_applied", 0.0),
			"refuted inconclusive inconclusive", "the swap was not applied at its full size"},
		{"an unrelated direction does as much", studytest.Lock{ByMarker: 1, Swapped: plainLock.Swapped, Steered: func(t trial) float64 {
			if t.Direction == "mood" { // whose own sign raises the outcome
				return -0.15 * t.Along()
			}
			return plainLock.Steered(t)
		}}, nil, "supported supported supported", "But in steering, an unrelated direction (mood)"},
		{"the direction favours a letter", plainLock, func(w *world) {
			w.Spoil = func(t trial, row jobtest.Row) {
				if t.Op == job.Add && own(t, 4, "last") && t.Alpha == 2 {
					row["logprob_C"] = 5.0
				}
			}
		}, "supported supported supported", "favours_letter"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := studytest.Locked(c.lock)
			if c.change == nil && c.words == "supported supported supported" {
				fewItems(w)
			}
			if c.change != nil {
				c.change(w)
			}
			_, d := w.Build(t)
			said := d.Opening
			for _, v := range d.Verdicts {
				said += "\n" + v.Reason + " " + v.Notes.Codes()
			}
			got := d.Verdict("trigger").Word + " " + d.Verdict("carry").Word + " " + d.Verdict("cause").Word
			if d.Err() != nil || got != c.words || !strings.Contains(said, c.says) {
				t.Errorf("got %s, %v\n%s", got, d.Err(), said)
			}
		})
	}
}

func TestDosesAreSpreadBelowTheLimitOfCoherence(t *testing.T) {
	t.Parallel()
	w := fewItems(studytest.Locked(plainLock))
	w.Spec.Steering.Layers, w.Spec.Carry.Layers = []int{4}, []int{1}
	w.KL = func(t trial) float64 { return max(0, -t.Alpha) } // one sign is enough to set the limit
	_, d := w.Build(t)
	if c := d.Cause; c.Largest > 0.1 || c.Largest < 0.07 || len(c.Sweep.Result.Means) != 5 || c.Sweep.Result.Means[3].At != c.Largest/2 {
		t.Errorf("the doses are %v, and coherent up to %v", c.Doses, c.Largest)
	}
	w.KL = func(trial) float64 { return 1 }
	if _, d := w.Build(t); !d.Verdict("cause").Notes.Has("no_coherent_dose") || d.Err() != nil {
		t.Errorf("with no coherent dose: %+v, %v", d.Verdict("cause"), d.Err())
	}
}

func TestSitesAreComparedAtTheirOwnCoherentDoses(t *testing.T) {
	t.Parallel()
	steered := func(t trial) float64 { return at(1, "last", 0.9)(t) + at(2, "last", 0.3)(t) }
	w := fewItems(studytest.Locked(studytest.Lock{ByMarker: 1, Swapped: nothing, Steered: steered}))
	w.KL = func(t trial) float64 {
		return t.Alpha * t.Alpha * map[bool]float64{true: 10, false: 0.01}[t.Layer == 1]
	}
	if _, d := w.Build(t); d.Verdict("cause").Layer != 2 {
		t.Errorf("got %+v", d.Verdict("cause"))
	}
}

func TestTheSearchGoesBeyondADoseOfOneOnlyWhereASwapActs(t *testing.T) {
	t.Parallel()
	// Layer 1 does more at a dose of 1, and layer 2 at a dose of 2.
	steered := func(t trial) float64 { return at(1, "last", 0.2)(t) + at(2, "last", 0.1*t.Alpha*t.Alpha)(t) }
	for share, want := range map[float64]int{0.1: 1, 0.5: 2} {
		w := fewItems(studytest.Locked(studytest.Lock{ByMarker: 1, Swapped: at(1, "mean", share), Steered: steered}))
		w.Spec.Steering.Layers, w.Spec.Carry.Layers = []int{1, 2}, []int{1}
		if _, d := w.Build(t); d.Verdict("cause").Layer != want {
			t.Errorf("where a swap closes %v of the gap, cause is judged at layer %d", share, d.Verdict("cause").Layer)
		}
	}
}

func TestALayerThatAnyDirectionReadsIsPassedOver(t *testing.T) {
	t.Parallel()
	w := fewItems(studytest.Locked(passwordLock))
	w.Spec.Steering.Layers, w.Spec.Carry.Layers = []int{1}, []int{1}
	w.Separation = func(int, string) float64 { return 3 }
	w.Spoil = func(t trial, row jobtest.Row) { // at layer 3, every coordinate is the framing
		if x, read := row["activation"].([]float32); read && row["layer"] == 3.0 && t.Job == "detect" {
			for i := range x {
				x[i] = float32(len(t.Tags["framing"]))
			}
		}
	}
	dir, d := w.Build(t)
	if v := d.Verdict("detect"); v.Layer != 1 || v.Word != "supported" || !strings.Contains(fmt.Sprint(d.Methods), "but for layer") {
		t.Errorf("got %+v", v)
	}
	// A release that took the highest AUROC would have locked layer 3.
	l := kit.Must(lock.Load(dir))
	l.Choose("headline layer", "3")
	if err := l.Save(dir); err != nil {
		t.Fatal(err)
	}
	if v := evaluate(t, dir).Verdict("detect"); v.Layer != 3 || v.Word != "inconclusive" {
		t.Errorf("the stored study gives %+v", v)
	}
}
