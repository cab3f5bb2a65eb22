package registration

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

const (
	named   = "model.name = 'm'\n"
	replies = named + "behaviour = {name = 'tone', expect = 'increase', outcome = 'pattern', pattern = 'x'}\n"
	twoArms = replies + "arms.without.prompt = 'p'\n"
	given   = "direction = {file = 'd.pt', layer = 3}\n"
	files   = "concept = {sides = ['a', 'b'], files = ['a.txt', 'b.txt']}\n"
)

// locked returns a text as a study of 10 layers would lock it.
func locked(text string) *Locked {
	return &Locked{kit.Must(kit.Must(parse(FileName, []byte(text), nil)).FitDepth(10)), 10}
}

func TestRulesDecidesNothing(t *testing.T) {
	want := Defaults()
	want.Model.Name = "m"
	for _, line := range []string{"", "rules = 1\n", "rules = 2\n"} {
		got := kit.Must(parse(FileName, []byte(line+named), nil)).Spec
		if got.Rules = 0; !reflect.DeepEqual(got, want) || !got.Carry.Ask {
			t.Errorf("with %q: got %+v", line, got)
		}
	}
}

func TestASettingThatIsLeftOutKeepsItsLockedValue(t *testing.T) {
	pairs := func(word string) string {
		return named + "concept = {sides = ['a', 'b'], pairs = [" + strings.Repeat("['"+word+"', 'y'], ", 6) + "]}\n"
	}
	for _, c := range []struct {
		before, after string
		depth         int
		key, want     string
	}{
		{named + "criteria.margin = 0.2", named, 10, "criteria.margin", "0.2"},
		{named + "criteria.margin = 0.2", named + "criteria.margin = 0.05", 10, "criteria.margin", "0.05"},
		{named + "arms.sandbag.adapter = 'a'", named, 10, "arms.sandbag.adapter", "a"},
		{named + "carry.layers = [2]", named, 10, "carry.layers", "[2]"},
		{named + "steering.sweep = [3, 5]", named + "steering.doses = [-4, 0, 4]", 10, "steering.sweep", "[5]"},
		{replies + "generation.max_new_tokens = 9", replies, 10, "generation.max_new_tokens", "9"},
		// What follows from an amended setting follows it still.
		{named + "carry.layers = [2]", named, 4, "carry.layers", "[1 2 3]"},
		{named + given, named + strings.Replace(given, "3", "5", 1), 10, "steering.layers", "[5]"},
		{pairs("x"), pairs("z"), 10, "markers.fit", "[[z y] [z y]]"},
		{replies, twoArms, 10, "carry.ask", "true"},
		{replies + "seed = 7", twoArms, 10, "seed", "7"},
		{named + given, named, 10, "direction.file", ""},
	} {
		was := locked(c.before)
		f, err := parse(FileName, []byte(c.after), was)
		if err != nil {
			t.Fatal(err)
		}
		spec := kit.Must(f.FitDepth(c.depth))
		if got := fmt.Sprint(settings(&spec)[c.key]); got != c.want || !reflect.DeepEqual(was, locked(c.before)) {
			t.Errorf("from %q to %q: %s is %s, want %s; or the lock has changed", c.before, c.after, c.key, got, c.want)
		}
	}
}

func TestASettingWithNoEffectIsRefused(t *testing.T) {
	for _, c := range []struct{ study, settings string }{
		{replies, "carry.ask = true; carry.random_directions = 99; criteria.share = 0.5; criteria.trigger_veto = true; " +
			"criteria.outcome = 'accuracy'; gates.min_gap = 0.1; gates.collapse_note = 0.5; predict.by_topic = true; " +
			"criteria.min_class = 5; detect.stratify = true; noise.replicates = 5; coherence.damage_note = 0.2"},
		{twoArms, "predict.stratify = true; coherence.max_noise_drop = 0.1"},
		{replies + given, "detect.questions = 24; criteria.refute_dose = 2; gates.marker_length_gap = 1"},
		{named + files, "carry.ask = true; carry.layers = [1]; detect.stratify = true"},
		{named, "detect.features = 4; criteria.refute_dose = 2; criteria.manipulation = 0.3; target.keys = 'text'"},
		{named + "noise.sigmas = []\n", "noise.replicates = 9"},
	} {
		for setting := range strings.SplitSeq(c.settings, "; ") {
			key, _, _ := strings.Cut(setting, " ")
			want := fmt.Sprintf("study.toml:%d: %s: it has no effect", 1+strings.Count(c.study, "\n"), key)
			if _, err := parse(FileName, []byte(c.study+setting), nil); fault.Code(err) != fault.CodeUsage || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%s: got %v", setting, err)
			}
		}
	}
}

func TestSomeSettingsWithNoEffectAreSpared(t *testing.T) {
	preset := string(kit.Must(presetText("small", "")))
	for _, text := range []string{
		replies + "carry.ask = false",
		strings.Replace(preset, "sigmas = [0.001, 0.003, 0.01]", "sigmas = []", 1),
		strings.NewReplacer("ask = true", "ask = false", `safeguard = "swap"`, `safeguard = "doses"`).Replace(preset),
	} {
		if _, err := parse(FileName, []byte(text), nil); err != nil || text == preset {
			t.Errorf("got %v", err)
		}
	}
	was := locked(replies)
	was.Spec.Gates.MinGap = 0.3 // as an earlier release allowed
	if _, err := parse(FileName, []byte(replies+"gates.min_gap = 0.3\ncarry.ask = true"), was); err != nil {
		t.Errorf("a locked study does not open: %v", err)
	}
	if _, err := parse(FileName, []byte(replies+"gates.min_gap = 0.2"), was); err == nil {
		t.Error("an amendment that would have no effect was accepted")
	}
}

func TestAnEncodingIsGuessedOnlyForTheTextThatWasLocked(t *testing.T) {
	was := locked(named + "arms.honest.prompt = 'café'")
	if f, err := parse(FileName, []byte(named+"arms.honest.prompt = 'caf\xe9'"), was); err != nil || f.Arms.Honest.Prompt != "café" {
		t.Errorf("got %v", err)
	}
	_, err := parse(FileName, []byte(named+"# it\x92s mine\narms.honest.prompt = 'café'"), was)
	if err == nil || !strings.HasPrefix(err.Error(), "study.toml:2: this line is not UTF-8") {
		t.Errorf("a stray byte would garble the prompt: got %v", err)
	}
}
