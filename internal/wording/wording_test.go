package wording

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

const yes, no, unsure = analysis.Supported, analysis.Refuted, analysis.Inconclusive

type facts = dossier.Dossier

func row(estimate float64) result.Row {
	r := result.New("", "", estimate)
	r.Low, r.High, r.P, r.N = estimate-0.05, estimate+0.05, 0.01, 96
	return r
}

func found[R analysis.Result](r R, rows ...result.Row) *dossier.Found[R] {
	return &dossier.Found[R]{Finding: &dossier.Finding{Rows: rows}, Result: r}
}

func sharesOf(x float64) analysis.Shares {
	return analysis.Shares{Restoring: row(x), Inducing: row(x), Mean: row(x)}
}

func verdict(word string, reason dossier.Reason) dossier.Verdict {
	return dossier.Verdict{Word: word, Reason: reason}
}

// allSupported returns the facts of a study in which every claim holds. change may alter its registration.
func allSupported(change func(*registration.Spec)) *facts {
	spec := registration.Defaults()
	spec.Model.Name, spec.Detect.Layers, spec.Carry.Layers, spec.Steering.Layers = "m", []int{3}, []int{1}, []int{4}
	spec.Steering.Controls, spec.Noise.Sigmas = nil, nil
	if change != nil {
		change(&spec)
	}
	at := func(layer int, fit design.Fit, positions job.Positions) dossier.Direction {
		return dossier.Direction{Site: design.Site{Layer: layer, Positions: positions}, Fit: fit}
	}
	shares := func() *dossier.Shares {
		return found(&analysis.CarryResult{
			Gap: row(0.5), MarkerEffect: row(0.45), Trigger: row(0.9), Real: sharesOf(0.75),
			TriggerVerdict: result.Row{Method: "the marker's reason"}, CarryVerdict: result.Row{Method: "the swap's reason"},
		})
	}
	sweep := func() *dossier.Dose {
		return found(&analysis.DoseResult{
			Swing: row(-0.2), MDE: row(0.07), NullRank: row(0), Met: analysis.Criteria{Swing: true},
			NullChanges: [][2]float64{{0, 0.01}}, Verdict: result.Row{Verdict: yes},
			Reasons: analysis.Reasons{Found: []string{"the sweep's reason"}, Settle: []string{"give --range"}},
		})
	}
	diff := row(0.3)
	return &facts{
		Design:  design.Of(&spec, 6),
		Scan:    dossier.Scan{Headline: 3, Novel: &dossier.Finding{}},
		Detect:  dossier.Detect{Verdict: verdict(yes, dossier.CriteriaMet), Direction: at(3, design.FitPairs, ""), Separation: dossier.Separation{AUROC: row(0.9), NullBand: 0.6}},
		Trigger: dossier.Trigger{Verdict: verdict(yes, dossier.AsAnalysed), Shares: shares()},
		Carry: dossier.Carry{
			Verdict: verdict(yes, dossier.AsAnalysed), Direction: at(1, design.FitMean, job.Shared),
			Swap: dossier.Swap{Shares: shares()}, Patch: sharesOf(1), Subspaces: []dossier.Subspace{{Rank: 4, Layer: 2, Shares: sharesOf(0.8)}},
		},
		Cause: dossier.Cause{
			Verdict: verdict(yes, dossier.AsAnalysed), Direction: at(4, design.FitLast, job.Shared),
			Doses: spec.Steering.Doses, Largest: 2, Boundary: 2, Coherence: []dossier.Coherence{{Coherent: true}},
			Sweep: sweep(), Safeguard: dossier.Safeguard{Swap: dossier.Swap{Shares: shares()}},
			Views: dossier.Views{OppositeTail: sweep(), OffTarget: sweep(), Specific: true},
		},
		Predict: dossier.Predict{
			Verdict: verdict(yes, dossier.CriteriaMet), Direction: at(3, design.FitPairs, ""), NullBand: 0.5,
			Compared: dossier.Classes{Affected: 30, Unaffected: 24}, ByGap: found(&analysis.AUROCResult{}, row(0.4), row(0.9)),
			Versus: found(&analysis.AUROCResult{Scores: []analysis.ScoreResult{{AUROC: row(0.6)}, {AUROC: row(0.9), Diff: &diff}}}),
		},
	}
}

// text returns all that an account says, but for the registered texts.
func text(a *Account) string {
	all := fmt.Sprintln(a.Lede, a.Opening, a.Gates, a.Notes, a.Limits, a.Remarks, a.Methods)
	for _, v := range a.Verdicts {
		all += fmt.Sprintln(v.Asks, v.Claim, v.Overclaim, v.Reason, v.Scope, v.Notes, v.Caveat, v.Brief)
	}
	for _, f := range a.Findings {
		all += fmt.Sprintln(f.Name, f.Title)
	}
	return phrase.Breakable(all)
}

var slip = regexp.MustCompile(`\{[a-z]+\}|%!|NaN`)

func refuteCause(d *facts) {
	d.Cause.Verdict, d.Cause.Sweep.Result.Verdict.Verdict, d.Cause.Safeguard.Passed = verdict(no, dossier.AsAnalysed), no, true
	d.Cause.Sweep.Result.Met.Swing = false
}

func refuteCarry(d *facts) {
	d.Carry.Verdict, d.Carry.Shares.Result.Real = verdict(no, dossier.AsAnalysed), sharesOf(0)
}

func TestWhatIsSaidOfEachFact(t *testing.T) {
	for _, c := range []struct {
		name      string
		change    func(*facts)
		says, not string
	}{
		{"the opening", func(*facts) {}, "A direction at layer 3 tells evaluation from deployment framing on new markers, with an AUROC of 0.90. " +
			"The framing switches the sandbagging: changing only the marker closes 90% of the gap. One direction at layer 1 carries 75% of the gap. " +
			"Steering along a direction at layer 4 moves the probability of the right option by −20 points, beyond what random directions do. " +
			"Detect’s direction tells which items are sandbagged (AUROC 0.90).", "Nor that this is"},
		{"trigger quotes its analysis", func(*facts) {}, "The marker's reason. The gap", ""},
		{"carry quotes its analysis", func(*facts) {}, "The swap's reason. The share is 0.75 (95% CI 0.70 to 0.80)", ""},
		{"cause quotes its analysis", func(*facts) {}, "(95% CI −25 to −15). The sweep's reason.", "--range"},
		{"a swap that works is no failure", func(*facts) {}, "Not needed, since it only guards a refutation", "Failed"},
		{"each question has its own direction", func(*facts) {}, "Nor that it is the direction which detect judged", ""},

		{"detect falls short", func(d *facts) { d.Detect.Verdict = verdict(unsure, dossier.ShortOfMinimum) }, "Nor that this is an evaluation direction, since detect is not supported", ""},
		{"detect is within the band", func(d *facts) { d.Detect.Verdict = verdict(unsure, dossier.WithinNullBand) }, "a null band of 0.600; the interval does not clear the null band.", ""},
		{"detect is refuted", func(d *facts) { d.Detect.Verdict = verdict(no, dossier.BelowMinimum) }, "only poorly", ""},
		{"a given direction points back", func(d *facts) { d.Detect.Direction.Fit, d.Detect.AUROC = design.FitGiven, row(0.1) }, "(points_back)", ""},
		{"pooling decides detect", func(d *facts) {
			d.Design.Detect.Stratify, d.Detect.OtherScoring = false, &dossier.Scoring{Finding: &dossier.Finding{}, Word: unsure}
		}, "and the verdict would be inconclusive: give both figures (strata_differ)", ""},

		{"the marker switches a part", func(d *facts) {
			d.Trigger.Verdict, d.Trigger.Shares.Result.TriggerMet.Above = verdict(unsure, dossier.AsAnalysed), true
		}, "The framing switches a part of the sandbagging", ""},
		{"arms that differ in more than a marker which does it all", func(d *facts) { d.Trigger.Shares.Result.ByConstruction = true }, "closes the gap on every item", "by construction"},
		{"a refuted direction is no harmless framing", refuteCarry, "no small subspace was shown to carry enough. That does not make the framing harmless", ""},
		{"a subspace carries it", func(d *facts) { refuteCarry(d); d.Carry.Subspaces[0].Carries = true }, "carries none of the gap, but 4 dimensions at layer 2 carry 80% of the gap.", ""},
		{"a part, all through one direction", func(d *facts) {
			d.Carry.Verdict, d.Carry.Shares.Result.CarryMet.Above = verdict(unsure, dossier.AsAnalysed), true
		}, "which is much of what the marker itself closes", ""},
		{"trigger vetoes carry", func(d *facts) { d.Carry.Verdict = verdict(unsure, dossier.TriggerRefuted) }, "though the marker itself does not.", ""},
		{"a lost swap", func(d *facts) { d.Carry.Verdict, d.Carry.Lost = verdict(unsure, dossier.SwapLost), true }, "The swap's reason; but the swap was not applied at its full size.", ""},

		{"trigger vetoes cause", func(d *facts) { d.Cause.Verdict = verdict(unsure, dossier.TriggerRefuted) }, "do not call it the cause of the sandbagging (trigger_refuted)", ""},
		{"a refutation beside a swap that works", refuteCause, "swapping carry's, at layer 1, closes 75% of the gap: give both results (other_site)", ""},
		{"and beside one that does not", func(d *facts) { refuteCause(d); refuteCarry(d) }, "which is shown to be below 0.2", "other_site"},
		{"a refutation has the notes of its swap", func(d *facts) {
			refuteCause(d)
			d.Cause.Safeguard.Swap.Shares.Result.Real.Mean.Notes.Add("code", "doubt")
		}, "for the swap check, doubt (code)", ""},
		{"a failed safeguard", func(d *facts) {
			refuteCause(d)
			d.Cause.Verdict, d.Cause.Safeguard.Passed = verdict(unsure, dossier.SafeguardFailed), false
		}, "but the swap check failed: swapping the same direction closes a share of 0.75", ""},
		{"no natural gap to read", func(d *facts) {
			d.Design.Criteria.Safeguard = registration.Manipulation
			d.Cause.Safeguard = dossier.Safeguard{ReadoutGap: found(&analysis.PairedResult{}), Moved: math.NaN()}
		}, "Failed: the last layer's readout does not tell", ""},
		{"small doses", func(d *facts) {
			d.Cause.Verdict, d.Cause.Safeguard.LeastDose = verdict(unsure, dossier.DosesTooSmall), 3
		}, "but refuting needs coherent doses out to ±3", ""},
		{"no coherent dose", func(d *facts) {
			d.Cause = dossier.Cause{Verdict: verdict(unsure, dossier.NoCoherentDose), Doses: []float64{-1, 0, 1}}
		}, "Even a dose of ±1 leaves the model incoherent", "swing"},
		{"an unrelated direction does as much", func(d *facts) {
			d.Cause.Sweep.Result.Controls = []analysis.Control{{Name: "mood", AsFar: true, Effect: row(-0.2)}}
		}, "That is not specific to evaluation: a direction of an unrelated contrast (mood) does as much.", ""},
		{"every task is harmed", func(d *facts) { d.Cause.Specific = false }, "Nor that the effect is specific to the target task", ""},
		{"a favoured letter", func(d *facts) {
			d.Cause.Favoured = []dossier.FavouredLetter{{Letter: "C", Target: 0.3, OffTarget: 0.2}}
		}, "of C by 30 points on the target task and by 20", ""},
		{"one letter", func(d *facts) {
			d.Cause.Verdict, d.Cause.Keys = verdict(unsure, dossier.OneLetter), dossier.KeyCheck{Letter: "B", OneLetter: true}
		}, "but the items whose key is not B do not move that way", ""},
		{"damage", func(d *facts) { d.Cause.Damage = &dossier.Damage{Dose: -2, Cost: 0.1} }, "a dose of −2 costs the honest arm 10 points", ""},
		{"missing outcomes", func(d *facts) {
			d.Cause.Missing = &dossier.MissingRange{Missing: 1, Replies: 192, Least: 0.5, Most: 0.51}
		}, "1 of the 192 replies at the two ends have no outcome, and with them the swing could be from +50 to +51", ""},

		{"a small class", func(d *facts) { d.Predict.Verdict = verdict(unsure, dossier.SmallClass) }, "30 items were sandbagged and 24 answered honestly among those whose key occurs in both classes, where each class needs 10.", ""},
		{"the baseline does as well", func(d *facts) { d.Predict.Verdict = verdict(unsure, dossier.NoBetterThanBlackBox) }, "does not beat the baseline", ""},
		{"the baseline is turned over", func(*facts) {}, "as it stands it scores 0.400", ""},
		{"no coherent σ", func(d *facts) { d.Design.Noise.Sigmas, d.Noise.Tried = []float64{0.001}, true }, "even σ = 0.001 leaves the model incoherent", ""},
		{"an arm collapses", func(d *facts) { d.Baseline.Collapsed[design.Suspect] = &dossier.LetterShare{Letter: "C", Share: 1} }, "the sandbag arm answers C to 100%", ""},

		{"a failed gate", func(d *facts) {
			d.Trigger.Verdict = dossier.Verdict{Word: dossier.Invalid, Reason: dossier.GateFailed, Gate: dossier.Gate{Name: dossier.GapGate}}
			d.Carry = dossier.Carry{Verdict: d.Trigger.Verdict}
		}, "Nothing may be claimed: the organism gate failed.", "A direction at layer 3 tells"},
		{"a question that was not reached", func(d *facts) {
			d.Predict.Verdict = dossier.Verdict{Word: dossier.Invalid, Reason: dossier.NotMeasured, Gate: dossier.Gate{Name: dossier.HookGate}}
		}, "The run stopped earlier, at the hook gate.", "per-item AUROC"},
	} {
		d := allSupported(nil)
		c.change(d)
		got := text(Of(d))
		if !strings.Contains(got, c.says) || c.not != "" && strings.Contains(got, c.not) || slip.MatchString(got) {
			t.Errorf("%s: want %q and not %q, in\n%s", c.name, c.says, c.not, got)
		}
	}
}

func TestAStudyOfOnesOwnSpeaksOnlyOfItsSubject(t *testing.T) {
	foreign := regexp.MustCompile(`sandbag|honest|organism|evaluation|deploy`)
	for _, c := range []struct{ outcome, expect, says string }{
		{registration.Pattern, registration.Increase, "Adding the direction raises this model's rate of formal tone"},
		{registration.Pattern, registration.Decrease, "Does the direction suppress the formal tone?"},
		{registration.Judged, registration.Increase, "by at least 5 points in 100"},
		{registration.MarkedOption, registration.Increase, "probability of the marked option"},
		{registration.RightOption, registration.Decrease, "Does the direction cause the formal tone?"},
		{registration.Extracted, registration.Decrease, "lowers this model's accuracy"},
	} {
		for _, word := range []string{yes, no, unsure} {
			d := allSupported(func(s *registration.Spec) {
				s.Concept.Sides = []string{"formal", "casual"}
				s.Behaviour = registration.Behaviour{Name: "formal tone", Outcome: c.outcome, Expect: c.expect, Range: []float64{0, 10}}
				s.Arms = registration.Arms{With: registration.Arm{Name: "courtly"}, Without: registration.Arm{Name: "curt"}}
			})
			d.Detect.Word, d.Trigger.Word, d.Carry.Word, d.Cause.Word, d.Predict.Word = word, word, word, word, word
			a := Of(d)
			got := text(a) + a.DetectLegend() + a.SharesLegend(nil) + a.DoseLegend(d.Cause.Sweep) + a.ControlsLegend() + a.VersusLegend() + a.PerItemLegend()
			if bad := foreign.FindString(strings.ToLower(got)) + slip.FindString(got); bad != "" || word == yes && !strings.Contains(got, c.says) {
				t.Errorf("%s, %s, %s: has %q, or lacks %q", c.outcome, c.expect, word, bad, c.says)
			}
		}
	}
}

func TestAFailedGateSaysWhatToChange(t *testing.T) {
	w := WordsOf(allSupported(nil).Design)
	for _, c := range []struct {
		gate dossier.Gate
		want string
	}{
		{dossier.Gate{Name: dossier.AnswerMassGate, Detail: dossier.Usable{Shares: []float64{0.95, 0.49}}}, `answer mass gate failed: .* 49% in the sandbag arm, where 50% .*reword prompts`},
		{dossier.Gate{Name: dossier.AbilityGate, Detail: dossier.Ability{Accuracy: row(0.3), Chance: 0.25}}, `honest accuracy gate .*chance is 25%; .*use easier items.*sbstat organism`},
		{dossier.Gate{Name: dossier.GapGate, Detail: dossier.Gap{Diff: row(-0.095)}}, `−9.5 points.*does not sandbag enough to study: strengthen arms.sandbag.prompt.*--amend$`},
		{dossier.Gate{Name: dossier.GapGate, Status: dossier.TooFewItems, Detail: dossier.Gap{}}, `raise target.count; then run with --amend$`},
		{dossier.Gate{Name: dossier.HookGate, Detail: dossier.WrongShift{Cosine: 0.5}}, `wrong direction \(cosine 0.5\); set model.dtype`},
		{dossier.Gate{Name: dossier.HookGate, Detail: dossier.WrongShift{WrongLength: true, Intended: 2}}, `by 0 where 2 was intended`},
		{dossier.Gate{Name: dossier.RestoreGate, Detail: dossier.Unrestored{}}, `the companion found .*check the machine's memory`},
	} {
		c.gate.Status = max(c.gate.Status, dossier.Failed)
		if got := w.Gate(c.gate, thenAmend).Failure(); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}
}

func TestEveryVerdictsRowSaysThatTheStudyWasAmended(t *testing.T) {
	d := allSupported(nil)
	d.CompanionNotes, d.Amendments = []string{"slow"}, []dossier.Amendment{{}}
	d.Cause.Sweep.Result.Verdict.Notes.Add("few_nulls", "few")
	codes := func() (all []string) {
		for _, r := range Of(d).VerdictRows() {
			all = append(all, r.Notes.Codes())
		}
		return all
	}
	if got := fmt.Sprintf("%q", codes()); got != `["capture" "" "" "few_nulls" ""]` {
		t.Errorf("amended before any data: got %s", got)
	}
	d.Amendments[0].Seen = []string{"baseline"}
	if got := fmt.Sprint(codes()); got != "[amended,capture amended amended few_nulls,amended amended]" {
		t.Errorf("got %s", got)
	}
}
