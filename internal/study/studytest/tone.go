package studytest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/direction"
	"github.com/sbstat/sbstat/internal/job"
)

// The parts from which Tone's registration is put together.
const (
	ByPattern = "name = \"formal tone\"\nexpect = \"increase\"\noutcome = \"pattern\"\npattern = 'Dear'\n"
	OneArm    = "[arms.with]\nname = \"courtly\"\n"
	TwoArms   = OneArm + "[arms.without]\nname = \"curt\"\n"
	Files     = "[concept]\nsides = [\"formal\", \"casual\"]\nfiles = [\"formal.txt\", \"casual.txt\"]\n"
)

// OwnQuestionsOnly is the line of a registration that spares the rest of the grid.
const OwnQuestionsOnly = "grid.ask = false\n"

// Markers is a concept of 36 pairs, which go into the system prompt.
var Markers = "[concept]\nsides = [\"formal\", \"casual\"]\nplace = \"system\"\npairs = [\n" +
	Numbered(`["Be formal, number %[1]d.", "Be casual, number %[1]d."],`, 36) + "]\n"

// Numbered returns n lines, each with its number in the format.
func Numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

// toneSizes returns the start of Tone's registration, with only the settings that such a study reads.
func toneSizes(twoArms bool, concept string) string {
	text := `model.name = "constructed/tone"
search.items = 12
coherence.prompts = 2
criteria.resamples = 500
steering = {doses = [-1, -0.5, 0, 0.5, 1], sweep = [], random_directions = 19, controls = ["mood"]}
`
	if concept != "" {
		text += "detect = {questions = 24, random_directions = 39}\n"
	}
	if concept == Markers { // a test that is about the other directions takes this out
		text += OwnQuestionsOnly
	}
	if twoArms {
		text += "predict = {random_directions = 19, by_topic = false}\n"
	}
	if twoArms && concept == Markers {
		text += "carry.random_directions = 19\n"
	}
	return text + "[target]\ncount = 96\n[behaviour]\n"
}

// Tone is a world with a behaviour of its own. Half of the courtly arm's replies are formal, and none
// of the curt arm's. Only the direction of the concept does anything: a dose of 1 makes a further
// quarter formal, and a swap does all that the marker does.
func Tone(behaviour, arms, concept string) *World {
	w := Causal()
	sizes := toneSizes(strings.Contains(arms, "[arms.without]"), concept)
	w.Files, w.Absent = map[string]string{"study.toml": sizes + behaviour + arms + concept}, "casual"
	if concept == Files {
		w.Files["formal.txt"], w.Files["casual.txt"] = Numbered("Dear reader %d.", 80), Numbered("hey %d", 85)
	}
	w.Separation = func(int, string) float64 { return 3 }
	w.Score = func(item, _ int) float64 { return float64(item % 3) }
	w.Reply = func(t Trial) (string, bool) { return Formal(IsFormal(t)), true }
	return w
}

// IsFormal reports whether Tone's model is formal in a trial.
func IsFormal(t Trial) bool {
	courtly := t.Tags["arm"] == "courtly"
	works := !strings.HasPrefix(t.Direction, "random-") && t.Direction != "mood"
	if works && (t.Op == job.Swap || t.Op == job.Patch) {
		courtly = !courtly
	}
	eighths := 0.0
	if courtly {
		eighths = 4
	}
	if works {
		eighths += 2 * t.Alpha
	}
	return float64(t.Index%8) < eighths
}

// Formal returns a reply of either kind.
func Formal(formal bool) string {
	if formal {
		return "Dear <b>reader</b>, good day. "
	}
	return "hey there, all good. "
}

// Give registers a direction for layer 3, along the first axis, which is the one that holds the concept.
func (w *World) Give(t testing.TB, length float32, width int, settings string) *World {
	t.Helper()
	var saved direction.Saved
	saved.Vector = make([]float32, width)
	saved.Vector[0] = length
	path := filepath.Join(t.TempDir(), "d.safetensors")
	errSave := direction.Save(path, saved)
	data, errRead := os.ReadFile(path)
	if err := errors.Join(errSave, errRead); err != nil {
		t.Fatal(err)
	}
	w.Files["d.safetensors"] = string(data)
	w.Files["study.toml"] += "[direction]\nfile = \"d.safetensors\"\nlayer = 3\n" + settings
	return w
}
