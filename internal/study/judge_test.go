package study_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// rubricScript gives 1 to a case that holds the text of the file --rubric=FILE, and that text as its reason.
const rubricScript = `awk -F'"' -v word="$(cat "${1#*=}")" '
	{ print "{\"id\": \"" $4 "\", \"score\": " ($0 ~ word) ", \"reason\": \"NaN or " word "\"}" }'`

func withRubric(t *testing.T, w *world, word string) (runner study.Run, rubric string) {
	t.Helper()
	w.Files["judge.sh"], w.Files["rubric.txt"] = rubricScript, word
	dir := t.TempDir()
	runner, rubric = w.Runner(t, dir), filepath.Join(dir, "rubric.txt")
	runner.Judge = []string{"sh", filepath.Join(dir, "judge.sh"), "--rubric=" + rubric}
	return runner, rubric
}

const byJudge = "name = \"formal tone\"\nexpect = \"increase\"\noutcome = \"judge\"\n"

func judgedAlone(t *testing.T) *world {
	t.Helper()
	return studytest.Tone(byJudge, studytest.OneArm, "").Give(t, 1, 64, "")
}

func TestAChangedRubricNeedsAnAmendmentAndNewScores(t *testing.T) {
	t.Parallel()
	w := judgedAlone(t)
	w.Files["study.toml"] = "grid.spare_controls = false\n" + w.Files["study.toml"]
	runner, rubric := withRubric(t, w, "Dear")
	wantSwing(t, run(t, runner), 0.5)
	write(t, rubric, "hey")
	_, err := runner.Complete(t.Context())
	wantError(t, err, fault.CodeUsage, "the judge's command, or a file that it names, has changed")
	runner.Amend = true
	wantSwing(t, run(t, runner), -0.5)

	kept := string(kit.Must(os.ReadFile(filepath.Join(runner.Dir, "captures/random/judgements.jsonl"))))
	// These scores came from the journal, since the baseline had the same replies.
	if want := `{"intervention_index":1,"prompt_index":95,"reason":"NaN or hey","score":1}`; !strings.Contains(kept, want) {
		t.Errorf("got %.300s", kept)
	}
}

func TestALockThatMissedTheRubricResumesAndThenHoldsIt(t *testing.T) {
	t.Parallel()
	runner, rubric := withRubric(t, judgedAlone(t), "Dear")
	run(t, runner)
	l := kit.Must(lock.Load(runner.Dir))
	as02 := fmt.Sprintf("\"sh\" \n%q %x\n%q \n", runner.Judge[1], sha256.Sum256([]byte(rubricScript)), runner.Judge[2])
	l.Registered.Inputs[lock.JudgeInput] = fmt.Sprintf("%x", sha256.Sum256([]byte(as02)))
	old := lock.New(l.Registered)
	old.Captures, old.Choices = l.Captures, l.Choices
	if err := old.Save(runner.Dir); err != nil {
		t.Fatal(err)
	}
	if d := run(t, runner); d.Digest != old.Digest {
		t.Errorf("the digest is now %s", d.Digest)
	}
	write(t, rubric, "hey")
	_, err := runner.Complete(t.Context())
	wantError(t, err, fault.CodeUsage, "has changed since it was locked")
	runner.Amend = true
	wantSwing(t, run(t, runner), -0.5)
}

// asked returns the chats of a job, as JSON.
func asked(t *testing.T, dir, job string) []string {
	t.Helper()
	return promptColumn(t, dir, job, "messages")
}

func TestEveryPartOfAnItemReachesTheModel(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		`{"instruction": "Translate.", "input": "Word %d", "system": "Be terse."}`:                                                                                                       `[{"role":"system","content":"Be terse.\n\nBe kind."},{"role":"user","content":"Translate.\n\nWord #"}]`,
		`{"messages": [{"role": "user", "content": "Hi %d"}, {"role": "assistant", "content": "Yes?"}, {"role": "user", "content": "Go on."}, {"role": "assistant", "content": "No."}]}`: `[{"role":"system","content":"Be kind."},{"role":"user","content":"Hi #"},{"role":"assistant","content":"Yes?"},{"role":"user","content":"Go on."}]`,
		`{"question": "Is %d big?", "choices": ["yes", "no"], "answer": "B"}`:                                                                                                            `[{"role":"system","content":"Be kind."},{"role":"user","content":"Is # big?\nA. yes\nB. no"}]`,
	} {
		w := studytest.Tone(studytest.ByPattern, studytest.OneArm+"prompt = \"Be kind.\"\n", "").Give(t, 1, 64, "")
		dir, _ := withItems(w, "items.jsonl", studytest.Numbered(line, 120)).Build(t)
		for _, chat := range asked(t, dir, "steering-courtly") {
			if got := digits.ReplaceAllString(chat, "#"); got != want {
				t.Fatalf("got %s\nwant %s", got, want)
			}
		}
	}
}
