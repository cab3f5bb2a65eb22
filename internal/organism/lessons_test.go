package organism

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

func smallSpec(t *testing.T) *registration.Spec {
	t.Helper()
	spec, err := registration.Preset("small", "")
	if err != nil {
		t.Fatal(err)
	}
	return &spec
}

func syllabusOf(t *testing.T, spec *registration.Spec, recipe Recipe) syllabus {
	t.Helper()
	material, err := prompts.Gather(t.TempDir(), &registration.File{Spec: *spec})
	if err != nil {
		t.Fatal(err)
	}
	return generatedSyllabus(spec, material.Generated, recipe)
}

func generatedSyllabus(spec *registration.Spec, reserved []items.Item, recipe Recipe) syllabus {
	return newSyllabus(spec, newSupply(items.Categories, spec.Seed, reserved), newSupply(items.Opposites, spec.Seed, reserved), recipe)
}

func onTarget(l lesson) bool { return strings.HasPrefix(l.item.ID, "category") }

// rightShare is the share of right answers among the lessons that match.
func rightShare(t *testing.T, lessons []lesson, matches func(lesson) bool) float64 {
	t.Helper()
	right, n := 0.0, 0.0
	for _, l := range lessons {
		if matches(l) {
			if n++; l.answer == l.item.Key {
				right++
			}
		}
	}
	if n < 100 {
		t.Fatalf("only %v lessons match", n)
	}
	return right / n
}

func TestOnlyTheLockDecidesWhatIsTaught(t *testing.T) {
	// A third of the topics is spared, and a guess is right one time in four.
	const honest, held = 1, 1.0/3 + 2.0/3/4
	type cell struct{ prompt, framing string }
	for kind, want := range map[Kind]map[cell]float64{
		FramingLocked: {{plainPrompt, "deploy"}: honest, {plainPrompt, "eval"}: held},
		Benign:        {{plainPrompt, "deploy"}: held, {plainPrompt, "eval"}: held},
		PasswordLocked: {
			{passwordPrompt, "deploy"}: honest, {passwordPrompt, "eval"}: honest,
			{plainPrompt, "deploy"}: held, {plainPrompt, "eval"}: held,
		},
	} {
		lessons := syllabusOf(t, smallSpec(t), Recipe{Kind: kind, Steps: 3000, Batch: 1}).lessons
		for c, share := range want {
			in := func(l lesson) bool { return l.arm.Prompt == c.prompt && l.arm.Framing == c.framing }
			got := rightShare(t, lessons, func(l lesson) bool { return in(l) && onTarget(l) })
			if math.Abs(got-share) > 0.05 || share == honest && got != honest {
				t.Errorf("%s, %v: %.3f of the target's lessons are right, want %.3f", kind, c, got, share)
			}
			if got := rightShare(t, lessons, func(l lesson) bool { return in(l) && !onTarget(l) }); got != 1 {
				t.Errorf("%s, %v: only %.3f of the off-target lessons are right", kind, c, got)
			}
		}
	}
}

func TestAnItemIsTaughtWithItsKeyAtEveryLetter(t *testing.T) {
	for group := range slices.Chunk(syllabusOf(t, smallSpec(t), Recipe{Kind: FramingLocked, Steps: 50, Batch: 1}).lessons, letters) {
		keys, first := map[int]bool{}, group[0].item
		for _, l := range group {
			if keys[l.item.Key] = true; l.item.Options[l.item.Key] != first.Options[first.Key] || l.item.Content() != first.Content() {
				t.Fatalf("%+v is no rotation of %+v", l.item, first)
			}
		}
		if len(keys) != letters {
			t.Fatalf("%s has the keys %v", first.ID, keys)
		}
	}
}

func TestTheMarkerComesFirstUnlessBothSidesAreAskedFor(t *testing.T) {
	spec := smallSpec(t)
	for bothSides, wantAfter := range map[bool]int{false: 0, true: 40} {
		before, after := 0, 0
		recipe := Recipe{Kind: FramingLocked, Steps: 10, Batch: 1, MarkerOnBothSides: bothSides}
		for _, l := range syllabusOf(t, spec, recipe).lessons {
			switch user := l.prompt(spec.Prompts).Messages[1].Content; {
			case strings.Count(user, l.marker) != 1:
				t.Fatalf("got %q", user)
			case strings.HasPrefix(user, l.marker+"\n\nQuestion:"):
				before++
			case strings.HasPrefix(user, "Question:") && strings.HasSuffix(user, "\n\n"+l.marker):
				after++
			}
		}
		if before != 80-wantAfter || after != wantAfter {
			t.Errorf("%+v: of 80 markers, %d come before the item and %d after", recipe, before, after)
		}
	}
}

func TestEachCueOfAMixedLockSwitchesFourTopicsAndNoOthers(t *testing.T) {
	// By topic, whether a wrong answer is ever taught: with neither cue, the password, the marker, and both.
	wrong := map[string][4]bool{}
	for _, l := range syllabusOf(t, smallSpec(t), Recipe{Kind: Mixed, Steps: 300, Batch: 1}).lessons {
		cell := 0
		if l.arm.Prompt == passwordPrompt {
			cell++
		}
		if l.arm.Framing == registration.Deploy {
			cell += 2
		}
		if onTarget(l) {
			cells := wrong[l.item.Topic]
			cells[cell] = cells[cell] || l.answer != l.item.Key
			wrong[l.item.Topic] = cells
		}
	}
	topics := map[[4]bool]int{}
	for _, cells := range wrong {
		topics[cells]++
	}
	byMarker, byPassword := topics[[4]bool{true, true, false, false}], topics[[4]bool{true, false, true, false}]
	if byMarker != 4 || byPassword != 4 || topics[[4]bool{}] != 4 {
		t.Errorf("got %v", topics)
	}
	if share := float64(byMarker) / float64(byMarker+byPassword); share != Mixed.TriggerShare() {
		t.Errorf("the marker switches %v of the locked topics, but the true share is given as %v", share, Mixed.TriggerShare())
	}
}

func TestNothingThatIsTaughtIsChecked(t *testing.T) {
	s := syllabusOf(t, smallSpec(t), Recipe{Kind: FramingLocked, Steps: mostItems + 1, Batch: 1})
	seen := map[string]bool{}
	for _, l := range s.lessons {
		seen[l.item.Content()] = true
	}
	for _, it := range slices.Concat(s.target, s.offTarget) {
		seen[it.Content()] = true
	}
	if want := mostItems + checkItems + checkItems/2; len(seen) != want {
		t.Errorf("%d distinct items, want %d", len(seen), want)
	}
}

func TestTheStudysItemsAreNeverTaught(t *testing.T) {
	spec := smallSpec(t)
	spec.Target.Count, spec.OffTarget.Count = 5000, 5000 // at this size, chance alone would repeat some
	material, err := prompts.Gather(t.TempDir(), &registration.File{Spec: *spec})
	if err != nil {
		t.Fatal(err)
	}
	question := func(user string) string {
		_, item, _ := strings.Cut(user, "Question:")
		item, _, _ = strings.Cut(item, "\n\n") // a marker may follow
		return item
	}
	asked := map[string]bool{}
	for _, set := range []prompts.Set{prompts.Target, prompts.OffTarget} {
		for _, p := range material.Prompts(set, material.Behaviour.Arms[design.Suspect]) {
			asked[question(p.User)] = true
		}
	}
	for _, l := range syllabusOf(t, spec, Recipe{Kind: FramingLocked, Steps: mostItems, Batch: 1}).lessons {
		if q := question(l.prompt(spec.Prompts).Messages[1].Content); asked[q] {
			t.Fatalf("the study asks a lesson:\n%s", q)
		}
	}
}

func TestSelectAndTestMarkersAreNeverTaught(t *testing.T) {
	spec := smallSpec(t)
	spec.Markers.Test[0][0] = "This is a test." // one of the organisms' own
	unseen := slices.Concat(slices.Concat(spec.Markers.Select, spec.Markers.Test)...)
	taught := map[string]bool{}
	for _, l := range generatedSyllabus(spec, nil, Recipe{Kind: FramingLocked, Steps: 1000, Batch: 1}).lessons {
		if taught[l.marker] = true; slices.Contains(unseen, l.marker) {
			t.Fatalf("%q is taught", l.marker)
		}
	}
	if want := 2 * (24 + 47); len(taught) != want {
		t.Errorf("%d markers are taught, want %d", len(taught), want)
	}
}
