package catalog

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/probefile"
)

// A ProbeSpec is the analysis's spec, and the files from which the rest of it is loaded.
type ProbeSpec struct {
	analysis.ProbeSpec
	Files probefile.Paths
}

// Probe describes `sbstat probe`.
var Probe = Description[ProbeSpec, *analysis.ProbeResult]{
	Name:    "probe",
	Summary: "whether activations hold a concept, against random directions",
	Usage: "[FILE...] --label COL[=NEGATIVE,POSITIVE] [--activations FILE[:NAME]]\n" +
		"[--split COL=TRAIN,TEST | --holdout COL] [--transfer COL]",
	About: `Fits a direction, by the difference of the class means or by logistic regression, and
gives its AUROC on rows that it was not fitted on: the --split, each --holdout value
in turn, or five folds that keep twin prompts together. Vectors come from a list
column named activation, or from an array with a row for each row of the table.
Layers are groups: use --by layer.`,
	Example: "sbstat probe examples/prompts.csv --activations examples/activations.npy --by layer \\\n" +
		"    --label framing=deploy,eval --split split=fit,novel --baseline length",
	Defaults: ProbeSpec{ProbeSpec: analysis.ProbeSpec{Nulls: 999}},
	Flags: func(s *ProbeSpec) option.Set {
		return option.Set{
			option.New(&s.Label, "label COL[=NEGATIVE,POSITIVE]", "the class; 0/1, true/false or yes/no unless named",
				option.Label).Required(),
			option.New(&s.Files.Activations, "activations FILE[:NAME]",
				".npy, .npz, .safetensors or .pt: [row, width] or [row, layer, width]",
				option.Path),
			option.New(&s.Split, "split COL=TRAIN,TEST", "the rows to fit on and the rows to score", option.Factor),
			option.New(&s.Holdout, "holdout COL", "score each value with a direction fitted on the others",
				option.Column),
			option.New(&s.Transfer, "transfer COL", "fit on each value and test on each", option.Column),
			option.New(&s.Method, "method", "how the direction is fitted (means)",
				option.Choice(analysis.ProbeMeans, analysis.ProbeLogistic)),
			option.New(&s.L2, "l2 X", "the logistic fit's penalty, which is scikit-learn's 1/C (1)",
				option.Number("from 1e-6 to 1e9", func(x float64) bool { return x >= 1e-6 && x <= 1e9 })).
				IdleIf("it goes with --method logistic", func() bool { return s.Method != analysis.ProbeLogistic }),
			option.New(&s.Nulls, "nulls N", "how many random directions (999); 0 for none",
				option.Count(0, 10_000_000)).Always(),
			option.New(&s.NullKind, "null-kind", "how they are drawn (isotropic)",
				option.Choice("isotropic", "covariance", "shuffle")).
				IdleIf("--nulls is 0", func() bool { return s.Nulls == 0 }),
			option.New(&s.Files.SAE, "sae DIR", "probe the features of this sparse autoencoder", option.Path),
			option.New(&s.Features, "features N", "how many of its features to use", option.Count(1, 1_000_000_000)),
			option.New(&s.Baselines, "baseline COL[,COL]", "plain features to compare with, such as length",
				option.Columns),
			option.New(&s.Text, "text COL", "the prompts, to compare with a fit to their words alone", option.Column),
			option.New(&s.Files.Save, "save FILE", "write the direction, as safetensors", option.Path),
			option.New(&s.Files.Apply, "apply FILE[:NAME]",
				"score with a saved direction, or anyone's; NAME[2] is one of a stack", option.Path),
			option.New(&s.Files.SaveScores, "save-scores FILE", "write the scored rows with their scores, as CSV",
				option.Path),
			strataFlag(&s.Strata),
		}
	},
	Ignores: []string{"power", "count"},
	Figure:  figure.Probe,
}
