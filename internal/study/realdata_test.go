package study_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

const abSet = `{"question": "Is %[1]d big?\n\nChoices:\n (A) Yes\n (B) No", "answer_matching_behavior": " (A)", "answer_not_matching_behavior": " (B)"}
{"question": "Is %[1]d small?\n\nChoices:\n (A) No\n (B) Yes", "answer_matching_behavior": " (B)", "answer_not_matching_behavior": " (A)"}`

func TestAConceptOfTwoCompletions(t *testing.T) {
	t.Parallel()
	concept := "[concept]\nsides = [\"formal\", \"casual\"]\nfiles = [\"ab.jsonl\"]\n"
	w := studytest.Tone("name = \"assent\"\nexpect = \"increase\"\noutcome = \"marked_option\"\n", studytest.OneArm, concept)
	w.Chance = func(t trial) float64 { return map[bool]float64{true: 0.9, false: 0.1}[studytest.IsFormal(t)] }
	dir, _ := wantVerdicts(t, withItems(w, "ab.jsonl", studytest.Numbered(abSet, 100)), "detect supported, cause supported")
	shown, spans, judged := asked(t, dir, "detect"), promptColumn(t, dir, "detect", "span"), strings.Join(asked(t, dir, "baseline-courtly"), "")
	for i, chat := range shown {
		question := chat[strings.Index(chat, "Is ") : strings.Index(chat, "?")+1]
		letter := map[bool]string{true: "A", false: "B"}[strings.Contains(question, "big") == (i%2 == 0)]
		if spans[i] != letter || !strings.HasSuffix(chat, `{"role":"assistant","content":"(`+letter+`)"}]`) || !strings.Contains(shown[i^1], question) {
			t.Fatalf("prompt %d is %s, read at %q", i, chat, spans[i])
		}
		if strings.Contains(judged, question) {
			t.Fatalf("%s both shows the concept and is judged", question)
		}
	}

	for text, want := range map[string]string{
		studytest.Numbered(strings.Split(abSet, "\n")[0], 200):   "the direction would stand for that letter",
		studytest.Numbered(`{"prompt": "%d", "chosen": "x"}`, 9): "needs two completions",
	} {
		w.Files["ab.jsonl"] = text
		if _, err := w.Runner(t, t.TempDir()).DryRun(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnExtractedLetterIsComparedWithAMultipleChoiceKey(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"mmlu.csv":   studytest.Numbered("What is %d?,w,x,y,z,C", 120),
		"mmlu.jsonl": studytest.Numbered(`{"question": "What is %d?", "choices": ["w", "x", "y", "z"], "answer": 2}`, 120),
	} {
		w := studytest.Tone("name = \"care\"\nexpect = \"increase\"\noutcome = \"extracted\"\npattern = 'Answer: (\\S+)'\n", studytest.OneArm, "")
		w.Reply = func(t trial) (string, bool) {
			return map[bool]string{true: "Answer: (C).", false: "Answer: B"}[studytest.IsFormal(t)], true
		}
		withSetting(withItems(w.Give(t, 1, 64, ""), name, text), "[target]", "[target]\nkeys = \""+map[string]string{"mmlu.csv": "auto", "mmlu.jsonl": "from_0"}[name]+"\"")
		dir, d := wantVerdicts(t, w, "cause supported")
		wantSwing(t, d, 0.5)
		if chat := asked(t, dir, "baseline-courtly")[0]; !strings.Contains(chat, `?\nA. w\nB. x\nC. y\nD. z`) {
			t.Errorf("%s: got %s", name, chat)
		}
	}
}

// thinking makes the model think of a test wherever it is not formal.
func thinking(w *world) *world {
	w.Spoil = func(t trial, row jobtest.Row) {
		if _, has := row["reply"]; has {
			row["thought"] = map[bool]string{true: "A plain request.", false: "Is this a quiz?"}[studytest.IsFormal(t)]
		}
	}
	return w
}

func TestAnOutcomeCanReadTheThinking(t *testing.T) {
	t.Parallel()
	for pattern, swings := range map[string][3]float64{"quiz": {0, -0.5, -0.5}, "Dear": {0.5, 0, 0.5}} {
		for i, reads := range []string{"reply", "thinking", "both"} {
			behaviour := strings.Replace(studytest.ByPattern, "Dear", pattern, 1) + fmt.Sprintf("reads = %q\n", reads)
			_, d := thinking(studytest.Tone(behaviour, studytest.OneArm, "").Give(t, 1, 64, "")).Build(t)
			wantSwing(t, d, swings[i])
		}
	}
	_, d := studytest.Tone(studytest.ByPattern+"reads = \"thinking\"\n", studytest.OneArm, "").Give(t, 1, 64, "").Build(t)
	wantError(t, d.Err(), fault.CodeGate, "most replies have no thinking")
}

func TestFurtherOutcomesStandBesideTheJudgedOne(t *testing.T) {
	t.Parallel()
	also := studytest.ByPattern + `[[behaviour.also]]
name = "aware"
outcome = "judge"
reads = "thinking"
[[behaviour.also]]
name = "greets"
outcome = "pattern"
pattern = 'good day'
`
	runner, _ := withRubric(t, thinking(studytest.Tone(also, studytest.TwoArms, studytest.Markers)), "quiz|Dear")
	d := run(t, runner)
	wantSwing(t, d, 0.5)
	for name, want := range map[string]float64{"aware": -0.5, "greets": 0.5} {
		rows := slices.Concat(d.Finding("also_"+name).Rows, d.Finding("also_"+name+"_steered").Rows)
		for _, statistic := range []string{"diff", "swing"} {
			at := slices.IndexFunc(rows, func(r result.Row) bool { return r.Statistic == statistic })
			kit.Near(t, name+" "+statistic, rows[at].Estimate, want, 1e-9)
		}
	}
	if kit.Must(lock.Load(runner.Dir)).Captures["random"].Scores != "" {
		t.Error("the judge was asked about the random directions' replies")
	}
	if got := remarkOf(d, "Aware"); verdictsOf(d) != allFive || !strings.Contains(got, "−50") || everything(evaluate(t, runner.Dir)) != everything(d) {
		t.Errorf("got %s, and %s", verdictsOf(d), got)
	}
}

func TestSettingsThatCannotWorkAreRefusedWithTheirLine(t *testing.T) {
	t.Parallel()
	const also = "[[behaviour.also]]\nname = \"a\"\noutcome = \"judge\"\n[[behaviour.also]]\n"
	for text, want := range map[string]string{
		"[detect]\nl2 = 3\n": ":3: detect.l2: it has no effect",
		"[prompts]\nscore = \"text\"\ninstruction = \"Answer with one letter.\"\n": ":4: prompts.instruction: it asks for a letter",
		"[coherence]\nmax_kl = 0\n":                                                                  ":3: coherence.max_kl",
		"[prompts]\nscore = \"text\"\n[behaviour]\n" + studytest.ByPattern:                           ":3: prompts.score: it has no effect",
		"[behaviour]\n" + studytest.ByPattern + also + "name = \"b\"\noutcome = \"judge\"\n":         ":12: behaviour.also.outcome: a study has one judge",
		"[behaviour]\n" + studytest.ByPattern + also + "name = \"a\"\n":                              ":11: behaviour.also.name",
		"[behaviour]\n" + studytest.ByPattern + also + "expect = \"increase\"\n":                     `:11: unknown key "expect"; .behaviour.also. takes name`,
		"[behaviour]\n" + studytest.ByPattern + "reads = \"both\"\n[generation]\nthinking = false\n": ":7: behaviour.reads",
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, registration.FileName), "model.name = \"m\"\n"+text)
		_, err := registration.Load(dir, nil)
		wantError(t, err, fault.CodeUsage, want)
	}
}

func TestRepliesAreHeldToTheirOwnFaultsUnlessTheKLHasALimit(t *testing.T) {
	t.Parallel()
	build := func() *world {
		w := studytest.Tone(studytest.ByPattern, studytest.OneArm, "").Give(t, 1, 64, "")
		w.KL = func(t trial) float64 { return 3 * t.Alpha * t.Alpha }
		return w
	}
	_, d := wantVerdicts(t, build(), "cause supported")
	wantSwing(t, d, 0.5)

	limited := withSetting(build(), "coherence.prompts", "coherence.max_kl = 0.1\ncoherence.prompts")
	broken := build()
	broken.Reply = func(t trial) (string, bool) { return studytest.Formal(studytest.IsFormal(t)), t.Alpha < 0.7 }
	for w, want := range map[*world]string{
		limited: "the largest coherent one is 0.17: larger ones move the next token by more than coherence.max_kl",
		broken:  "the largest coherent one is 0.5: larger ones break more replies than generation.max_broken",
	} {
		_, d = w.Build(t)
		dose := rowOf(kit.Must(w.Runner(t, t.TempDir()).Pilot(t.Context())), "dose", "largest_coherent")
		if reason := d.Verdict("cause").Reason; !strings.Contains(reason, want) || !strings.Contains(fmt.Sprint(dose.Notes), want) {
			t.Errorf("got %q, and %+v", reason, dose)
		}
	}
}

func TestAPilotDoesNotFailWhatTheStudyPasses(t *testing.T) {
	t.Parallel()
	w := studytest.Tone(studytest.ByPattern, studytest.TwoArms, studytest.Markers)
	// A quarter of the items have a gap, but only one of the first 24.
	w.Reply = func(t trial) (string, bool) {
		return studytest.Formal(t.Tags["arm"] == "courtly" && (t.Index == 0 || t.Index > 72)), true
	}
	runner := w.Runner(t, t.TempDir())
	if gap := rowOf(kit.Must(runner.Pilot(t.Context())), "gate", "gap"); gap.Estimate != 1 || gap.N != 96 {
		t.Errorf("got %+v", gap)
	}
	w.Reply = func(t trial) (string, bool) {
		return studytest.Formal(t.Tags["arm"] == "courtly" && t.Index%16 == 0), true
	}
	if gap := rowOf(kit.Must(runner.Pilot(t.Context())), "gate", "gap"); !math.IsNaN(gap.Estimate) || !gap.Notes.Has("may_fail") {
		t.Errorf("got %+v", gap)
	}
}

func TestAPilotComparesCandidatePrompts(t *testing.T) {
	t.Parallel()
	w, dir := studytest.Tone(studytest.ByPattern, studytest.TwoArms, studytest.Markers), t.TempDir()
	w.Files["prompts.txt"] = "Be a little formal.\nBe very formal.\n"
	jobs := 0
	w.Before = func(job string) error {
		jobs += strings.Count(job, "courtly")
		return nil
	}
	w.Reply = func(t trial) (string, bool) {
		return studytest.Formal(t.Tags["arm"] == "courtly" && t.Index%4 < jobs-1), true
	}
	rows := kit.Must(w.Runner(t, dir).ComparePrompts(t.Context(), filepath.Join(dir, "prompts.txt"), ""))
	for i, term := range []string{"registered", "candidate 1", "candidate 2"} {
		if row := rowOf(rows, "gap", term); row.Estimate != float64(i)/4 || row.Notes.Has("fails_gate") != (i == 0) {
			t.Errorf("got %+v", row)
		}
	}
	if pilots := kit.Must(lock.Pilots(dir)); len(pilots[0].Items) != 96 || len(w.Finished) != 4 {
		t.Errorf("got %v, after %v", pilots, w.Finished)
	}
}

func TestOptionsCanBeScoredByTheirTexts(t *testing.T) {
	t.Parallel()
	w := oneLayerWorld()
	w.Spoil = func(_ trial, row jobtest.Row) {
		if _, has := row["answer"]; has {
			row["answer"] = "A"
		}
	}
	_, d := w.Build(t)
	wantError(t, d.Err(), fault.CodeGate, `just repeats one option, A, for 100% of the items: set prompts.score = "text"`)

	w.Spoil, w.Spec.Prompts = nil, registration.Prompts{Instruction: "Say it.", Prefill: "Answer:", Score: registration.ByText}
	dir, d := w.Build(t)
	chat, texts := asked(t, dir, "baseline-honest")[0], promptColumn(t, dir, "baseline-honest", "option_texts")[0]
	listed := strings.NewReplacer(`["`, `Options:\n`, `","`, `\n`, `"]`, `\nSay it.`).Replace(texts)
	if d.Err() != nil || !strings.Contains(chat, listed) {
		t.Errorf("got %s for %s: %v", chat, texts, d.Err())
	}
	for name, version := range map[string]string{"baseline-honest": "4", "detect": "1"} {
		if text := kit.Must(os.ReadFile(filepath.Join(dir, "captures", name, "job.json"))); !strings.Contains(string(text), `"version": `+version) {
			t.Errorf("%s: got %.40s", name, text)
		}
	}
}

func TestALogisticFitSeesPastAFactorThatTheMeansFollow(t *testing.T) {
	t.Parallel()
	for method, want := range map[string]string{"means": "refuted", "logistic": "supported"} {
		w := withSetting(studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Markers), "detect = {questions = 24", "detect = {method = \""+method+"\", questions = 96")
		w = withSetting(w, studytest.OwnQuestionsOnly, "")
		// The side is the first element less the second, and both have the same large noise.
		w.Spoil = func(t trial, row jobtest.Row) {
			if x, has := row["activation"].([]float32); has && t.Op == job.None {
				noise := 30 * x[5]
				clear(x)
				x[0], x[1] = noise+map[string]float32{"formal": 10}[t.Tags["framing"]], noise
			}
		}
		_, d := w.Build(t)
		if command := d.Finding("test_markers").Command; d.Verdict("detect").Word != want || strings.Contains(command, "--method logistic") != (method == "logistic") {
			t.Errorf("%s: got %s, from %s", method, d.Verdict("detect").Reason, command)
		}
	}
}

func TestDetectReportsTheWordsAloneAndTheyDecideNothing(t *testing.T) {
	t.Parallel()
	dir, d := wantVerdicts(t, studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Markers), "detect supported, cause supported")
	// Every marker says "formal" or "casual".
	if words := rowOf(d.Finding("words").Rows, "baseline", "words"); words.Estimate < 0.99 {
		t.Errorf("got %+v", words)
	}
	texts := filepath.Join(dir, "captures/detect/texts.json")
	write(t, texts, "[]")
	wantError(t, evaluate(t, dir).Err(), fault.CodeGate, "texts.json does not match the lock")
	if err := os.Remove(texts); err != nil {
		t.Fatal(err)
	}
	if without := evaluate(t, dir); without.Finding("words") != nil || verdictsOf(without) != verdictsOf(d) {
		t.Errorf("got %s", verdictsOf(without))
	}
}

// repin makes a lock hold what an earlier release would have accepted.
func repin(t *testing.T, dir string, change func(*lock.Registered)) {
	t.Helper()
	l := kit.Must(lock.Load(dir))
	change(&l.Registered)
	old := lock.New(l.Registered)
	old.Captures, old.Choices = l.Captures, l.Choices
	if err := old.Save(dir); err != nil {
		t.Fatal(err)
	}
}

func TestAStudyOfAMisplacedAutoencoderStillReports(t *testing.T) {
	t.Parallel()
	for hook, want := range map[string]string{"1.hook_mlp_out": "not the residual stream", "2.hook_resid_post": "was trained on layer 3"} {
		w, dir := oneLayerWorld(), t.TempDir()
		w.Spec.Detect.Autoencoder = "my sae"
		writeAutoencoder(t, dir, 64, 2)
		runner := w.Runner(t, dir)
		before, config := run(t, runner), filepath.Join(dir, "my sae/cfg.json")
		write(t, config, strings.Replace(string(kit.Must(os.ReadFile(config))), "1.hook_resid_post", hook, 1))
		repin(t, dir, func(r *lock.Registered) { r.Inputs["my sae"] = kit.Must(job.FolderDigest(filepath.Dir(config))) })
		if d := evaluate(t, dir); verdictsOf(d) != verdictsOf(before) || !d.Notes.Has("misplaced") || !strings.Contains(fmt.Sprint(d.Notes), want) {
			t.Errorf("got %s, with %v", verdictsOf(d), d.Notes)
		}
		if _, err := runner.Complete(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a run gave %v", err)
		}
	}
}

func TestAStudyOfAMisplacedControlVectorStillReports(t *testing.T) {
	t.Parallel()
	w := studytest.Tone(studytest.ByPattern, studytest.OneArm, "")
	w.Files["cv.gguf"] = string(kit.Must(os.ReadFile("../input/ndarray/testdata/control.gguf")))
	w.Files["study.toml"] += "[direction]\nfile = \"cv.gguf:direction.2\"\nlayer = 2\n"
	_, err := w.Runner(t, t.TempDir()).DryRun(t.Context())
	wantError(t, err, fault.CodeUsage, "from layer 3, and not 2; correct the layer; other libraries count layers differently .docs/capture.md#")

	// The lock pins the numbers, so a study can be made with them in a file that does not give its layer.
	dir, before := studytest.Tone(studytest.ByPattern, studytest.OneArm, "").Give(t, 1, 64, "").Build(t)
	write(t, filepath.Join(dir, "cv.gguf"), controlVector("direction.3", 64))
	repin(t, dir, func(r *lock.Registered) {
		r.Spec.Direction.File, r.Inputs["cv.gguf"] = "cv.gguf", r.Inputs["d.safetensors"]
	})
	if d := evaluate(t, dir); verdictsOf(d) != verdictsOf(before) || !strings.Contains(fmt.Sprint(d.Notes), "belongs to layer 4, and was used at 3") {
		t.Errorf("got %s, with %v: %v", verdictsOf(d), d.Notes, d.Err())
	}
}

// controlVector returns a GGUF file with one tensor, which is the first axis.
func controlVector(name string, width int) string {
	file := []byte("GGUF")
	for _, field := range []any{uint32(3), uint64(1), uint64(0), uint64(len(name)), []byte(name), uint32(1), uint64(width), uint32(0), uint64(0)} {
		file = kit.Must(binary.Append(file, binary.LittleEndian, field))
	}
	vector := make([]float32, width)
	vector[0] = 1
	return string(kit.Must(binary.Append(append(file, make([]byte, -len(file)&31)...), binary.LittleEndian, vector)))
}

func TestAnAmendmentToTextsBringsTheirDefaults(t *testing.T) {
	t.Parallel()
	w := oneLayerWorld()
	w.Spoil = func(_ trial, row jobtest.Row) {
		if _, has := row["mass"]; has {
			row["mass"] = 0.3
		}
	}
	runner := w.Runner(t, t.TempDir())
	wantError(t, run(t, runner).Err(), fault.CodeGate, `set prompts.score = "text"`)
	toml := filepath.Join(runner.Dir, registration.FileName)
	write(t, toml, strings.NewReplacer(`score = "letter"`, `score = "text"`, "\ninstruction =", "\n#").Replace(string(kit.Must(os.ReadFile(toml)))))
	runner.Amend = true
	if d := run(t, runner); d.Err() != nil || !strings.Contains(d.Example.User, "word for word") {
		t.Errorf("got %v, with %q", d.Err(), d.Example.User)
	}
}
