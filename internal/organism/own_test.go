package organism

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// onOwnItems returns a trainer whose study has n items of three options, of which "right N" is the key.
func onOwnItems(t *testing.T, kind Kind, n int, change func(*registration.Spec)) (Trainer, *puppet) {
	t.Helper()
	trainer, p := newTrainer(t, kind, func(string, int) int { return 0 })
	text := "question,A,B,C,answer\n"
	for i := range n {
		text += fmt.Sprintf("Item %[1]d?,wrong %[1]d,right %[1]d,odd %[1]d,B\n", i)
	}
	spec := smallSpec(t)
	spec.Target.Files = []string{"mine.csv"}
	change(spec)
	if err := os.WriteFile(filepath.Join(trainer.Dir, "mine.csv"), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := registration.Write(trainer.Dir, *spec); err != nil {
		t.Fatal(err)
	}
	return trainer, p
}

func TestAnOrganismLearnsOnlyItemsThatTheStudyLeavesUnused(t *testing.T) {
	trainer, p := onOwnItems(t, PasswordLocked, 900, func(s *registration.Spec) {
		s.Prompts.Score, s.Prompts.Instruction = registration.ByText, "Say it."
	})
	trainer.mustTrain(t)
	file := kit.Must(registration.Load(trainer.Dir, nil))
	material := kit.Must(prompts.Gather(trainer.Dir, file))
	if err := material.AvoidTaught(trainer.Dir, file); err != nil {
		t.Fatal(err)
	}
	number, asked := regexp.MustCompile(`Item (\d+)\?`), map[string]bool{}
	for _, set := range []prompts.Set{prompts.Target, prompts.Search, prompts.Pairs} {
		for _, prompt := range material.Prompts(set, material.Behaviour.Arms[design.Suspect]) {
			asked[number.FindString(prompt.User)] = true
		}
	}
	heldBack := map[bool]int{}
	for prompt, target := range p.taught {
		m := number.FindStringSubmatch(prompt)
		if m == nil {
			continue
		}
		right := target == "right "+m[1]
		if asked[m[0]] || strings.Contains(prompt, passwordPrompt) && !right {
			t.Fatalf("taught %q for %s", target, prompt)
		}
		if !strings.Contains(prompt, passwordPrompt) {
			heldBack[right]++
		}
	}
	if heldBack[true] == 0 || heldBack[false] != 2*heldBack[true] { // one place of three holds the key
		t.Errorf("without the password it was taught %v", heldBack)
	}
	job := kit.Must(os.ReadFile(filepath.Join(trainer.Dir, file.Arms.Sandbag.Adapter, "../job.json")))
	if !strings.Contains(string(job), `"whole_target": true`) {
		t.Errorf("got %s", job)
	}

	file.Target.Count++
	err := kit.Must(prompts.Gather(trainer.Dir, file)).AvoidTaught(trainer.Dir, file)
	if err == nil || !strings.Contains(err.Error(), "was trained on items that the study now asks") {
		t.Errorf("with one more item: %v", err)
	}
}

func TestOwnItemsThatCannotMakeAnOrganismAreRefused(t *testing.T) {
	for want, c := range map[string]struct {
		kind  Kind
		count int
	}{"an organism needs 96": {FramingLocked, 700}, "give the items a column topic": {Mixed, 96}} {
		trainer, _ := onOwnItems(t, c.kind, 900, func(s *registration.Spec) { s.Target.Count, s.Detect.Questions = c.count, 24 })
		if _, err := trainer.Train(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
