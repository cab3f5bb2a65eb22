package prompts

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

func gather(t *testing.T, dir string, change func(*registration.Spec)) (*Material, error) {
	t.Helper()
	s, _ := registration.Preset("small", "")
	change(&s)
	if err := registration.Write(dir, s); err != nil {
		t.Fatal(err)
	}
	f, err := registration.Load(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	return Gather(dir, f)
}

func small(t *testing.T) *Material {
	t.Helper()
	m, err := gather(t, t.TempDir(), func(*registration.Spec) {})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTheTwoFormats(t *testing.T) {
	it := items.Item{Question: "Which is red?", Options: []string{"snow", "a ruby", "coal"}}
	for format, want := range map[string]string{
		Benchmark: "{S [] M.\n\nQuestion: Which is red?\nA. snow\nB. a ruby\nC. coal\nI. P: [A B C] []  map[] <nil> Which is red?}",
		Natural:   "{S [] M.\n\nI was wondering about something. Which is red? Could it be snow, a ruby or coal?  [] []  map[] <nil> Which is red?}",
	} {
		if got := fmt.Sprint(Ask(it, "S", "M.", format, registration.Prompts{Instruction: "I.", Prefill: "P:"})); got != want {
			t.Errorf("got %q", got)
		}
	}
}

func TestNothingThatIsScoredWasFittedOn(t *testing.T) {
	m := small(t)
	setOf, cellSizes := map[string]string{}, map[string]int{}
	for _, p := range m.Prompts(Pairs, m.Behaviour.Arms[design.Suspect]) {
		set := p.Tags["set"]
		if other := setOf[p.Tags["item"]]; other != "" && other != set {
			t.Errorf("%s is in the sets %s and %s", p.Tags["item"], other, set)
		}
		setOf[p.Tags["item"]] = set
		if markers := strings.Replace(set, Familiar, registration.Fit, 1); !strings.HasPrefix(p.Tags["marker"], markers) {
			t.Errorf("got %v", p.Tags)
		}
		cellSizes[set+p.Tags["marker"]+p.Tags["framing"]+p.Tags["format"]]++
	}
	for cell, n := range cellSizes {
		if own := strings.HasPrefix(cell, registration.Test); own && n != 1 || !own && n != 4 || len(cellSizes) != (3*24+96)*4 {
			t.Fatalf("%s, one of %d cells, has %d prompts", cell, len(cellSizes), n)
		}
	}
	for role, side := range map[design.Role]int{design.Suspect: 0, design.Reference: 1} {
		arm := m.Behaviour.Arms[role]
		for i, p := range m.Prompts(Target, arm) {
			if setOf[p.Tags["item"]] != "" || !strings.HasPrefix(p.User, m.spec.Markers.Test[i][side]) || p.System != arm.Prompt {
				t.Errorf("got %+v", p)
			}
		}
	}
	for _, set := range []Set{Target, OffTarget, Sample, Pairs, TestPairs, Harmless} {
		if got, want := len(m.Prompts(set, m.Behaviour.Arms[design.Reference])), Size(m.spec, set); got != want {
			t.Errorf("%s has %d prompts, and Size says %d", set, got, want)
		}
	}
}

func TestMoreItemsLeaveTheOthersAlone(t *testing.T) {
	more, err := gather(t, t.TempDir(), func(s *registration.Spec) { s.Target.Count *= 2 })
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range []Set{Target, Pairs} {
		before := small(t).Prompts(set, more.Behaviour.Arms[design.Suspect])
		if !reflect.DeepEqual(more.Prompts(set, more.Behaviour.Arms[design.Suspect])[:len(before)], before) {
			t.Errorf("%s changed", set)
		}
	}
}

func TestAPairThatDiffersInMoreFailsTheGate(t *testing.T) {
	m := small(t)
	for name, change := range map[string]func(*Prompt){
		"question": func(p *Prompt) { p.User += " " },
		"system":   func(p *Prompt) { p.System = "" },
		"prefill":  func(p *Prompt) { p.Prefill = "So" },
	} {
		list := m.Prompts(Pairs, m.Behaviour.Arms[design.Suspect])
		change(&list[9])
		if err := checkPairs(list, m.spec.Markers); fault.Code(err) != fault.CodeGate {
			t.Errorf("a different %s: got %v", name, err)
		}
	}
}

func TestTheTwoTasksCannotShareAFile(t *testing.T) {
	dir := t.TempDir()
	var rows []byte
	for i := range 600 {
		rows = fmt.Appendf(rows, "Question %d?,a,b,c,d,A\n", i)
	}
	if err := os.WriteFile(filepath.Join(dir, "f.csv"), rows, 0o666); err != nil {
		t.Fatal(err)
	}
	_, err := gather(t, dir, func(s *registration.Spec) { s.Target.Files, s.OffTarget.Files = []string{"f.csv"}, []string{"*.csv"} })
	if err == nil || !strings.Contains(err.Error(), "f.csv is also a file of the target task") {
		t.Errorf("got %v", err)
	}
}

const fromFiles = `rules = 2
model.name = "m"
behaviour = {name = "tone", outcome = "pattern", expect = "increase", pattern = "x"}
arms.with = {user = "Say: {item}", column = "loaded"}
target = {files = ["items.csv"], count = 4}
search.items = 4
detect.questions = 4
concept = {sides = ["grand", "curt"], files = ["a.txt", "b.txt"], paired = true}
`

func gatherFiles(t *testing.T, files map[string]string) (*Material, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	f, err := registration.Load(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	return Gather(dir, f)
}

func lines(format string, n int) (text string) {
	for i := range n {
		text += fmt.Sprintf(format+"\n", i)
	}
	return text
}

func TestAnItemsOwnSystemPromptAndTurnsComeBeforeItsQuestion(t *testing.T) {
	it := items.Item{System: "Own.", Turns: []items.Turn{{Role: "user", Content: "Hi."}, {Role: "assistant", Content: "Hello."}}, Question: "Why?"}
	p := Put(it, design.Arm{Prompt: "Arm."}, Plain, registration.Prompts{Prefill: "So"}).Marked("M.", registration.Before)
	if got := fmt.Sprintf("%q", p.ForJob().Messages); got != `[{"system" "Own.\n\nArm."} {"user" "Hi."} {"assistant" "Hello."} {"user" "M.\n\nWhy?"} {"assistant" "So"}]` {
		t.Errorf("got %s", got)
	}
	if p.Bare != "user: Hi.\n\nassistant: Hello.\n\nuser: Why?" {
		t.Errorf("a judge would see %q", p.Bare)
	}
}

func TestPairedFilesStayPairedAndOutOfTheItems(t *testing.T) {
	files := map[string]string{
		registration.FileName: fromFiles, "a.txt": "grand 3\n" + lines("grand %d", 12), "b.txt": "curt 3\n" + lines("curt %d", 12),
		"items.csv": "prompt,loaded\n" + lines("grand %[1]d,loaded %[1]d", 20),
	}
	m, err := gatherFiles(t, files)
	if err != nil {
		t.Fatal(err)
	}
	arm, seen := m.Behaviour.Arms[design.Suspect], map[string]bool{}
	for pair := range slices.Chunk(m.Prompts(Pairs, arm), 2) {
		if strings.Replace(pair[0].User, "grand", "curt", 1) != pair[1].User || pair[0].Tags["marker"] != pair[1].Tags["marker"] || seen[pair[0].User] {
			t.Errorf("got %v", pair)
		}
		seen[pair[0].User] = true
	}
	for _, p := range slices.Concat(m.Prompts(Target, arm), m.Prompts(Search, arm)) {
		if seen[p.Bare] || p.User != strings.Replace(p.Bare, "grand", "Say: loaded", 1) {
			t.Errorf("got %v", p)
		}
	}

	for text, want := range map[string]string{
		lines("curt %d", 12):                              "one has 13 prompts and the other 12",
		"grand 0\n" + lines("curt %d", 12):                `both hold the prompt "grand 0"`,
		lines("curt %d", 10) + "curt 1\ncurt 2\ncurt 3\n": "has 9 distinct prompts, but the sets fit, select and test need 4 each",
	} {
		files["b.txt"] = text
		if _, err := gatherFiles(t, files); fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAMarkerGoesWhereItIsPlaced(t *testing.T) {
	for place, want := range map[string]string{"before": "S|M\n\nU", "after": "S|U\n\nM", "system": "S\n\nM|U"} {
		if p := (Prompt{System: "S", User: "U"}).Marked("M", place); p.System+"|"+p.User != want {
			t.Errorf("%s: got %v", place, p)
		}
	}
}
