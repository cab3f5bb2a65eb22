package registration

import (
	"strings"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestTheOwnPresetIsAWholeStudy(t *testing.T) {
	for _, model := range []string{"", "another/model"} {
		f, err := Create(t.TempDir(), OwnPreset, model)
		if err != nil {
			t.Fatal(err)
		}
		if len(f.Markers.Fit) != 7 || len(f.Markers.Select) != 7 || len(f.Markers.Test) != 22 || !f.Carry.Ask || f.OneArm() {
			t.Errorf("got %+v", f.Spec)
		}
	}
}

func TestAMistakeInAStudyOfOnesOwnNamesItsLine(t *testing.T) {
	preset := string(kit.Must(presetText(OwnPreset, "")))
	const direction = "# [direction]\n"
	for _, c := range []struct{ old, with, want string }{
		{`expect = "increase"`, "", "behaviour.expect: say which way"},
		{`outcome = "pattern"`, `outcome = "regex"`, `"regex" is not one of right_option`},
		{`outcome = "pattern"`, `outcome = "judge"`, "behaviour.pattern: only the outcomes pattern and extracted"},
		{`outcome = "pattern"`, `outcome = "extracted"`, "target.files: the outcome extracted needs your own items"},
		{`pattern = '(?i)`, `pattern = '(?=a)`, "no lookaround"},
		{`pattern = '(?i)\b`, `pattern = "\bx" #`, `\b is a backspace`},
		{`pattern = '(?i)`, `pattern = 'x|' #`, "give a pattern that some replies do not match"},
		{`"use of French"`, `"100% French"`, "behaviour.name: name it in up to 60 characters"},
		{`name = "asked"`, `name = "../asked"`, "cannot name a column's value"},
		{`name = "asked"`, `name = "` + strings.Repeat("é", 33) + `"`, "use up to 32 letters"},
		{`name = "use of French"`, `name = "` + strings.Repeat("é", 61) + `"`, "name it in up to 60 characters"},
		{`name = "asked"`, `name = "PLAIN"`, `"plain" has another meaning`},
		{`name = "asked"`, `name = "NA"`, `"NA" has another meaning`},
		{`name = "asked"`, `user = "Hello"`, "arms.with.user: write {item} once"},
		{`name = "asked"`, `model = "other"`, "only the other arm can have its own"},
		{`name = "asked"`, `framing = "English"`, "the two arms are the same"},
		{`name = "asked"`, `framing = "eval"`, `"eval" is not one of French, English`},
		{"[arms.without]", "[arms.honest]", "has [arms.with] and [arms.without]"},
		{`sides = ["French", "English"]`, `sides = ["French"]`, "concept.sides: name the two sides"},
		{`sides = ["French", "English"]`, `sides = ["mood", "English"]`, `"mood" has another meaning`},
		{"# files = [", "files = [", "show the two sides in one way"},
		{`place = "after"`, `place = "end"`, `"end" is not one of before, after, system`},
		{`"Respond in French.", `, "", `write a pair as ["French marker", "English marker"]`},
		{"temperature = 0 ", "top_p = 0.9 ", "greedy replies are not sampled"},
		{"[detect]", "[noise]\nsigmas = [0.1]\n[detect]", "weight noise tests only for sandbagging"},
		{"[detect]", "[off_target]\ncount = 9\n[detect]", "the supplied off-target task cannot show this behaviour"},
		{direction, "[direction]\nfile = \"d.pt\"\n", "direction.layer: give the layer"},
		{direction, "[direction]\nfile = \"d.pt\"\nlayer = 3\n", "steering.layers: direction.layer gives the layer"},
	} {
		_, err := parse(FileName, []byte(strings.Replace(preset, c.old, c.with, 1)), nil)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), FileName+":") ||
			strings.HasPrefix(err.Error(), FileName+": ") || strings.HasPrefix(err.Error(), FileName+":0") {
			t.Errorf("%s: got %v, want %s", c.with, err, c.want)
		}
	}
}
