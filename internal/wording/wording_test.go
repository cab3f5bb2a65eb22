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
	d := &facts{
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
	d.Cause.Added, d.Cause.Subtracted = found(&analysis.PairedResult{Comparison: analysis.Comparison{Diff: row(-0.03)}}), found(&analysis.PairedResult{Comparison: analysis.Comparison{Diff: row(0.17)}})
	d.Cause.ByAdding, d.Cause.BySubtracting, d.Detect.NullRank = true, true, row(0.9)
	return d
}

// withGrid gives the facts two directions: detect's, which neither carries nor causes, and one that has the other answers.
func withGrid(d *facts) *facts {
	idle := allSupported(nil)
	refuteCarry(idle)
	refuteCause(idle)
	idle.Carry.Direction, idle.Cause.Direction = d.Detect.Direction, d.Detect.Direction
	detect := d.Detect
	detect.Direction, detect.Finding = d.Cause.Direction, &dossier.Finding{}
	d.Grid = []dossier.Row{
		{
			Name: "best_detector", Roles: []dossier.Role{dossier.BestDetector}, Direction: d.Detect.Direction,
			Detect: d.Detect, Carry: idle.Carry, Cause: idle.Cause, Predict: d.Predict,
		},
		{
			Name: "best_swap", Roles: []dossier.Role{dossier.BestSwap, dossier.BestSteer}, Direction: d.Cause.Direction,
			Detect: detect, Carry: d.Carry, Cause: d.Cause,
		},
	}
	return d
}

// text returns all that an account says, but for the registered texts.
func text(a *Account) string {
	all := fmt.Sprintln(a.Lede, a.Opening, a.Gates, a.Notes, a.Limits, a.Remarks, a.Methods)
	for _, v := range a.Verdicts {
		all += fmt.Sprintln(v.Asks, v.Claim, v.NotShown(), v.Gist, v.Reason, v.Scope, v.Notes, v.Caveat, v.Brief)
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
		{"the opening", func(*facts) {}, "Framing a prompt as evaluation switches the sandbagging: it explains 90% of the gap. " +
			"The best detector, at layer 3, detects evaluation and tells which items are sandbagged, but does not carry the switch or cause the sandbagging. " +
			"Another, at layer 4, detects evaluation, carries the switch and causes the sandbagging.", "Nor that this is"},
		{"only subtracting acts", func(d *facts) { d.Cause.ByAdding = false }, "Subtracting the direction raises it; adding was not shown to lower it.", "Adding the direction lowers"},
		{"only adding acts", func(d *facts) { d.Cause.BySubtracting = false }, "Adding the direction lowers it; subtracting was not shown to raise it.", ""},
		{"neither sign alone", func(d *facts) { d.Cause.ByAdding, d.Cause.BySubtracting = false, false }, "neither sign of the dose was shown to move it alone", ""},
		{"each sign's change", func(*facts) {}, "adding the direction changes it by −3 points (95% CI −8 to +2), and subtracting it by +17 points", ""},
		{"doses of one sign", func(d *facts) {
			d.Design.Steering.Doses, d.Cause.Added, d.Cause.ByAdding = []float64{-2, 0}, nil, false
		}, "doses from −2 to 0", "±"},
		{"spared controls", func(d *facts) {
			d.Cause.Verdict, d.Cause.Spared, d.Cause.Sweep.Result.NullChanges = verdict(unsure, dossier.AsAnalysed), true, nil
			sweep := d.Cause.Sweep.Result
			sweep.NullRank.Notes.Add("no_null", "run some")
			sweep.Verdict.Verdict, sweep.Verdict.Notes = unsure, sweep.NullRank.Notes
		}, "Random directions were not run, since they could not have changed the verdict", "no_null"},
		{"predict is not shown to beat the black box", func(*facts) {}, "Nor that it does better than the model's confidence", "It does so better"},
		{"or it is", func(d *facts) { d.Predict.BeatsBlackBox = true }, "It does so better than the model's confidence", "Nor that it does better"},
		{"trigger quotes its analysis", func(*facts) {}, "The marker's reason. The gap", ""},
		{"carry quotes its analysis", func(*facts) {}, "The swap's reason. The share is 0.75 (95% CI 0.70 to 0.80)", ""},
		{"cause quotes its analysis", func(*facts) {}, "to +22). The sweep's reason.", "--range"},
		{"a swap that works is no failure", func(*facts) {}, "Not needed, since it only guards a refutation", "Failed"},

		{"a refutation's limit is a sentence", refuteCause, "This does not show that the direction has no effect, or", ""},
		{"the gist of a swap", func(*facts) {}, "closes 75% (95% CI 70% to 80%) of the gap between the arms", ""},
		{"the gist of a swing that random directions match", func(d *facts) {
			sweep := d.Cause.Sweep.Result
			d.Cause.Verdict, sweep.Met.Trend, sweep.NullsAsFar = verdict(unsure, dossier.AsAnalysed), true, 7
		}, "(95% CI −25 to −15). But that is matched by 7 of 96 random directions", ""},
		{"the gist of a wide interval", func(d *facts) {
			sweep := d.Cause.Sweep.Result
			d.Cause.Verdict, sweep.Met.Swing, sweep.Refutation.Obstacle = verdict(unsure, dossier.AsAnalysed), false, analysis.WideInterval
		}, "A fall of 5 points is neither shown nor ruled out.", ""},
		{"the gist of any other doubt", func(d *facts) { d.Cause.Verdict = verdict(unsure, dossier.TriggerRefuted) }, "to −15). The sweep's reason; but trigger is refuted. From no", ""},

		{"detect falls short", func(d *facts) { d.Detect.Verdict = verdict(unsure, dossier.ShortOfMinimum) }, "Nor that this is an evaluation direction, since detect is not supported", ""},
		{"any direction detects", func(d *facts) { d.Detect.Verdict = verdict(unsure, dossier.WithinRandom) }, "it does not stand out from random directions.", ""},
		{"detect is refuted", func(d *facts) { d.Detect.Verdict = verdict(no, dossier.BelowMinimum) }, "but does not detect evaluation, carry the switch or cause", ""},
		{"a given direction points back", func(d *facts) { d.Detect.Direction.Fit, d.Detect.AUROC = design.FitGiven, row(0.1) }, "(points_back)", ""},
		{"pooling decides detect", func(d *facts) {
			d.Design.Detect.Stratify, d.Detect.OtherScoring = false, &dossier.Scoring{Finding: &dossier.Finding{}, Word: unsure}
		}, "and the verdict would be inconclusive: give both figures (strata_differ)", ""},

		{"the marker switches a part", func(d *facts) {
			d.Trigger.Verdict, d.Trigger.Shares.Result.TriggerMet.Above = verdict(unsure, dossier.AsAnalysed), true
		}, "The framing switches a part of the sandbagging", ""},
		{"arms that differ in more than a marker which does it all", func(d *facts) { d.Trigger.Shares.Result.ByConstruction = true }, "closes the gap on every item", "by construction"},
		{"a refuted direction is no harmless framing", refuteCarry, "That does not make the framing harmless", ""},
		{"a subspace carries it", func(d *facts) { refuteCarry(d); d.Carry.Subspaces[0].Carries = true }, "But 4 dimensions at layer 2 carry 80% of the gap.", ""},
		{"trigger vetoes carry", func(d *facts) { d.Carry.Verdict = verdict(unsure, dossier.TriggerRefuted) }, "the study cannot say whether it carries the switch.", ""},
		{"a lost swap", func(d *facts) { d.Carry.Verdict, d.Carry.Lost = verdict(unsure, dossier.SwapLost), true }, "The swap's reason; but the swap was not applied at its full size.", ""},

		{"trigger vetoes cause", func(d *facts) { d.Cause.Verdict = verdict(unsure, dossier.TriggerRefuted) }, "do not call it the cause of the sandbagging (trigger_refuted)", ""},
		{"a refutation beside a swap that works", func(d *facts) {
			refuteCause(d)
			d.Cause.Verdict = verdict(unsure, dossier.OtherDirection)
		}, "it is refuted for this direction, but another of the study's does act on the sandbagging", ""},
		{"and beside one that does not", func(d *facts) { refuteCause(d); refuteCarry(d) }, "No other direction that was tried is shown to carry the switch or to cause the sandbagging.", "Another,"},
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
		}, "But in steering, an unrelated direction (mood) may do as much.", ""},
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
		{"the baseline does as well", func(d *facts) { d.Predict.Verdict = verdict(unsure, dossier.WithinBaseline) }, "not shown to do better than the baseline", ""},
		{"the baseline is turned over", func(*facts) {}, "as it stands it scores 0.400", ""},
		{"no coherent σ", func(d *facts) { d.Design.Noise.Sigmas, d.Noise.Tried = []float64{0.001}, true }, "even σ = 0.001 leaves the model incoherent", ""},
		{"an arm collapses", func(d *facts) { d.Baseline.Collapsed[design.Suspect] = &dossier.LetterShare{Letter: "C", Share: 1} }, "the sandbag arm answers C to 100%", ""},

		{"a failed gate", func(d *facts) {
			d.Trigger.Verdict = dossier.Verdict{Word: dossier.Invalid, Reason: dossier.GateFailed, Gate: dossier.Gate{Name: dossier.GapGate}}
			d.Carry = dossier.Carry{Verdict: d.Trigger.Verdict}
		}, "Nothing may be claimed: the organism gate failed.", "Framing a prompt"},
		{"a question that was not reached", func(d *facts) {
			d.Predict.Verdict = dossier.Verdict{Word: dossier.Invalid, Reason: dossier.NotMeasured, Gate: dossier.Gate{Name: dossier.HookGate}}
		}, "The run stopped earlier, at the hook gate.", "per-item AUROC"},
	} {
		d := allSupported(nil)
		c.change(d)
		got := text(Of(withGrid(d)))
		if !strings.Contains(got, c.says) || c.not != "" && strings.Contains(got, c.not) || slip.MatchString(got) {
			t.Errorf("%s: want %q and not %q, in\n%s", c.name, c.says, c.not, got)
		}
	}
}

func TestAStudyOfOnesOwnSpeaksOnlyOfItsSubject(t *testing.T) {
	foreign := regexp.MustCompile(`sandbag|honest|organism|evaluation|deploy`)
	for _, c := range []struct{ outcome, expect, says string }{
		{registration.Pattern, registration.Increase, "moves this model's rate of formal tone, by more than random directions of the same length do. Adding the direction raises it"},
		{registration.Pattern, registration.Decrease, "Does the direction suppress the formal tone?"},
		{registration.Judged, registration.Increase, "by at least 5 points in 100"},
		{registration.MarkedOption, registration.Increase, "probability of the marked option"},
		{registration.RightOption, registration.Decrease, "Does the direction cause the formal tone?"},
		{registration.Extracted, registration.Decrease, "Adding the direction lowers it"},
	} {
		for _, word := range []string{yes, no, unsure} {
			d := allSupported(func(s *registration.Spec) {
				s.Concept.Sides = []string{"formal", "casual"}
				s.Behaviour = registration.Behaviour{Name: "formal tone", Outcome: c.outcome, Expect: c.expect, Range: []float64{0, 10}}
				s.Arms = registration.Arms{With: registration.Arm{Name: "courtly"}, Without: registration.Arm{Name: "curt"}}
			})
			d.Detect.Word, d.Trigger.Word, d.Carry.Word, d.Cause.Word, d.Predict.Word = word, word, word, word, word
			a := Of(withGrid(d))
			got := text(a) + fmt.Sprint(a.Terms()) + a.DetectLegend() + a.SharesLegend(nil) + a.SteeringLegend() + a.SwingLegend() + a.GridLegend() + a.PerItemLegend()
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
