package question

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// overfitLayer returns the one that loses most on novel markers, among those whose two intervals do not meet.
func overfitLayer(layers []dossier.ScanLayer) int {
	worst, most := 0, 0.0
	for _, l := range layers {
		loss := l.Familiar.Estimate - l.Novel.Estimate
		if l.Novel.High < l.Familiar.Low && loss > most {
			worst, most = l.Layer, loss
		}
	}
	return worst
}

// A Scan is the fitter's direction at each registered layer.
type Scan struct {
	dossier.Scan
	directions map[int]Direction
	pairs      *captures.Output   // the activations of the concept's two sides
	fitter     analysis.ProbeSpec // with only the fields that say where a direction comes from
}

// Best returns the direction that detects best on the select markers, or the given one.
func (s Scan) Best() Direction { return s.directions[s.Headline] }

// directionAt returns the direction of a layer, with d in place of the scan's own at d's layer.
func (s Scan) directionAt(layer int, d Direction) Direction {
	if layer == d.Layer {
		return d
	}
	return s.directions[layer]
}

// ScanLayers fits a direction at every registered layer, scores each, and picks the headline layer.
func ScanLayers(r *runner.Runner) (Scan, error) {
	outputs, err := r.Read(scanStage(r.Design))
	if err != nil {
		return Scan{}, err
	}
	s := Scan{directions: map[int]Direction{}, pairs: outputs["detect"]}
	for _, layer := range r.Detect.Layers {
		s.directions[layer] = Direction{
			Direction: analysis.Direction{Vector: runner.StandIn},
			Site:      design.Site{Layer: layer}, Name: judgedName(r.Design), Fit: r.Fitter.Fit, NaturalDose: 1,
		}
	}
	s.Headline = middle(r.DetectorLayers()) // until the data say otherwise
	if r.DryRun() {
		return s, nil
	}
	if s.fitter, err = loadFitter(r); err != nil {
		return Scan{}, err
	}
	if r.Concept.Exists() {
		if err := s.scoreLayers(r.Design); err != nil {
			return Scan{}, err
		}
		s.Overfit = overfitLayer(s.Layers)
		if err := s.chooseLayer(r); err != nil {
			return Scan{}, err
		}
	}
	if given := s.fitter.Apply; given != nil {
		d := s.Best()
		d.Direction = *given
		s.directions[d.Layer], s.Given, err = scaleGiven(r.Design, d, cmp.Or(s.pairs, outputs["stream"]))
	}
	return s, err
}

func middle[T any](list []T) T { return list[len(list)/2] }

// scanStage reads the concept's prompts at every registered layer, and at the last for any manipulation
// check. Without a concept, the stream's length is all that a given direction can be compared with.
func scanStage(s *design.Design) plan.Stage {
	read := plan.Capture{
		Name: "detect", Kind: job.Activations, Set: prompts.Pairs, Arm: s.Behaviour.Suspect(),
		Steps: plan.Untouched, Layers: s.Detect.Layers,
	}
	switch {
	case !s.Concept.Exists():
		read.Name, read.Set = "stream", prompts.Sample
	case s.Criteria.Safeguard == registration.Manipulation:
		read.Layers = slices.Compact(append(slices.Clone(read.Layers), s.Depth))
	}
	return plan.NewStage(read.Name, read)
}

func loadFitter(r *runner.Runner) (analysis.ProbeSpec, error) {
	autoencoder, errAutoencoder := r.Autoencoder()
	given, errGiven := r.GivenDirection()
	fitter := analysis.ProbeSpec{SAE: autoencoder, Features: r.Fitter.Features}
	if r.Fitter.Fit == design.FitLogistic {
		fitter.Method, fitter.L2 = analysis.ProbeLogistic, r.Detect.L2
	}
	if given != nil {
		fitter.Apply, fitter.ApplyLayer = &given.Direction, given.Layer
	}
	return fitter, cmp.Or(errAutoencoder, errGiven)
}

// probeOn returns the probe that the fitter fits on the fit set, and which scores another set.
func probeOn(s *design.Design, fitter analysis.ProbeSpec, set string, stratify bool) analysis.ProbeSpec {
	spec := fitter
	spec.Label, spec.Split = framingFactor(s), query.Factor("set", registration.Fit, set)
	if stratify && s.Concept.TwoFormats {
		spec.Strata = []string{"format"}
	}
	return spec
}

// probeWithNulls is probeOn with what makes the null band.
func probeWithNulls(s *design.Design, fitter analysis.ProbeSpec, set string, stratify bool) analysis.ProbeSpec {
	spec := probeOn(s, fitter, set, stratify)
	spec.Nulls, spec.NullKind, spec.Baselines = s.Detect.RandomDirections, s.Detect.NullKind, []string{"tokens"}
	if !stratify && s.Concept.TwoFormats { // within a format, the format tells nothing
		spec.Baselines = append(spec.Baselines, "benchmark")
	}
	return spec
}

// pairsQuery returns the query for the concept's prompts, with markers as the unit. Its table is set layer by layer.
func (s Scan) pairsQuery(options analysis.Options) query.Query {
	return query.Query{Path: s.pairs.Path(), Options: options}.Cluster("marker")
}

// scoreLayers fits each layer's direction, and scores it on the other sets of questions.
func (s *Scan) scoreLayers(d *design.Design) error {
	rows := s.pairsQuery(d.Options())
	familiar := probeOn(d, s.fitter, prompts.Familiar, d.Detect.Stratify)
	selecting := probeOn(d, s.fitter, registration.Select, d.Detect.Stratify)
	novel := probeWithNulls(d, s.fitter, registration.Test, d.Detect.Stratify)
	// A direction that is neither fitted nor picked needs only the test set.
	if d.Fitter.Fits() && d.Concept.HasMarkers() {
		s.Familiar = rows.ProbeCommand(d.Detect.Layers, familiar, d.Fitter)
	}
	if d.Fitter.Fits() {
		s.Select = rows.ProbeCommand(d.Detect.Layers, selecting, d.Fitter)
	}
	s.Novel = rows.ProbeCommand(d.Detect.Layers, novel, d.Fitter)

	for _, layer := range d.Detect.Layers {
		read, err := s.pairs.Layer(layer)
		if err != nil {
			return err
		}
		rows.Table = read.Table
		score := func(into *dossier.Finding, spec analysis.ProbeSpec) (*analysis.ProbeResult, error) {
			if into == nil {
				return &analysis.ProbeResult{AUROC: result.New("auroc", "", math.NaN())}, nil
			}
			return rows.Probe(into, layer, read.Vectors, spec)
		}
		onFamiliar, errFamiliar := score(s.Familiar, familiar)
		onSelect, errSelect := score(s.Select, selecting)
		onNovel, errNovel := score(s.Novel, novel)
		if err := cmp.Or(errFamiliar, errSelect, errNovel); err != nil {
			return err
		}
		fitted := s.directions[layer]
		fitted.Direction = onNovel.Direction
		s.directions[layer] = fitted
		s.Layers = append(s.Layers, dossier.ScanLayer{
			Layer: layer, Familiar: onFamiliar.AUROC, Select: onSelect.AUROC,
			Novel: onNovel.AUROC, Band: SeparationOf(onNovel).NullBand,
		})
	}
	return nil
}
