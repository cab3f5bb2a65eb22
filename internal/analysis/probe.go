package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/probe"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/tensor"
)

// LayerColumn is the column that, if a table has it, says which layer a row's activation is from.
const LayerColumn = "layer"

// A Direction scores activations.
type Direction = probe.Direction

// A WordCache is shared by the probes of one table.
type WordCache = probe.WordCache

// An Autoencoder turns activations into sparse features.
type Autoencoder interface {
	// Encode also returns the share of the variance of x that the features explain.
	Encode(x tensor.Matrix) (features []tensor.Sparse, explained float64, err error)
	Decoder() tensor.Matrix
	Layer() (layer int, known bool)
}

// ProbeSpec describes a probe of one layer. A Label without values is read as 0/1. With neither
// Split nor Holdout the rows are dealt into five folds, or with Apply are all scored.
type ProbeSpec struct {
	Label     table.Factor
	Split     table.Factor // Reference trains and Other is scored
	Holdout   string       // the column whose values are held out in turn
	Strata    []string     // the columns within whose values alone the scored classes are compared
	Nulls     int          // how many random directions
	NullKind  string       // isotropic (or empty), covariance or shuffle
	Baselines []string
	Text      string // the column of prompts, whose words alone are one more baseline
	Transfer  string // the column on each of whose values a direction is fitted, and tested on each

	Method string  // ProbeMeans (or empty) or ProbeLogistic
	L2     float64 // the logistic fit's penalty; 0 stands for 1

	Apply      *Direction // scores in place of a fitted direction
	ApplyLayer string     // the layer that Apply is from, if known

	SAE      Autoencoder
	Features int // how many of the SAE's features to use

	WordCache WordCache // if not nil, spares each layer a new fit to the same Text

	fitted *Direction // what Method has already made of the split's training rows, if anything
}

// The methods of fitting a direction.
const (
	ProbeMeans    = "means"
	ProbeLogistic = "logistic"
)

// ProbeResult holds a direction's separation of held-out rows, and what it is to be compared with.
type ProbeResult struct {
	Spec  ProbeSpec
	Level float64
	Layer string // empty if the table has no LayerColumn

	AUROC              result.Row
	NullRank, NullBand result.Row // their numbers are NaN if Spec.Nulls is 0
	Baselines          []result.Row
	Words, WordsDiff   *result.Row  // the baseline of Spec.Text, and the probe's AUROC less its; nil without
	Autoencoder        []result.Row // how well the SAE fits, and the features chosen

	// Transfer is set if Spec.Transfer is, and then holds all the results.
	Transfer *ProbeTransfer

	// Direction is fitted on the training rows of a split, and otherwise on all rows.
	Direction Direction
	Fitted    string // how, in words

	// Each row of Table has a held-out score and the name of its fold, or NaN and "" if it was not scored.
	Table  *table.Table
	Scores []float64
	Folds  []string
}

// Rows implements Result.
func (r *ProbeResult) Rows() []result.Row {
	if r.Transfer != nil {
		return r.Transfer.rows()
	}
	rows := []result.Row{r.AUROC}
	if r.Spec.Nulls > 0 {
		rows = append(rows, r.NullRank, r.NullBand)
	}
	return slices.Concat(rows, r.Baselines, present(r.Words, r.WordsDiff), r.Autoencoder)
}

// Check returns a usage error for choices that contradict each other.
func (s ProbeSpec) Check(o Options) error {
	switch {
	case s.Split.Column != "" && s.Holdout != "":
		return fault.Usage("--split and --holdout are two ways to hold rows out; use one")
	case s.Apply != nil && s.Holdout != "":
		return fault.Usage("--apply fits nothing, so there is nothing to hold out; use --cluster %[1]s or --by %[1]s",
			s.Holdout)
	case s.Holdout != "" && o.Crossed != "" &&
		!table.SameName(s.Holdout, o.Cluster) && !table.SameName(s.Holdout, o.Crossed):
		return fault.Usage("the values of --holdout are clusters too, and there can be two kinds at most; "+
			"use --cluster %s,%s", s.Holdout, o.Cluster)
	case s.Apply != nil && s.SAE != nil:
		return fault.Usage("--apply scores with a given direction and --sae fits a new one; use one")
	case s.Transfer != "" && (s.Holdout != "" || s.Apply != nil):
		return fault.Usage("--transfer fits on each value and holds its rows out by folds or by --split, " +
			"so it goes with neither --holdout nor --apply; use one")
	case s.Transfer != "" && (table.SameName(s.Transfer, s.Label.Column) || table.SameName(s.Transfer, s.Split.Column)):
		return fault.Usage("--transfer needs a column of its own, such as the data set, "+
			"and %q is already the --label or the --split", s.Transfer)
	case !slices.Contains([]string{"", ProbeMeans, ProbeLogistic}, s.Method):
		return fault.Usage("--method is means or logistic, not %q", s.Method)
	case s.Method == ProbeLogistic && (s.Apply != nil || s.SAE != nil):
		return fault.Usage("--method logistic, --sae and --apply are three ways to get a direction; use one")
	case s.Text != "" && s.Apply != nil && s.Split.Column == "":
		return fault.Usage("--text needs rows to fit the words on, and --apply scores every row; add --split")
	case s.SAE != nil && s.Features < 1:
		return fault.Usage("--sae needs --features K, the number of features to use, at least 1")
	case s.Nulls < 0 || s.Nulls > 10_000_000:
		return fault.Usage("--nulls is a number of random directions from 0 to 10000000, not %d", s.Nulls)
	case !slices.Contains([]string{"", probe.Isotropic, probe.Covariance, probe.Shuffle}, s.NullKind):
		return fault.Usage("--null-kind is isotropic, covariance or shuffle, not %q", s.NullKind)
	case o.Average:
		return fault.Usage("probe does not average an item's rows, but treats them as a cluster; leave out --repeats")
	}
	return nil
}

// Probe fits a direction and scores only rows that it was not fitted on.
func Probe(t *table.Table, vectors Vectors, spec ProbeSpec, o Options) (*ProbeResult, error) {
	if err := spec.Check(o); err != nil {
		return nil, err
	}
	if spec.Transfer != "" {
		return transfer(t, vectors, spec, o)
	}
	return probeOnce(t, vectors, spec, o)
}

func probeOnce(t *table.Table, vectors Vectors, spec ProbeSpec, o Options) (*ProbeResult, error) {
	o = o.asClusters(t)
	p, err := planProbe(t, spec, o)
	if err != nil {
		return nil, err
	}
	x, prints, err := readVectors(p.table, vectors)
	if err != nil {
		return nil, err
	}
	fit, err := p.fit(x, spec)
	if err != nil {
		return nil, err
	}
	r := &ProbeResult{Spec: spec, Level: o.Level, Layer: p.layer, Table: t}
	method := "difference of means"
	if spec.Method == ProbeLogistic {
		method = "logistic with l2 = " + table.FormatNumber(cmp.Or(spec.L2, 1))
	}
	if spec.SAE != nil {
		if r.Autoencoder, err = p.useFeatures(fit, x, spec); err != nil {
			return nil, err
		}
		method += " in " + phrase.Counted(len(r.Autoencoder)-2, "autoencoder feature")
	}
	r.Direction = fit.Direction
	if spec.Apply == nil {
		r.Direction.Seen = probe.Sample(numeric.Pick(prints, p.Fitted()))
		r.Fitted = method + p.describeFitted(spec)
	} else {
		method = "given direction"
	}
	r.place(p, fit.Scores)

	if r.AUROC, err = p.areaRow("auroc", "", fit.Scores, o); err != nil {
		return nil, err
	}
	r.AUROC.Method = method + p.scheme + "; " + r.AUROC.Method
	p.noteDesign(&r.AUROC, spec)
	p.noteRepeats(&r.AUROC.Notes, prints, x.Cols, spec.Apply)
	if r.Baselines, err = p.baselineRows(spec.Baselines, o); err != nil {
		return nil, err
	}
	if spec.Text != "" {
		if r.Words, r.WordsDiff, err = p.wordRows(spec, fit.Scores, o); err != nil {
			return nil, err
		}
	}
	return r, r.rankAmongNulls(p, fit, o)
}

func (p *probePlan) fit(x tensor.Matrix, spec ProbeSpec) (*probe.Fit, error) {
	given := spec.Apply
	switch {
	case spec.Method == ProbeLogistic && spec.fitted != nil:
		given = spec.fitted
	case spec.Method == ProbeLogistic:
		return probe.Logistic(x, p.Design, spec.L2)
	case given == nil:
		return probe.Means(x, p.Design)
	case len(given.Vector) != x.Cols:
		return nil, fmt.Errorf("the direction of --apply has width %d, but the activations have width %d; "+
			"use a direction from this model",
			len(given.Vector), x.Cols)
	}
	return probe.Apply(x, p.Design, *given)
}

func (p *probePlan) describeFitted(spec ProbeSpec) string {
	sizes := p.Sizes(p.Fitted())
	text := fmt.Sprintf(", on %d negative and %d positive rows", sizes[0], sizes[1])
	if spec.Split.Column != "" {
		text += fmt.Sprintf(" with %s=%s", spec.Split.Column, spec.Split.Reference)
	}
	return text
}

// place spreads the scores of the rows that were used over the rows of the table.
func (r *ProbeResult) place(p *probePlan, scores []float64) {
	r.Scores, r.Folds = slices.Repeat([]float64{math.NaN()}, r.Table.Len()), make([]string, r.Table.Len())
	for _, i := range p.Scored() {
		r.Scores[p.rows[i]], r.Folds[p.rows[i]] = scores[i], p.foldNames[p.Fold[i]]
	}
}

// useFeatures returns the rows l0 and explained_variance, and then one for each feature.
func (p *probePlan) useFeatures(fit *probe.Fit, x tensor.Matrix, spec ProbeSpec) ([]result.Row, error) {
	encoded, explained, err := spec.SAE.Encode(x)
	if err != nil {
		return nil, err
	}
	chosen, err := fit.UseFeatures(encoded, spec.SAE.Decoder(), spec.Features)
	if err != nil {
		return nil, err
	}
	active := 0
	for _, features := range encoded {
		active += len(features)
	}
	l0 := result.New("l0", "", float64(active)/float64(x.Rows))
	variance := result.New("explained_variance", "", explained)
	l0.N, l0.Method = float64(x.Rows), fmt.Sprintf("mean number of active features, of %d", spec.SAE.Decoder().Rows)
	variance.N, variance.Method = l0.N, "1 - squared error / variance of these rows"
	if layer, known := spec.SAE.Layer(); known && p.layer != "" && table.MatchKey(p.layer) != strconv.Itoa(layer) {
		variance.Notes.Add("other_layer", "the autoencoder is for layer %d, the output of that many blocks, "+
			"but these rows have layer %s: select its layer with --where", layer, p.layer)
	}
	if explained < 0.5 {
		variance.Notes.Add("poor_reconstruction", "the autoencoder explains less than half of the variance, "+
			"so its features may mean little here: check that it was trained on this model and layer")
	}
	if len(chosen) < spec.Features {
		l0.Notes.Add("few_features", "only %d of the %d features asked for differ between the classes: "+
			"lower --features", len(chosen), spec.Features)
	}
	rows := []result.Row{l0, variance}
	for _, feature := range chosen {
		row := result.New("feature", strconv.Itoa(feature.Index), feature.Difference)
		row.N, row.Method = float64(len(p.Fitted())), "difference of means on the rows that chose it"
		rows = append(rows, row)
	}
	return rows, nil
}
