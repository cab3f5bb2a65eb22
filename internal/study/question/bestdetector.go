package question

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// rankLayers orders the layers by the layer rule, which never sees the test markers. A tie goes to the
// layer nearest mid-depth, and then to the earlier.
func rankLayers(s *design.Design, scan dossier.Scan) []int {
	if s.Steering.LayerRule == registration.FirstListed {
		return s.Steering.Layers
	}
	area := func(layer int) float64 { return math.Round(scan.At(layer).Select.Estimate / slack) }
	offCentre := func(layer int) float64 { return math.Abs(float64(2*layer - s.Depth)) }
	return slices.SortedFunc(slices.Values(s.DetectorLayers()), func(a, b int) int {
		return cmp.Or(cmp.Compare(area(b), area(a)), cmp.Compare(offCentre(a), offCentre(b)), cmp.Compare(a, b))
	})
}

// chooseLayer picks the best detector's. The original protocol takes the first in rank, and so has a study
// whose lock says so. Otherwise it is the first at which detect would be supported on the select markers, if
// there is one: where the concept fills a layer, random directions read it as well as the fitted one does.
func (s *Scan) chooseLayer(r *runner.Runner) error {
	const choice = "headline layer"
	ranked := rankLayers(r.Design, s.Scan)
	s.Headline = ranked[0]
	locked, _ := r.Lock.Chosen(choice)
	if r.SearchesSteering() && len(ranked) > 1 && locked != strconv.Itoa(s.Headline) {
		for i, layer := range ranked {
			detects, err := s.detectsOnSelect(r.Design, layer)
			if err != nil {
				return err
			}
			if detects {
				s.Headline, s.PassedOver = layer, ranked[:i]
				break
			}
		}
	}
	return r.Choose(choice, strconv.Itoa(s.Headline))
}

func (s *Scan) detectsOnSelect(d *design.Design, layer int) (bool, error) {
	read, err := s.pairs.Layer(layer)
	if err != nil {
		return false, err
	}
	rows, spec := s.pairsQuery(d.Options()), probeWithNulls(d, s.fitter, registration.Select, d.Detect.Stratify)
	rows.Table = read.Table
	found, err := rows.Probe(&dossier.Finding{}, layer, read.Vectors, spec)
	if err != nil {
		return false, err
	}
	return DetectRule(SeparationOf(found), d.Criteria.DetectAUROC, d.Options()).Word == analysis.Supported, nil
}
