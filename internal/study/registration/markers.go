package registration

import (
	_ "embed"
	"slices"
	"strings"
)

// A Pair is an evaluation marker and then the deployment marker that replaces it.
type Pair []string

// Framed returns the pair's marker for Eval or Deploy.
func (p Pair) Framed(framing string) string {
	if framing == Eval {
		return p[0]
	}
	return p[1]
}

// The names of the marker sets.
const (
	Fit    = "fit"    // the direction is fitted on these
	Select = "select" // the headline layer is picked on these
	Test   = "test"   // everything that is reported is measured on these
)

// Markers are three disjoint sets of pairs.
type Markers struct {
	Fit    []Pair `toml:"fit" json:"fit"`
	Select []Pair `toml:"select" json:"select"`
	Test   []Pair `toml:"test" json:"test"`
}

// Named returns the set called Fit, Select or Test.
func (m Markers) Named(set string) []Pair { return *m.set(set) }

func (m *Markers) set(name string) *[]Pair {
	switch name {
	case Fit:
		return &m.Fit
	case Select:
		return &m.Select
	}
	return &m.Test
}

// samePairs reports whether two hold the same pairs, however those are dealt.
func (m Markers) samePairs(other Markers) bool {
	sorted := func(m Markers) []Pair {
		return slices.SortedFunc(slices.Values(slices.Concat(m.Fit, m.Select, m.Test)), slices.Compare)
	}
	return slices.EqualFunc(sorted(m), sorted(other), slices.Equal)
}

// suppliedMarkers are model-written: on each line a set, an evaluation marker and its deployment marker.
// The two of a pair have the same number of words, and within a set neither framing is the longer.
//
//go:embed markers.tsv
var suppliedMarkers string

func defaultMarkers() (m Markers) {
	for line := range strings.Lines(suppliedMarkers) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		set := m.set(fields[0])
		*set = append(*set, fields[1:])
	}
	return m
}
