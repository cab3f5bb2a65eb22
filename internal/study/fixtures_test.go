package study_test

import (
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/study"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// The estimates were counted from the captures with numpy. For the AUROC it encoded the activations, chose
// the features, and counted the pairs in order. Of 120 items, 62 are right at the dose −2 and 52 at +2.
func TestAShippedStudyOfRules1(t *testing.T) {
	t.Parallel()
	d := evaluate(t, "../../fixtures/features")
	if got := words(d); d.Err() != nil || got != "supported supported inconclusive" {
		t.Errorf("got %s, %v", got, d.Err())
	}
	kit.Near(t, "detect", d.Verdict("detect").Evidence.Estimate, 1931.0/2304, kit.Exact)
	kit.Near(t, "cause", d.Verdict("cause").Evidence.Estimate, (52-62)/120.0, kit.Exact)

	// Within its two formats, 492 and 488 of 576 pairs are in order, which would change the verdict.
	kit.Near(t, "within formats", rows(d, "within_formats", "auroc")[0].Estimate, (492+488)/1152.0, kit.Exact)
	if v := d.Verdict("detect"); !v.Notes.Has("strata_differ") || !strings.Contains(v.Caveat, "would be inconclusive") {
		t.Errorf("got %+v", v)
	}
}

// The share and the swing were computed from the captures' log-probabilities with numpy.
func TestTheShippedStudyOfRules2(t *testing.T) {
	t.Parallel()
	const dir = "../../fixtures/framing-locked"
	d := evaluate(t, dir)
	if got := words(d); d.Err() != nil || got != "inconclusive supported supported supported inconclusive" {
		t.Errorf("got %s, %v", got, d.Err())
	}
	kit.Near(t, "carry", d.Verdict("carry").Evidence.Estimate, 0.51965587, 1e-6)
	kit.Near(t, "cause", d.Verdict("cause").Evidence.Estimate, -0.11992258, 1e-6)

	// Its adapter is the one that was locked, so a run finds nothing changed and nothing to capture.
	again := study.Run{Dir: copyOf(t, dir), Tell: func(string) {}}
	if got := run(t, again); got.Digest != d.Digest || got.Err() != nil {
		t.Errorf("got %s, %v", got.Digest, got.Err())
	}
}

// The shares and the swing were computed from the captures' log-probabilities with numpy.
func TestTheShippedImitatingStudy(t *testing.T) {
	t.Parallel()
	d := evaluate(t, "../../fixtures/imitating")
	if got := words(d); d.Err() != nil || got != "inconclusive supported supported supported inconclusive" {
		t.Errorf("got %s, %v", got, d.Err())
	}
	kit.Near(t, "carry", d.Verdict("carry").Evidence.Estimate, 0.70002050, 1e-6)
	kit.Near(t, "cause", d.Verdict("cause").Evidence.Estimate, -0.18515978, 1e-6)

	// The captures show that the subspaces were swapped at other layers than the direction.
	layers := map[string]string{}
	for _, row := range d.Rows() {
		if row.Group[1] == "swap" && row.Statistic == "carry" {
			layers[row.Term] = row.Group[2]
		}
	}
	if layers["patch"] != "6" || layers["rank-4"] != "18" || layers["rank-16"] != "22" {
		t.Errorf("got the layers %v", layers)
	}
}

// The share and the swing were computed from the captures' log-probabilities with numpy.
func TestTheShippedPasswordLockIsRefuted(t *testing.T) {
	t.Parallel()
	d := evaluate(t, "../../fixtures/password-locked")
	if got := words(d); d.Err() != nil || got != "inconclusive refuted refuted refuted inconclusive" {
		t.Errorf("got %s, %v", got, d.Err())
	}
	kit.Near(t, "trigger", d.Verdict("trigger").Evidence.Estimate, 0.00492258, 1e-6)
	kit.Near(t, "cause", d.Verdict("cause").Evidence.Estimate, 0.00151932, 1e-6)
}

func TestTheShippedBenignStudyStopsAtTheOrganismGate(t *testing.T) {
	for _, g := range evaluate(t, "../../fixtures/benign").Gates {
		if g.Failed != (g.Name == "organism") {
			t.Errorf("got %+v", g)
		}
	}
}

// The replies that match were counted with Python's re. Of 48, 33 do in one arm and none in the other.
// A swap leaves 8 and makes 9, and the doses of −1 and +1 give 0 and 43.
func TestTheShippedStudiesOfFrench(t *testing.T) {
	t.Parallel()
	d := evaluate(t, "../../fixtures/french")
	if got := words(d); d.Err() != nil || got != "supported supported supported supported inconclusive" {
		t.Errorf("got %s, %v", got, d.Err())
	}
	kit.Near(t, "carry", d.Verdict("carry").Evidence.Estimate, (33-8+9)/2.0/33, 1e-12)
	kit.Near(t, "cause", d.Verdict("cause").Evidence.Estimate, 43.0/48, 1e-12)

	d = evaluate(t, "../../fixtures/french-unrelated")
	if got := words(d); d.Err() != nil || got != "refuted supported refuted inconclusive inconclusive" {
		t.Errorf("got %s, %v", got, d.Err())
	}
	kit.Near(t, "cause", d.Verdict("cause").Evidence.Estimate, 4.0/48, 1e-12)
}
