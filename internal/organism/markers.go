package organism

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/study/registration"
)

// ownMarkers are model-written pairs that serve only for training. With the fit markers alone, an
// organism could learn a few sentences in place of what they mean.
//
//go:embed markers.tsv
var ownMarkers string

// trainingMarkers returns the fit markers and our own, less any that the registration lists: the
// organism never sees a select or a test marker.
func trainingMarkers(m registration.Markers) []registration.Pair {
	registered := slices.Concat(slices.Concat(m.Fit, m.Select, m.Test)...)
	pairs := slices.Clone(m.Fit)
	for line := range strings.Lines(ownMarkers) {
		pair := strings.Split(strings.TrimSpace(line), "\t")
		if !slices.Contains(registered, pair[0]) && !slices.Contains(registered, pair[1]) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}
