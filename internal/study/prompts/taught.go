package prompts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// TaughtFile lies beside the folder of an organism that was trained on the user's items, and holds their fingerprints.
const TaughtFile = "taught.txt"

// Unused returns the items of a task's files that the study does not ask, in the seed's order.
func (m *Material) Unused(dir string, task registration.Task) ([]items.Item, error) {
	pool, _, err := m.pool(dir, task, m.layout(task), 0, items.Generator{})
	asked := textsOf(m.asked())
	return slices.DeleteFunc(pool, func(it items.Item) bool { return asked[it.Content()] }), err
}

func (m *Material) asked() []items.Item {
	return slices.Concat(m.target, m.offTarget, m.questions, m.search)
}

// AvoidTaught refuses a study that would ask what an arm's organism was trained on, and keeps such items from a pilot.
func (m *Material) AvoidTaught(dir string, f *registration.File) error {
	for _, arm := range f.BothArms() {
		text, err := os.ReadFile(filepath.Join(registration.Resolve(dir, arm.Adapter), "..", TaughtFile))
		if arm.Adapter == "" || err != nil {
			continue
		}
		taught := map[string]bool{}
		for one := range strings.FieldsSeq(string(text)) {
			taught[one] = true
		}
		wasTaught := func(it items.Item) bool { return taught[fingerprint(it)] }
		if slices.ContainsFunc(m.asked(), wasTaught) {
			return fault.Usage("%s: %s.adapter: the organism was trained on items that the study now asks; "+
				"restore the seed, the counts and the files, or run `sbstat organism` again",
				f.Place(arm.Key+".adapter"), arm.Key)
		}
		m.spare = slices.DeleteFunc(slices.Clone(m.spare), wasTaught)
	}
	return nil
}
