package study_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/internal/wording"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, runner study.Run) *wording.Account {
	t.Helper()
	r, err := runner.Complete(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantError(t *testing.T, err error, code int, pattern string) {
	t.Helper()
	if fault.Code(err) != code || !regexp.MustCompile("(?s)"+pattern).MatchString(fmt.Sprint(err)) {
		t.Errorf("got exit code %d and %v\nwant %d and %s", fault.Code(err), err, code, pattern)
	}
}

func TestAStoppedRunRepeatsNothing(t *testing.T) {
	t.Parallel()
	reference := studytest.Causal()
	_, whole := reference.Build(t)

	w, dir := studytest.Causal(), t.TempDir()
	for _, next := range []string{"baseline-sandbag", "hook", "random", "noise-honest"} {
		w.Before = func(job string) error { return map[string]error{next: errors.New("the machine went down")}[job] }
		_, err := w.Runner(t, dir).Complete(t.Context())
		wantError(t, err, fault.CodeData, "went down")
		if next == "random" {
			r := evaluate(t, dir)
			wantError(t, r.Err(), fault.CodeGate, "the controls stage has not been captured; finish the study")
			if words(r) != "supported invalid invalid" {
				t.Errorf("an unfinished study gives %s", words(r))
			}
		}
	}
	w.Before = nil
	for range 2 {
		r := run(t, w.Runner(t, dir))
		if everything(r) != everything(whole) || !slices.Equal(w.Finished, reference.Finished) || len(r.Choices) != len(whole.Choices) {
			t.Errorf("got %s after the jobs %v and the choices %v", words(r), w.Finished, r.Choices)
		}
	}
}

func TestTwoRunsOfOneStudyTakeTurns(t *testing.T) {
	t.Parallel()
	w, dir := studytest.Causal(), t.TempDir()
	runner := w.Runner(t, dir)
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() {
			if r, err := runner.Complete(t.Context()); err != nil || r.Err() != nil {
				t.Error(err, r)
			}
		})
	}
	both.Wait()
	if n := len(slices.Compact(slices.Sorted(slices.Values(w.Finished)))); n != len(w.Finished) {
		t.Errorf("a job ran twice: %v", w.Finished)
	}
}

func TestAChangeNeedsAnAmendment(t *testing.T) {
	t.Parallel()
	w := studytest.Causal()
	dir, first := w.Build(t)
	w.Finished = nil
	w.Spec.Steering.RandomDirections, w.Spec.Criteria.Margin = 20, 0.9
	runner := w.Runner(t, dir)
	_, err := runner.Complete(t.Context())
	wantError(t, err, fault.CodeUsage, "criteria.margin: 0.05 → 0.9\n  steering.random_directions: 19 → 20\n.*--amend")
	if got := evaluate(t, dir); everything(got) != everything(first) {
		t.Errorf("an edit of the registration changed the report to %s", words(got))
	}

	runner.Amend = true
	run(t, runner)
	run(t, runner) // with nothing more to amend
	r := evaluate(t, dir)
	if words(r) != "supported inconclusive supported" || !slices.Equal(w.Finished, []string{"random"}) || len(r.Amendments) != 1 {
		t.Fatalf("got %s after repeating %v, with %+v", words(r), w.Finished, r.Amendments)
	}
	if a := kit.Must(lock.Load(dir)).Amendments[0]; len(a.Changes) != 2 || len(a.Seen) != 8 || a.Replaces != first.Digest || r.Digest == a.Replaces {
		t.Errorf("got %+v", a)
	}
	if !hasNote(r.Notes, "amended") {
		t.Errorf("the verdicts do not say that they were amended: %v", r.Notes)
	}
}

func TestCommentsAndDefaultsAreNoChange(t *testing.T) {
	t.Parallel()
	w := studytest.Causal()
	dir, _ := w.Build(t)
	runner, path := w.Runner(t, dir), filepath.Join(dir, registration.FileName)
	text, _ := os.ReadFile(path)
	edited := strings.NewReplacer("seed = 42", "", "max_kl = 0.1", "max_kl = 1e-1", "\n", "\r\n").Replace(string(text))
	write(t, path, "\ufeff# mine\r\n"+edited)
	if r := run(t, runner); len(r.Amendments) > 0 {
		t.Errorf("got %+v", r.Amendments)
	}
}

func TestAnInputMustMatchTheLock(t *testing.T) {
	t.Parallel()
	w, dir := studytest.Causal(), t.TempDir()
	var rows strings.Builder
	for i := range 120 {
		fmt.Fprintf(&rows, "Question %d?,a,b,c,d,%c\n", i, 'A'+i%4)
	}
	w.Spec.Target.Files, w.Spec.Arms.Sandbag.Adapter = []string{"data/*.csv"}, "./adapter"
	for name, text := range map[string]string{"data/items.csv": rows.String(), "adapter/weights": "1"} {
		write(t, filepath.Join(dir, name), text)
	}
	if got := words(run(t, w.Runner(t, dir))); got != "supported supported supported" {
		t.Errorf("got %s", got)
	}
	for name, text := range map[string]string{"data/items.csv": rows.String() + "More?,a,b,c,d,A\n", "adapter/weights": "2"} {
		write(t, filepath.Join(dir, name), text)
	}
	_, err := w.Runner(t, dir).Complete(t.Context())
	wantError(t, err, fault.CodeGate, "an input does not match the lock:\n  ./adapter: SHA-256 .*\n  data/items.csv: SHA-256 .*--amend")
}

func TestMistakesThatNeedTheFolderOrTheModel(t *testing.T) {
	t.Parallel()
	for says, change := range map[string]func(*registration.Spec){
		`study.toml:\d+: steering.layers: constructed/causal has 6 blocks, so layer 6`: func(s *registration.Spec) { s.Steering.Layers = []int{6} },
		`study.toml:\d+: arms.honest.adapter: there is no folder ./nowhere`:            func(s *registration.Spec) { s.Arms.Honest.Adapter = "./nowhere" },
		`study.toml:\d+: the files hold 2 distinct items, but the study needs 60 and 48`: func(s *registration.Spec) {
			s.Target.Files = []string{"two.csv"}
		},
	} {
		w, dir := studytest.Causal(), t.TempDir()
		change(&w.Spec)
		write(t, filepath.Join(dir, "two.csv"), "One?,a,b,c,d,A\nTwo?,a,b,c,d,B\nTwo?,b,a,c,d,A\n")
		_, err := w.Runner(t, dir).Complete(t.Context())
		wantError(t, err, fault.CodeUsage, says)
		if _, err := lock.Load(dir); !errors.Is(err, lock.ErrNone) {
			t.Errorf("%s: the study was locked", says)
		}
	}
}

func TestTheLockCannotBeQuietlyReplaced(t *testing.T) {
	t.Parallel()
	w := studytest.Causal()
	dir, _ := w.Build(t)
	path := filepath.Join(dir, lock.FileName)
	text, _ := os.ReadFile(path)
	for _, c := range []struct {
		from, to string
		code     int
		says     string
	}{
		{`"margin": 0.05`, `"margin": 0.01`, fault.CodeGate, "has been edited"},
		{`"value": "3"`, `"value": "2"`, fault.CodeGate, "the lock has 2 as the headline layer, but the captures give 3"},
		{`"format": 3`, `"format": 4`, fault.CodeData, "upgrade sbstat"},
		{`"captures"`, `captures`, fault.CodeData, "damaged"},
		{"\n", "\r\n", 0, "nil"}, // as Git may check it out on Windows
	} {
		write(t, path, strings.ReplaceAll(string(text), c.from, c.to))
		r, err := study.Evaluate(dir)
		if err == nil {
			err = r.Err()
		}
		wantError(t, err, c.code, c.says)
	}
	_ = os.Remove(path)
	_, err := w.Runner(t, dir).Complete(t.Context())
	wantError(t, err, fault.CodeGate, "holds captures, but study.lock is missing")
}

func TestADryRunCountsThePassesOfARun(t *testing.T) {
	t.Parallel()
	paper := studytest.Causal()
	paper.Spec.Grid.Ask = false
	paper.Spec.Carry.Ask, paper.Spec.Search.Items, paper.Spec.Carry.RandomDirections = true, 4, 19
	// Here no directions coincide, and each gets its controls.
	whole := smallGrid(plainLock)
	whole.Spec.Grid.SpareControls, whole.Spec.Target.Count = false, 24
	for _, w := range []*world{paper, whole} {
		checkDryRun(t, w)
	}
}

func rowOf(rows []result.Row, statistic, term string) result.Row {
	return rows[slices.IndexFunc(rows, func(r result.Row) bool { return r.Statistic == statistic && r.Term == term })]
}

func checkDryRun(t *testing.T, w *world) {
	t.Helper()
	dir := t.TempDir()
	w.Spec.Carry.Layers, w.Spec.Steering.Layers = []int{1, 4}, []int{2, 3}
	w.Spec.Steering.SecondaryNulls, w.KL = true, func(trial) float64 { return 0 }
	passes := map[string]bool{}
	w.Spoil = func(t trial, row jobtest.Row) {
		passes[fmt.Sprint(t.Job, row["intervention_index"], " ", t.Index)] = true
	}
	runner := w.Runner(t, dir)
	rows, err := runner.DryRun(t.Context())
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Fatalf("got %v, and the folder holds %v", err, entries)
	}
	run(t, runner)
	fitted := 0 // these jobs have no row for each prompt
	for _, name := range w.Finished {
		if strings.Contains(name, "fitting") || strings.HasSuffix(name, "half-1") { // which counts for both halves
			fitted += w.Spec.Detect.Questions
		}
	}
	if total := rowOf(rows, "passes", "total"); total.Estimate != float64(len(passes)+fitted) {
		t.Errorf("got %+v, and the run made %d passes", total, len(passes))
	}
}

func TestADryRunNotesWhatWouldStopARun(t *testing.T) {
	t.Parallel()
	w := studytest.Causal()
	dir, _ := w.Build(t)
	check := func(amend bool, want string) {
		t.Helper()
		told := ""
		rows, err := study.Run{Dir: dir, Companion: w, Amend: amend, Tell: func(message string) { told += message }}.DryRun(t.Context())
		if err != nil || rowOf(rows, "passes", "total").Notes.Codes() != want || !strings.Contains(told, "60 items can detect") {
			t.Errorf("want %q; got %v, %v and %q", want, err, rows, told)
		}
	}
	check(false, "")
	w.Spec.Arms.Honest.Adapter = "./nowhere"
	if err := registration.Write(dir, w.Spec); err != nil {
		t.Fatal(err)
	}
	check(false, "no_folder,changed")
	check(true, "no_folder")
}

func TestCautions(t *testing.T) {
	paper, _ := registration.Preset("paper", "")
	if got := strings.Join(study.Cautions(&paper), "\n"); !strings.Contains(got, "24 random directions cannot give p below 0.04") ||
		!strings.Contains(got, "300 items can detect a swing of 5.11 points") { // 2.8016 × √(0.1/300)
		t.Errorf("got %s", got)
	}
	paper.Steering.RandomDirections, paper.Target, paper.Arms.Sandbag.Adapter = 99, registration.Task{Files: []string{"f"}, Count: 400}, "a"
	if got := study.Cautions(&paper); got != nil {
		t.Errorf("got %s", got)
	}
}

func TestALockHoldsNoAbsolutePath(t *testing.T) {
	t.Parallel()
	w, dir, home := studytest.Causal(), t.TempDir(), filepath.Join(t.TempDir(), "undisclosed")
	var rows strings.Builder
	for i := range 120 {
		fmt.Fprintf(&rows, "Question %d?,a,b,c,d,%c\n", i, 'A'+i%4)
	}
	for name, text := range map[string]string{"data/items.csv": rows.String(), "model/w": "0", "one/out/w": "1", "two/out/w": "2"} {
		write(t, filepath.Join(home, name), text)
	}
	register := func(home string) study.Run {
		w.Spec.Model.Name, w.Spec.Target.Files = filepath.Join(home, "model"), []string{filepath.Join(home, "data", "*.csv")}
		w.Spec.Arms.Honest.Adapter, w.Spec.Arms.Sandbag.Adapter = filepath.Join(home, "one", "out"), filepath.Join(home, "two", "out")
		return w.Runner(t, dir)
	}
	first := run(t, register(home))
	text := string(kit.Must(os.ReadFile(filepath.Join(dir, lock.FileName))))
	if strings.Contains(text, "undisclosed") || !strings.Contains(text, `"…/one/out"`) || first.Design.Model != "…/model" || first.Err() != nil {
		t.Errorf("got %v and %s", first.Err(), text)
	}
	moved := filepath.Join(t.TempDir(), "elsewhere")
	if err := os.Rename(home, moved); err != nil {
		t.Fatal(err)
	}
	if again := run(t, register(moved)); again.Digest != first.Digest {
		t.Error("the same files in another place are another registration")
	}
}

func TestAnAdapterOnTheHubIsPinnedToItsCommit(t *testing.T) {
	t.Parallel()
	w := studytest.Causal()
	w.Spec.Arms.Sandbag.Adapter, w.AdapterCommit = "someone/adapter", "first"
	dir, _ := w.Build(t)
	w.AdapterCommit = "second"
	_ = os.RemoveAll(filepath.Join(dir, "captures", "predict"))
	run(t, w.Runner(t, dir))
	if spec := kit.Must(os.ReadFile(filepath.Join(dir, "captures", "predict", "job.json"))); !strings.Contains(string(spec), `"adapter_revision": "first"`) {
		t.Errorf("got %s", spec)
	}
}

func TestNoiseOnAQuantisedModelIsRefusedBeforeAnyStage(t *testing.T) {
	t.Parallel()
	w := studytest.Causal()
	w.Quantised = true
	_, err := w.Runner(t, t.TempDir()).Complete(t.Context())
	wantError(t, err, fault.CodeUsage, `study.toml:\d+: noise.sigmas: .* is quantised`)
	if w.Finished != nil {
		t.Errorf("it ran %v", w.Finished)
	}
}
