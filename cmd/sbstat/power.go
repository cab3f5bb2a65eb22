package main

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/plots"
)

func powerCommand(con console) command {
	c := newCommon(con, "power")
	var spec analysis.PowerSpec
	var discordance float64
	settings := c.Settings.Flags().Without("by", "where", "item", "cluster", "repeats")
	return command{
		name:    c.name,
		summary: "the effect that n items can detect, or the items that an effect needs",
		usage:   "(--n N | --effect E) (--sd S | --discordance D)",
		about:   "Plans a paired comparison, for a two-sided test. It reads no file.",
		example: "sbstat power --effect 0.05 --discordance 0.1",
		flags: option.Set{
			option.New(&spec.N, "n N", "the number of pairs; gives mde", option.Count(1, math.MaxInt32)),
			option.New(&spec.Effect, "effect E", "the size of the difference; gives n_required", option.Positive),
			option.New(&spec.SD, "sd S", "the standard deviation of a pair's difference", option.Positive),
			option.New(&discordance, "discordance D", "for 0/1 outcomes, the share of pairs that differ",
				option.Number("above 0 and at most 1", func(x float64) bool { return x > 0 && x <= 1 })),
		},
		common: slices.Concat(settings.Using("level", "power"), c.outputFlags(), c.plotFlag()),
		run: func(files []string) error {
			switch {
			case len(files) > 0:
				return fault.Usage("power reads no file, but was given %q; "+
					"`sbstat paired` gives the mde of real data", files[0])
			case spec.N == 0 && spec.Effect == 0:
				return fault.Usage("power needs --n for the detectable effect, or --effect for the sample size")
			case (spec.SD > 0) == (discordance > 0):
				return fault.Usage("power needs one of --sd and --discordance")
			case c.Alternative != analysis.Defaults().Alternative:
				return fault.Usage("power plans a two-sided test; for a one-sided one at α = 0.05, give --level 0.9")
			case discordance > 0:
				spec.SD, spec.Binary = math.Sqrt(discordance), true
			}
			r, err := analysis.Power(spec, c.Options)
			if err != nil {
				return fault.Usage("%w", err) // every input is a flag
			}
			return c.printEstimates(r.Rows(), c.drawFigure(func() plots.Figure { return figure.Power(r) }))
		},
	}
}
