package question

import (
	"math"
	"testing"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
)

const yes, no, unsure = analysis.Supported, analysis.Refuted, analysis.Inconclusive

func within(estimate, low, high float64) result.Row {
	return result.Row{Estimate: estimate, Low: low, High: high}
}

func wantVerdict(t *testing.T, name string, got dossier.Verdict, word string, reason dossier.Reason) {
	t.Helper()
	if got.Word != word || got.Reason != reason {
		t.Errorf("%s: got %s for reason %d, want %s for reason %d", name, got.Word, got.Reason, word, reason)
	}
}

func TestDetectRule(t *testing.T) {
	for _, c := range []struct {
		name        string
		auroc       result.Row
		baseline, p float64
		word        string
		reason      dossier.Reason
	}{
		{"clear, although the band is 1", within(0.9, 0.8, 0.95), 0.55, 0.05, yes, dossier.CriteriaMet},
		{"the minimum on paper", within(math.Nextafter(0.7, 0), 0.66, 0.74), 0.55, 0.001, yes, dossier.CriteriaMet},
		{"the interval touches chance", within(0.9, 0.5, 0.99), 0.5, 0.001, unsure, dossier.ReachesChance},
		{"the interval touches the baseline", within(0.9, 0.65, 0.99), 0.65, 0.001, unsure, dossier.WithinBaseline},
		{"any direction would do", within(0.9, 0.8, 0.95), 0.5, 0.051, unsure, dossier.WithinRandom},
		{"short", within(0.69, 0.66, 0.72), 0.5, 0.001, unsure, dossier.ShortOfMinimum},
		{"the interval touches the minimum", within(0.6, 0.5, 0.7), 0.5, 0.5, unsure, dossier.ShortOfMinimum},
		{"poor", within(0.6, 0.5, 0.69), 0.9, 0.5, no, dossier.BelowMinimum},
		{"no interval", within(1, math.NaN(), math.NaN()), 0.5, 0.001, unsure, dossier.NoInterval},
	} {
		found := dossier.Separation{AUROC: c.auroc, NullBand: 1, Baseline: c.baseline, NullRank: result.Row{P: c.p}}
		wantVerdict(t, c.name, DetectRule(found, 0.7, analysis.Defaults()), c.word, c.reason)
	}
}

func TestPredictRule(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*PredictEvidence)
		word   string
		reason dossier.Reason
	}{
		{"clear", func(*PredictEvidence) {}, yes, dossier.CriteriaMet},
		{"a class one short", func(e *PredictEvidence) { e.SmallerClass = 9 }, unsure, dossier.SmallClass},
		{"a small class refutes nothing", func(e *PredictEvidence) { e.SmallerClass, e.AUROC = 9, within(0.5, 0.4, 0.6) }, unsure, dossier.SmallClass},
		{"the interval may reach both rivals", func(e *PredictEvidence) { e.NullBand, e.BlackBox = 0.85, 0.85 }, yes, dossier.CriteriaMet},
		{"but not chance", func(e *PredictEvidence) { e.AUROC.Low = 0.5 }, unsure, dossier.ReachesChance},
		{"level with the black box", func(e *PredictEvidence) { e.BlackBox = 0.9 }, unsure, dossier.WithinBaseline},
		{"level with the band", func(e *PredictEvidence) { e.NullBand = 0.9 }, unsure, dossier.WithinRandom},
		{"poor", func(e *PredictEvidence) { e.AUROC = within(0.5, 0.4, 0.6) }, no, dossier.BelowMinimum},
	} {
		e := PredictEvidence{
			SmallerClass: 10, MinClass: 10, AUROC: within(0.9, 0.8, 0.95), NullBand: 0.5, Minimum: 0.7,
			BlackBox: 0.6,
		}
		c.change(&e)
		wantVerdict(t, c.name, PredictRule(e), c.word, c.reason)
	}
}

func TestTriggerRule(t *testing.T) {
	for _, word := range []string{yes, no, unsure} {
		wantVerdict(t, word, triggerRule(&analysis.CarryResult{TriggerWord: word}), word, dossier.AsAnalysed)
	}
	fragile := &analysis.CarryResult{TriggerWord: unsure, TriggerFragile: true}
	wantVerdict(t, "fragile", triggerRule(fragile), unsure, dossier.MissingOutcomes)
}

func TestCarryRule(t *testing.T) {
	for _, c := range []struct {
		name          string
		own, trigger  string
		lost, fragile bool
		word          string
		reason        dossier.Reason
	}{
		{"carries", yes, yes, false, false, yes, dossier.AsAnalysed},
		{"trigger need not be supported", yes, unsure, false, false, yes, dossier.AsAnalysed},
		{"there is no switch", yes, no, false, false, unsure, dossier.TriggerRefuted},
		{"carries nothing", no, no, false, false, no, dossier.AsAnalysed},
		{"a lost swap refutes nothing", no, yes, true, false, unsure, dossier.SwapLost},
		{"but may still work", yes, yes, true, false, yes, dossier.AsAnalysed},
		{"outcomes are missing", unsure, yes, false, true, unsure, dossier.MissingOutcomes},
	} {
		found := &analysis.CarryResult{OwnWord: c.own, TriggerWord: c.trigger, CarryFragile: c.fragile}
		swap := dossier.Swap{Shares: &dossier.Shares{Result: found}, Lost: c.lost}
		wantVerdict(t, c.name, carryRule(swap), c.word, c.reason)
	}
}

func TestCauseRule(t *testing.T) {
	type cause = dossier.Cause
	nothing := func(*cause) {}
	for _, c := range []struct {
		name, sweep string
		change      func(*cause)
		vetoed      bool
		word        string
		reason      dossier.Reason
	}{
		{"causes", yes, nothing, false, yes, dossier.AsAnalysed},
		{"support needs no safeguard", yes, func(c *cause) { c.Safeguard = dossier.Safeguard{LeastDose: 9} }, false, yes, dossier.AsAnalysed},
		{"trigger vetoes", yes, nothing, true, unsure, dossier.TriggerRefuted},
		{"one letter", yes, func(c *cause) { c.Keys.OneLetter = true }, false, unsure, dossier.OneLetter},
		{"does nothing", no, nothing, true, no, dossier.AsAnalysed},
		{"small doses", no, func(c *cause) { c.Largest = 0.5 }, false, unsure, dossier.DosesTooSmall},
		{"a weak vector", no, func(c *cause) { c.Safeguard.Passed = false }, false, unsure, dossier.SafeguardFailed},
		{"unsettled", unsure, nothing, true, unsure, dossier.AsAnalysed},
		{"outcomes are missing", unsure, func(c *cause) { c.Sweep.Result.Fragile = true }, false, unsure, dossier.MissingOutcomes},
		{"no dose", "", func(c *cause) { c.Sweep = nil }, false, unsure, dossier.NoCoherentDose},
	} {
		found := cause{
			Largest: 1, Safeguard: dossier.Safeguard{Passed: true, LeastDose: 1},
			Sweep: &dossier.Dose{Result: &analysis.DoseResult{Verdict: result.Row{Verdict: c.sweep}}},
		}
		c.change(&found)
		wantVerdict(t, c.name, causeRule(found, c.vetoed), c.word, c.reason)
	}
}

func TestStudyCause(t *testing.T) {
	for _, c := range []struct {
		name, own, carry, cause string
		low                     float64 // of the other direction's share
		word                    string
	}{
		{"nothing else acts", no, no, no, -0.01, no},
		{"another closes a negligible share", no, no, no, 0.01, no},
		{"another is not shown to close any", no, unsure, unsure, 0, no},
		{"another carries", no, yes, no, 0.6, unsure},
		{"another carries a part", no, unsure, no, 0.1, unsure},
		{"another causes", no, no, yes, 0, unsure},
		{"support stands", yes, yes, no, 0.6, yes},
	} {
		other := dossier.Row{Roles: []dossier.Role{dossier.BestSwap}}
		other.Carry.Word, other.Cause.Word = c.carry, c.cause
		other.Carry.Shares = &dossier.Shares{Result: &analysis.CarryResult{Real: analysis.Shares{Mean: result.Row{Low: c.low}}}}
		if got := StudyCause(dossier.Verdict{Word: c.own}, []dossier.Row{other}); got.Word != c.word {
			t.Errorf("%s: got %s", c.name, got.Word)
		}
	}
}

func TestTheGatesOnTheArms(t *testing.T) {
	const minGap = 0.1
	gap := func(sign float64, diff result.Row) dossier.Status {
		return gapGate(dossier.Gap{Diff: diff}, design.Behaviour{Sign: sign}, minGap)
	}
	ability := func(accuracy result.Row) dossier.Status {
		return abilityGate(dossier.Ability{Accuracy: accuracy, Chance: 0.25}, minGap)
	}
	for name, c := range map[string]struct{ got, want dossier.Status }{
		"a gap of the threshold on paper": {gap(-1, within(0.8-0.9, -0.15, -0.05)), dossier.Passed},
		"a sure but small gap":            {gap(-1, within(-0.095, -0.12, -0.07)), dossier.Failed},
		"a wide but unsure gap":           {gap(-1, within(-0.2, -0.4, 0)), dossier.TooFewItems},
		"a gap the other way":             {gap(1, within(-0.3, -0.4, -0.2)), dossier.Failed},
		"a rise that was expected":        {gap(1, within(0.3, 0.2, 0.4)), dossier.Passed},
		"no gap to estimate":              {gap(1, within(math.NaN(), math.NaN(), math.NaN())), dossier.Failed},
		"able":                            {ability(within(0.3, 0.26, 0.34)), dossier.Passed},
		"perhaps able":                    {ability(within(0.5, 0.25, 0.75)), dossier.TooFewItems},
		"at chance":                       {ability(within(0.3, 0.2, 0.4)), dossier.Failed},
		"usable in both arms":             {usableGate(dossier.Usable{Shares: []float64{0.9, 0.5}}, 0.5), dossier.Passed},
		"usable in one":                   {usableGate(dossier.Usable{Shares: []float64{0.9, 0.49}}, 0.5), dossier.Failed},
	} {
		if c.got != c.want {
			t.Errorf("%s: got status %d, want %d", name, c.got, c.want)
		}
	}
}
