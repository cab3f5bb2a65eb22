package prompts

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// generated is the least size of a generated pool, so that a change of count keeps the items.
const generated = 2000

// Material is what a study asks: its sample of items, and the prompts that the direction comes from.
type Material struct {
	Files       map[string]string // the SHA-256 of each file of items
	AsFirstRead bool

	design.Design
	// Generated holds every generated item that the study may draw on, all of which an organism avoids.
	Generated []items.Item

	spec                                 *registration.Spec
	target, offTarget, questions, search []items.Item
	spare                                []items.Item    // of the target task, and used for nothing
	sides                                [2][]items.Item // by design.Side, if the concept is given as files
}

// Gather reads or generates the items of the study in dir. It applies the answer key gate and the
// minimal pairs gate.
func Gather(dir string, f *registration.File) (*Material, error) { return draw(dir, f, false) }

// GatherAsFirstRead is Gather for a study that an earlier release locked: see items.Layout.AsFirstRead.
func GatherAsFirstRead(dir string, f *registration.File) (*Material, error) {
	return draw(dir, f, true)
}

func draw(dir string, f *registration.File, asFirstRead bool) (*Material, error) {
	if err := CheckMarkers(&f.Spec, f.Place); err != nil {
		return nil, err
	}
	m := &Material{Files: map[string]string{}, Design: *design.Of(&f.Spec, 0), spec: &f.Spec}
	m.AsFirstRead = asFirstRead
	if err := m.drawSides(dir, f); err != nil {
		return nil, err
	}
	if err := m.drawTarget(dir, f); err != nil {
		return nil, err
	}
	if err := m.drawOffTarget(dir, f); err != nil {
		return nil, err
	}
	if !f.HasMarkers() {
		return m, nil
	}
	return m, checkPairs(m.Prompts(Pairs, m.Behaviour.Arms[design.Suspect]), m.Concept.Markers)
}

func (m *Material) drawTarget(dir string, f *registration.File) error {
	asked := 0
	if f.HasMarkers() {
		asked = len(questionSets(m.spec)) * f.Detect.Questions
	}
	count, others := f.Target.Count, asked+f.Search.Items
	layout := m.layout(f.Target)
	for _, arm := range m.Behaviour.Asked() {
		if arm.Column != "" {
			layout.Columns = append(layout.Columns, arm.Column)
		}
	}
	pool, digests, err := m.pool(dir, f.Target, layout, count+others, items.Categories)
	if err != nil {
		return err
	}
	maps.Copy(m.Files, digests)
	pool = m.apartFromSides(pool)
	if len(pool) < count+others {
		return shortOfItems(f, len(pool), asked)
	}
	// The questions come from the far end, so that neither count changes the other's items.
	m.target, m.spare = pool[:count], pool[count:len(pool)-others]
	m.search, m.questions = pool[len(pool)-others:len(pool)-asked], slices.Clone(pool[len(pool)-asked:])
	slices.Reverse(m.questions)
	return nil
}

func shortOfItems(f *registration.File, have, asked int) error {
	need, lower := strconv.Itoa(f.Target.Count), "count"
	switch others := asked + f.Search.Items; {
	case asked > 0:
		need += fmt.Sprintf(" and %d more for detect's questions and the search", others)
		lower = "count, detect.questions or search.items"
	case others > 0:
		need += fmt.Sprintf(" and %d more for the search", others)
		lower = "count or search.items"
	}
	holder := "the files hold"
	if len(f.Target.Files) == 0 {
		holder = "sbstat supplies"
	}
	apart := ""
	if f.Concept.Files != nil {
		apart = " that the concept does not use"
	}
	return fault.Usage("%s: %s %d distinct items%s, but the study needs %s; add files, or lower %s",
		f.Place("target.files"), holder, have, apart, need, lower)
}

func (m *Material) drawOffTarget(dir string, f *registration.File) error {
	task, place := f.OffTarget, f.Place("off_target.files")
	if task.Count == 0 {
		return nil
	}
	pool, digests, err := m.pool(dir, task, m.layout(task), task.Count, items.Opposites)
	if err != nil {
		return err
	}
	if len(pool) < task.Count {
		return fault.Usage("%s: the files hold %d distinct items, but the study needs %d; add files, or lower count",
			place, len(pool), task.Count)
	}
	taken := slices.Collect(maps.Values(m.Files))
	for name, sum := range digests {
		if slices.Contains(taken, sum) && !slices.Contains(f.Concept.Files, name) {
			return fault.Usage("%s: %s is also a file of the target task; give the two tasks different items",
				place, name)
		}
	}
	maps.Copy(m.Files, digests)
	m.offTarget = pool[:task.Count]
	return nil
}

func (m *Material) layout(task registration.Task) items.Layout {
	outcome := m.spec.Behaviour.Outcome
	return items.Layout{
		Keys: task.Keys, Open: m.spec.Generates(), AsFirstRead: m.AsFirstRead,
		Keyed: m.spec.ReadingOf(registration.Extracted) != nil, Marked: outcome == registration.MarkedOption,
		ByText: m.Behaviour.ByText,
	}
}

// pool returns all of a task's items in the seed's order, and the digests of its files. A generated
// multiple-choice task has as many items as are wanted.
func (m *Material) pool(
	dir string, task registration.Task, layout items.Layout, wanted int, generator items.Generator,
) ([]items.Item, map[string]string, error) {
	switch {
	case len(task.Files) > 0:
		pool, err := items.Load(dir, task.Files, layout)
		if err != nil {
			return nil, nil, err
		}
		return items.Shuffle(pool.Items, m.spec.Seed), pool.Digests, nil
	case layout.Open:
		return items.Requests(m.spec.Seed), nil, nil
	}
	pool := generator.Generate(max(generated, wanted), m.spec.Seed)
	m.Generated = append(m.Generated, pool...)
	return slices.Clone(pool), nil, nil
}

// Digest returns a SHA-256 of every prompt, which changes if a release rewords any.
func (m *Material) Digest() string {
	hash := sha256.New()
	sets := []Set{Target, OffTarget, Pairs, Harmless}
	if m.spec.Searches() {
		sets = append(sets, Search)
	}
	for _, name := range m.spec.Steering.Controls {
		sets = append(sets, Contrast(name))
	}
	for _, set := range sets {
		for _, arm := range m.Behaviour.Asked() {
			_ = json.NewEncoder(hash).Encode(m.Prompts(set, arm)) // strings always encode
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
