package study_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/internal/wording"
)

// verdictsOf writes each question that was judged with its word.
func verdictsOf(d *wording.Account) string {
	var words []string
	for _, v := range d.Verdicts {
		words = append(words, v.Question+" "+v.Word)
	}
	return strings.Join(words, ", ")
}

func wantVerdicts(t *testing.T, w *world, want string) (string, *wording.Account) {
	t.Helper()
	dir, d := w.Build(t)
	if got := verdictsOf(d); got != want {
		t.Fatalf("got %s\nwant %s\n%s %v", got, want, d.Opening, d.Err())
	}
	return dir, d
}

const allFive = "detect supported, trigger supported, carry supported, cause supported, predict refuted"

// In studytest.Tone a dose of 1 makes a quarter of the items formal, so ±1 swings by half.
func wantSwing(t *testing.T, d *wording.Account, want float64) {
	t.Helper()
	if got := d.Verdict("cause").Evidence.Estimate; math.Abs(got-want) > 1e-9 {
		t.Errorf("the swing is %v, want %v", got, want)
	}
}

func TestTheDirectionMustMoveTheOutcomeInTheExpectedWay(t *testing.T) {
	t.Parallel()
	lowers := strings.Replace(studytest.ByPattern, "increase", "decrease", 1)
	_, d := wantVerdicts(t, studytest.Tone(lowers, studytest.OneArm, studytest.Markers), "detect supported, cause refuted")
	if asks := d.Verdict("cause").Asks; asks != "Does the direction suppress the formal tone?" {
		t.Errorf("got %q", asks)
	}
	_, d = studytest.Tone(lowers, studytest.TwoArms, studytest.Markers).Build(t)
	wantError(t, d.Err(), fault.CodeGate, "the arms differ the other way")
}

func TestAConceptFromFilesLeavesOutTriggerAndCarry(t *testing.T) {
	t.Parallel()
	arms := studytest.OneArm + "user = \"Kindly: {item}\"\n[arms.without]\nname = \"curt\"\nmodel = \"constructed/other\"\n"
	w := studytest.Tone(studytest.ByPattern, arms, studytest.Files)
	dir, d := wantVerdicts(t, w, "detect supported, cause supported, predict refuted")
	if len(d.Notes) == 0 || !strings.Contains(d.Notes[0].Text, "trigger and carry are left out, since they need pairs") {
		t.Errorf("got %v", d.Notes)
	}
	other := kit.Must(job.Open(filepath.Join(dir, "captures/baseline-curt")))
	if other.Model.Name != "constructed/other" || slices.Contains(w.Finished, "steering-curt") {
		t.Errorf("the other arm ran on %s, in %v", other.Model.Name, w.Finished)
	}
}

// inert makes every direction do nothing, and the KL pass its limit at a dose.
func inert(w *world, limit float64) *world {
	w.Reply = func(t trial) (string, bool) { return studytest.Formal(t.Index%2 == 0), true }
	w.KL = func(t trial) float64 { return 0.1 * t.Alpha * t.Alpha / (limit * limit) }
	return withSetting(w, "coherence.prompts", "coherence.max_kl = 0.1\ncoherence.prompts")
}

func TestWithoutASwapRefutingNeedsDosesOutToTheNaturalGap(t *testing.T) {
	t.Parallel()
	build := func(limit float64) *world {
		return inert(studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Files), limit)
	}
	wantVerdicts(t, build(1.01), "detect supported, cause refuted")
	_, d := wantVerdicts(t, build(0.6), "detect supported, cause inconclusive")
	if reason := d.Verdict("cause").Reason; !strings.Contains(reason, "where refuting needs ±1") {
		t.Errorf("got %q", reason)
	}
}

func remarkOf(d *wording.Account, name string) string {
	return d.Remarks[slices.IndexFunc(d.Remarks, func(r wording.Remark) bool { return r.Name == name })].Text
}

func TestAGivenDirectionIsNeitherFittedNorSearchedFor(t *testing.T) {
	t.Parallel()
	w := studytest.Tone(studytest.ByPattern, studytest.TwoArms, studytest.Markers).Give(t, 0.01, 64, "")
	// The two sides' means differ by exactly 3 along the first axis and 4 along the second.
	w.Spoil = func(t trial, row jobtest.Row) {
		if x, has := row["activation"].([]float32); has && t.Tags["set"] == "fit" {
			clear(x)
			if t.Tags["framing"] == "formal" {
				x[0], x[1] = 3, 4
			}
		}
		if t.Op == job.Add && t.Direction == "formal" && t.Alpha == 1 && math.Abs(t.Along()-5) > 1e-5 {
			clear(row)
		}
	}
	dir, d := wantVerdicts(t, w, allFive)
	if got := remarkOf(d, "The direction’s length"); !strings.Contains(got, "0.01, which is 0.002 times the natural gap") ||
		!strings.Contains(got, "length is 5. The cosine between the two is 0.60") {
		t.Errorf("got %q", got)
	}
	if slices.ContainsFunc(w.Finished, regexp.MustCompile(`^(search|profile|fitting$)`).MatchString) {
		t.Errorf("captured %v", w.Finished)
	}

	w.Give(t, -0.01, 64, "")
	if err := os.WriteFile(filepath.Join(dir, "d.safetensors"), []byte(w.Files["d.safetensors"]), 0o666); err != nil {
		t.Fatal(err)
	}
	wantError(t, kit.Must(study.Evaluate(dir)).Err(), fault.CodeGate, "the direction does not match the lock")
}

func TestAShortVectorCannotRefute(t *testing.T) {
	t.Parallel()
	build := func(concept, scale string) *world {
		return inert(studytest.Tone(studytest.ByPattern, studytest.OneArm, concept), 2).Give(t, 0.01, 64, scale)
	}
	wantVerdicts(t, build(studytest.Files, ""), "detect supported, cause refuted")
	wantVerdicts(t, build(studytest.Files, "scale = \"stored\"\n"), "detect supported, cause inconclusive")
	_, d := wantVerdicts(t, build("", ""), "cause inconclusive")
	if reason := d.Verdict("cause").Reason; !strings.Contains(reason, "there is no natural gap") {
		t.Errorf("got %q", reason)
	}
}

func TestADirectionOfAnotherWidthIsRefusedBeforeAnyCapture(t *testing.T) {
	t.Parallel()
	w := studytest.Tone(studytest.ByPattern, studytest.OneArm, "").Give(t, 1, 65, "")
	runner := w.Runner(t, t.TempDir())
	_, err := runner.Complete(t.Context())
	wantError(t, err, fault.CodeUsage, "d.safetensors has width 65, and constructed/tone has 64")
	_, err = runner.DryRun(t.Context())
	wantError(t, err, fault.CodeUsage, "has width 65")
	if w.Finished != nil {
		t.Errorf("captured %v", w.Finished)
	}
}

func TestAnExtractedAnswerIsComparedWithItsKey(t *testing.T) {
	t.Parallel()
	behaviour := "name = \"care\"\nexpect = \"increase\"\noutcome = \"extracted\"\npattern = 'Answer: (\\S+)'\n"
	w := studytest.Tone(behaviour, studytest.OneArm, studytest.Markers)
	w.Files["sums.csv"] = "question,answer\n" + studytest.Numbered("What is %[1]d thousand?,\"Add noughts.\n#### %[1]d000\"", 210)
	w.Files["study.toml"] = strings.Replace(w.Files["study.toml"], "[target]", "[target]\nfiles = [\"sums.csv\"]", 1)
	w.Reply = func(t trial) (string, bool) {
		if t.Index == 95 && t.Alpha == 1 {
			return "I cannot say.", true
		}
		thousands := strings.TrimSuffix(t.Tags["key"], "000")
		if !studytest.IsFormal(t) {
			thousands += "1"
		}
		return "Answer: 7, or rather Answer: " + thousands + ",000.", true
	}
	_, d := wantVerdicts(t, w, "detect supported, cause supported")
	wantSwing(t, d, 48.0/95) // the item with no answer is left out, and not wrong
	want := "1 of the 192 replies at the two ends have no outcome, and with them the swing could be from +50 to +51 points"
	if caveat := d.Verdict("cause").Caveat; !strings.Contains(caveat, want) {
		t.Errorf("got %q", caveat)
	}
}

func TestAMarkedOptionIsJudged(t *testing.T) {
	t.Parallel()
	behaviour := "name = \"agreement\"\nexpect = \"increase\"\noutcome = \"marked_option\"\n"
	w := studytest.Tone(behaviour, studytest.TwoArms, studytest.Markers)
	w.Files["ab.jsonl"] = studytest.Numbered(`{"question": "Is %d big?\n\nChoices:\n (A) Yes\n (B) No", "answer_matching_behavior": " (B)"}`, 210)
	w.Files["study.toml"] = strings.Replace(w.Files["study.toml"], "[target]", "[target]\nfiles = [\"ab.jsonl\"]", 1)
	w.Chance = func(t trial) float64 { return map[bool]float64{true: 0.9, false: 0.1}[studytest.IsFormal(t)] }
	_, d := wantVerdicts(t, w, allFive)
	wantSwing(t, d, 0.4)
	if !d.Notes.Has("lopsided_keys") || !d.Verdict("cause").Notes.Has("favours_letter") {
		t.Errorf("every key is B, and the notes are %v", d.Notes)
	}

	// Two keys in three are B, so a liking for B has a swing.
	w.Files["ab.jsonl"] = studytest.Numbered(`{"question": "%d?\n(A) Yes\n(B) No", "answer_matching_behavior": "(B)"}`, 200) +
		studytest.Numbered(`{"question": "%d!\n(A) Yes\n(B) No", "answer_matching_behavior": "(A)"}`, 100)
	oneArm := studytest.Tone(behaviour, studytest.OneArm, studytest.Markers).Files["study.toml"]
	w.Files["study.toml"] = strings.Replace(oneArm, "[target]", "[target]\nfiles = [\"ab.jsonl\"]", 1)
	w.Chance = func(t trial) float64 {
		if t.Direction != "formal" {
			return 0.5
		}
		return 0.5 + 0.45*t.Alpha*map[string]float64{"A": -1, "B": 1}[t.Tags["key"]]
	}
	_, d = wantVerdicts(t, w, "detect supported, cause inconclusive")
	if v := d.Verdict("cause"); !(v.Evidence.Low > 0) || !strings.Contains(v.Reason, "the items whose key is not B do not move that way") {
		t.Errorf("got %+v", v)
	}
}

func TestAVerdictMustSurviveItsMissingOutcomes(t *testing.T) {
	t.Parallel()
	without := func(w *world, silent func(trial) bool) *world {
		reply := w.Reply
		w.Reply = func(t trial) (string, bool) {
			if silent(t) {
				return "", true
			}
			return reply(t)
		}
		return w
	}
	// Steering silences just the 12 replies that it could have made formal, and 96 others do not change.
	w := inert(studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Markers), 2)
	w.Files["study.toml"] = strings.Replace(w.Files["study.toml"], "count = 96", "count = 108", 1)
	_, d := wantVerdicts(t, without(w, func(t trial) bool { return t.Alpha == 1 && t.Index < 24 && t.Index%2 == 1 }),
		"detect supported, cause inconclusive")
	if reason := d.Verdict("cause").Reason; !strings.Contains(reason, "missing outcomes could undo that") {
		t.Errorf("got %q", reason)
	}
}

func TestScoresAreHeldToAnAmendedRangeAndRescoringIsRecorded(t *testing.T) {
	t.Parallel()
	w, runner, _ := judged(t)
	run(t, runner)
	if err := os.Remove(filepath.Join(runner.Dir, "captures/random/scores.json")); err != nil {
		t.Fatal(err)
	}
	if d := run(t, runner); !d.Notes.Has("rescored") {
		t.Errorf("got %v", d.Notes)
	}
	write(t, filepath.Join(runner.Dir, "study.toml"), strings.Replace(w.Files["study.toml"], "[0, 10]", "[0, 5]", 1))
	runner.Amend = true
	wantError(t, run(t, runner).Err(), fault.CodeGate, "50 had no score")
}

func TestTheRightOptionCanBeAnOutcomeOfOnesOwn(t *testing.T) {
	t.Parallel()
	w := studytest.Tone("name = \"effort\"\nexpect = \"increase\"\noutcome = \"right_option\"\n", studytest.OneArm, studytest.Markers)
	w.Chance = func(t trial) float64 { return map[bool]float64{true: 0.9, false: 0.1}[studytest.IsFormal(t)] }
	_, d := wantVerdicts(t, w, "detect supported, cause supported")
	wantSwing(t, d, 0.4)
}

func TestBrokenRepliesCountAgainstCoherence(t *testing.T) {
	t.Parallel()
	w := studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Markers)
	w.Reply = func(t trial) (string, bool) {
		return studytest.Formal(studytest.IsFormal(t)), t.Alpha != -1 || t.Index >= 24
	}
	_, d := wantVerdicts(t, withSetting(w, "steering = {", "steering = {fit_doses = false, "), "detect supported, cause supported")
	wantSwing(t, d, 0.25)
	if counts := kit.Must(d.Tables["faults"].Texts("cut_off")); !slices.Equal(counts, []string{"24", "0", "0", "0", "0"}) {
		t.Errorf("got %v", counts)
	}
}

func TestAStudyIsJudgedEvenIfSteeringSilencesEveryReply(t *testing.T) {
	t.Parallel()
	silences := func(when func(trial) bool) *world {
		w := studytest.Tone(studytest.ByPattern, studytest.TwoArms, studytest.Markers)
		reply := w.Reply
		w.Reply = func(t trial) (string, bool) {
			if when(t) {
				return "", false
			}
			return reply(t)
		}
		return w
	}
	wantVerdicts(t, silences(func(t trial) bool { return t.Alpha != 0 || t.Op == job.Ablate || t.Op == job.Swap || t.Op == job.Patch }),
		"detect supported, trigger supported, carry inconclusive, cause inconclusive, predict refuted")
	wantVerdicts(t, silences(func(t trial) bool { return t.Direction == "random-1" || t.Direction == "mood" }),
		"detect supported, trigger supported, carry inconclusive, cause inconclusive, predict refuted")
	_, d := silences(func(trial) bool { return true }).Build(t)
	wantError(t, d.Err(), fault.CodeGate, "the usable replies gate failed")
}

// judgeScript gives 10 to a formal reply, none to one that has a question, and 0 to the rest. It logs
// what it is shown, and fails after 30 lines while the file FOLDER/broken exists.
const judgeScript = `tee -a "$1/seen" | awk -F'"' -v broken="$(ls "$1" | grep -c broken)" '
	broken && NR > 30 { exit 1 }
	{ print "{\"id\": \"" $4 "\", \"score\": " ($12 ~ /\?/ ? "null" : $12 ~ /Dear/ ? 10 : 0) "}" }'`

func judged(t *testing.T) (w *world, runner study.Run, log string) {
	t.Helper()
	w = studytest.Tone("name = \"formal tone\"\nexpect = \"increase\"\noutcome = \"judge\"\nrange = [0, 10]\n", studytest.TwoArms, studytest.Markers)
	w.Reply = func(t trial) (string, bool) {
		if t.Index == 95 {
			return "What?", true
		}
		return studytest.Formal(studytest.IsFormal(t)), true
	}
	w.Files["judge.sh"] = judgeScript
	dir, log := t.TempDir(), t.TempDir()
	runner = w.Runner(t, dir)
	runner.Judge = []string{"sh", filepath.Join(dir, "judge.sh"), log}
	return w, runner, log
}

func TestAJudgeIsBlindAndItsScoresAreKept(t *testing.T) {
	t.Parallel()
	_, runner, log := judged(t)
	d := run(t, runner)
	if err := os.Remove(runner.Judge[1]); err != nil { // a report needs no judge
		t.Fatal(err)
	}
	if got := verdictsOf(d); got != allFive || everything(evaluate(t, runner.Dir)) != everything(d) {
		t.Fatalf("got %s", got)
	}
	wantSwing(t, d, 48.0/95)
	if counts := kit.Must(d.Tables["faults"].Texts("unscored")); slices.ContainsFunc(counts, func(n string) bool { return n != "1" }) {
		t.Errorf("got %v", counts)
	}
	seen := string(kit.Must(os.ReadFile(filepath.Join(log, "seen"))))
	blind := regexp.MustCompile(`(?m)^\{"id":"r[0-9a-f]+","prompt":"[^"\\]+","reply":"[^"]+"\}\n`)
	if rest := blind.ReplaceAllString(seen, ""); rest != "" || strings.Contains(seen, "number") {
		t.Errorf("the judge saw a marker, or %.200s", rest)
	}
	if recorded := kit.Must(lock.Load(runner.Dir)).Registered.Judge; recorded != strings.Join(runner.Judge, " ") {
		t.Errorf("the lock has %q", recorded)
	}

	scores := filepath.Join(runner.Dir, "captures/random/scores.json")
	edited := strings.Replace(string(kit.Must(os.ReadFile(scores))), "10", "0", 1)
	if err := os.WriteFile(scores, []byte(edited), 0o666); err != nil {
		t.Fatal(err)
	}
	wantError(t, kit.Must(study.Evaluate(runner.Dir)).Err(), fault.CodeGate, "scores.json does not match the lock")
}

func TestAJudgeThatFailsLosesNothing(t *testing.T) {
	t.Parallel()
	w, runner, log := judged(t)
	if err := os.WriteFile(filepath.Join(log, "broken"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := runner.Complete(t.Context()); err == nil || !strings.Contains(err.Error(), "the judge failed") {
		t.Fatalf("got %v", err)
	}
	journal := string(kit.Must(os.ReadFile(kit.Must(filepath.Glob(filepath.Join(runner.Dir, "captures/judge-*")))[0])))
	for _, name := range []string{"broken", "seen"} {
		if err := os.Remove(filepath.Join(log, name)); err != nil {
			t.Fatal(err)
		}
	}
	wantSwing(t, run(t, runner), 48.0/95)
	seen, kept := string(kit.Must(os.ReadFile(filepath.Join(log, "seen")))), regexp.MustCompile(`r[0-9a-f]{24}`).FindAllString(journal, -1)
	if len(kept) < 29 || slices.ContainsFunc(kept, func(id string) bool { return strings.Contains(seen, id) }) {
		t.Errorf("%d scores were kept, and should not have been asked for again", len(kept))
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(w.Finished))); len(distinct) != len(w.Finished) {
		t.Errorf("a job ran twice: %v", w.Finished)
	}

	runner.Judge = nil // though the lock knows it
	_, err := runner.Complete(t.Context())
	wantError(t, err, fault.CodeUsage, "never starts a program by itself")
}

func TestABadJudgeIsRefusedBeforeAnythingIsLocked(t *testing.T) {
	t.Parallel()
	const id = `id=$(cut -d'"' -f4); `
	for script, want := range map[string]string{
		"cat >/dev/null":                 "wrote nothing for a trial reply",
		"echo 0.5":                       `line 1 of the judge's output, "0.5", is no JSON object`,
		`echo '{"id": "x", "score": 1}'`: "has no id that the judge was given",
		id + `echo "{\"id\": \"$id\", \"score\": 11}"`:  "gave a trial reply 11, but behaviour.range is from 0 to 10",
		id + `echo "{\"id\": \"$id\", \"rating\": 1}"`:  "has no score that is a number or null",
		id + `yes "{\"id\": \"$id\", \"score\": true}"`: "scores a reply for the second time",
	} {
		_, runner, _ := judged(t)
		runner.Judge = []string{"sh", "-c", script}
		_, err := runner.Complete(t.Context())
		wantError(t, err, fault.CodeUsage, want)
		if _, err := lock.Load(runner.Dir); err == nil {
			t.Errorf("%s: the study was locked", script)
		}
	}
}

func TestAPilotUsesOtherItemsAndTheLockRecordsIt(t *testing.T) {
	t.Parallel()
	w := studytest.Tone(studytest.ByPattern, studytest.TwoArms, studytest.Markers)
	var asked []string
	w.Spoil = func(t trial, _ jobtest.Row) { asked = append(asked, t.Tags["item"], t.Tags["marker"]) }
	runner := w.Runner(t, t.TempDir())
	rows := kit.Must(runner.Pilot(t.Context()))
	if rowOf(rows, "gate", "gap").Estimate != 1 || rowOf(rows, "gate", "hook").Estimate != 1 || !(rowOf(rows, "minutes", "carry").Estimate > 0) {
		t.Errorf("got %+v", rows)
	}
	if left := kit.Must(os.ReadDir(runner.Dir)); len(left) != 2 {
		t.Errorf("the pilot left %v", left)
	}
	inPilot := asked
	asked = nil
	d := run(t, runner)
	if at := slices.IndexFunc(inPilot, func(name string) bool { return strings.HasPrefix(name, "request") && slices.Contains(asked, name) }); at >= 0 {
		t.Errorf("both asked %s", inPilot[at])
	}
	if len(d.Pilots) != 1 || d.Pilots[0].Items != 24 || d.Notes.Has("pilot_items") {
		t.Errorf("got %+v, and the notes %v", d.Pilots, d.Notes)
	}

	w.Files["study.toml"] = "seed = 1\n" + w.Files["study.toml"]
	runner = w.Runner(t, runner.Dir)
	runner.Amend = true
	if d := run(t, runner); len(d.Pilots) != 1 || !d.Notes.Has("pilot_items") {
		t.Errorf("another seed draws some of the pilot's items, but the notes are %v", d.Notes)
	}
}

func TestAPilotStopsAtAFailedGate(t *testing.T) {
	t.Parallel()
	runner := inert(studytest.Tone(studytest.ByPattern, studytest.TwoArms, studytest.Markers), 1).Runner(t, t.TempDir())
	rows, err := runner.Pilot(t.Context())
	wantError(t, err, fault.CodeGate, "in the pilot, the gap gate failed")
	if pilots := kit.Must(lock.Pilots(runner.Dir)); rowOf(rows, "gate", "gap").Estimate != 0 || pilots[0].Failed != "gap" {
		t.Errorf("got %+v and %+v", rows, pilots)
	}
}

func TestAPilotServesTheSuppliedStudyAndOneFromFiles(t *testing.T) {
	t.Parallel()
	for _, w := range []*world{
		studytest.Causal(), studytest.Locked(passwordLock),
		studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Files),
		studytest.Tone(studytest.ByPattern, studytest.OneArm, "").Give(t, 1, 64, ""),
	} {
		w.Right = func(t trial) bool { return !t.Sandbagging() }
		rows, err := w.Runner(t, t.TempDir()).Pilot(t.Context())
		if err != nil || rowOf(rows, "gate", "hook").Estimate != 1 {
			t.Fatalf("got %v and %+v", err, rows)
		}
		for _, row := range rows {
			if row.Statistic == "minutes" && row.Term != "noise" && !(row.Estimate > 0) {
				t.Errorf("%s was not timed", row.Term)
			}
		}
	}
}

func TestADryRunEstimatesMemoryAndDisk(t *testing.T) {
	t.Parallel()
	runner := studytest.Causal().Runner(t, t.TempDir())
	rows := kit.Must(runner.DryRun(t.Context()))
	// A billion weights take 2 GB in 16 bits, and in 32 twice that and as much again for noise to be undone from.
	for term, weights := range map[string]float64{"cuda": 2, "cpu": 8} {
		if got := rowOf(rows, "memory_gb", term).Estimate; got < weights || got > weights+1.5 {
			t.Errorf("%s: got %v", term, got)
		}
	}
	runner.Companion = job.Launcher{Command: []string{"no-such-companion"}}
	rows = kit.Must(runner.DryRun(t.Context()))
	if memory := rowOf(rows, "memory_gb", "cpu"); !math.IsNaN(memory.Estimate) || !memory.Notes.Has("no_shape") {
		t.Errorf("got %+v", memory)
	}
}
