package main

import (
	"flag"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/catalog"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// resamples replaces the default number of draws. A p from fewer draws is as valid, and a little less powerful.
const resamples = 399

// A command analyses a study's sheet as the command line does, with the same flags.
type command struct {
	run     func(s *study, words []string) (analysis.Result, []result.Row)
	methods []string // the choices of --ci that are shown for comparison
}

var commands = map[string]command{
	"mean":     {runner(catalog.Mean), []string{"t"}},
	"paired":   {runner(catalog.Paired), []string{"t", "bca", "percentile"}},
	"did":      {runner(catalog.DiD), []string{"t"}},
	"dose":     {runner(dose()), []string{"t"}},
	"auroc":    {runner(catalog.AUROC), []string{"logit", "delong", "bootstrap"}},
	"spearman": {runner(catalog.Spearman), nil},
	"agree":    {runner(catalog.Agree), nil},
	"null":     {runner(catalog.Null), nil},
	"carry":    {runner(catalog.Carry), nil},
	"noise":    {runner(catalog.Noise), nil},
	"probe":    {runProbe, nil},
}

func runner[S any, R analysis.Result](
	d catalog.Description[S, R],
) func(*study, []string) (analysis.Result, []result.Row) {
	return func(s *study, words []string) (analysis.Result, []result.Row) {
		spec, settings := d.Defaults, catalog.Defaults()
		settings.Seed, settings.Resamples = s.seed, resamples
		flags, parser := slices.Concat(d.Flags(&spec), settings.Flags()), flag.NewFlagSet(d.Name, flag.PanicOnError)
		for _, f := range flags {
			if slices.Contains(words, "--"+f.Name) {
				check(f.Apply(parser))
			}
		}
		check(parser.Parse(words))
		check(flags.Store(d.Name))
		run := func(t *table.Table, o analysis.Options, _, _ int) (R, error) { return d.Run(t, spec, o) }
		groups, rows, err := catalog.Analyse(s.table(), settings, run)
		if err != nil && fault.Code(err) == fault.CodeData {
			return nil, nil // a study may draw data that cannot be analysed, such as one class only
		}
		check(err)
		return groups[0].Result, rows
	}
}

// dose gives the command a flag for what only a study can tell it.
func dose() catalog.Description[analysis.DoseSpec, *analysis.DoseResult] {
	d := catalog.Dose
	d.Flags = func(s *analysis.DoseSpec) option.Set {
		return append(catalog.Dose.Flags(s), option.New(&s.Applied, "applied", "it was checked", option.Switch))
	}
	return d
}

func runProbe(s *study, words []string) (analysis.Result, []result.Row) {
	d := catalog.Probe
	d.Run = func(t *table.Table, spec catalog.ProbeSpec, o analysis.Options) (*analysis.ProbeResult, error) {
		return analysis.Probe(t, analysis.InMemory(s.activations), spec.ProbeSpec, o)
	}
	return runner(d)(s, words)
}
