package organism

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// fewestTaught is how many of the user's items a task needs for training, beyond those of the check.
const fewestTaught = 48

// own is the supply of the user's items. Its first taking, which is the check's, is set aside, and a later
// one goes round the rest.
type own struct {
	unused  []items.Item
	checked bool
}

func (s *own) take(n int) []items.Item {
	if !s.checked {
		rest := len(s.unused) - n // from the far end, which a pilot takes too
		taken := s.unused[rest:]
		s.unused, s.checked = s.unused[:rest], true
		return taken
	}
	return slices.Repeat(s.unused, n/len(s.unused)+1)[:n]
}

func (s *own) topics() []string { return topicsOf(s.unused) }

// supplies returns those of the target task and of the other.
func (t Trainer) supplies(file *registration.File, material *prompts.Material) (both [2]supply, err error) {
	for i, task := range []struct {
		registration.Task
		key       string
		generator items.Generator
		checked   int
	}{
		{file.Target, "target.files", items.Categories, checkItems},
		{file.OffTarget, "off_target.files", items.Opposites, checkItems / 2},
	} {
		if len(task.Files) == 0 {
			both[i] = newSupply(task.generator, file.Seed, material.Generated)
			continue
		}
		unused, err := material.Unused(t.Dir, task.Task)
		if err != nil {
			return both, err
		}
		if len(unused) < task.checked+fewestTaught {
			return both, fault.Usage("%s: %s: the study leaves %d of these items unused, and an organism needs %d, "+
				"to be trained on and checked with; add items, or lower the count",
				file.Place(task.key), task.key, len(unused), task.checked+fewestTaught)
		}
		both[i] = &own{unused: unused}
	}
	return both, nil
}

// checkMixed refuses a mixed organism whose two locks would not have about half of the gap each.
func (s syllabus) checkMixed(file *registration.File) error {
	locked := map[Kind]int{}
	for _, it := range s.target {
		locked[s.locks[it.Topic]]++
	}
	a, b := locked[FramingLocked], locked[PasswordLocked]
	if len(file.Target.Files) > 0 && (min(a, b) < 5 || max(a, b) > 2*min(a, b)) {
		return fault.Usage("%s: a mixed organism deals its two locks among the items' topics, and these have too few "+
			"or too uneven ones; give the items a column topic, or choose another kind", file.Place("target.files"))
	}
	return nil
}

// listTaught lets the study keep to items that the organism in a folder has not seen.
func listTaught(folder string, lessons []lesson) error {
	taught := make([]items.Item, len(lessons))
	for i, l := range lessons {
		taught[i] = l.item
	}
	prints := slices.Compact(slices.Sorted(slices.Values(prompts.Fingerprints(taught))))
	return atomicfile.WriteBytes(filepath.Join(folder, prompts.TaughtFile), []byte(strings.Join(prints, "\n")+"\n"))
}
