package main

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/table"
)

func scoreCommand(con console) command {
	c := newCommon(con, "score")
	var spec analysis.ScoreSpec
	var base int
	return command{
		name:    c.name,
		summary: "mark multiple-choice answers against their key",
		usage:   "[FILE...] --answer COL --key COL [--key-base 0|1]",
		about: `Prints the input with a 0/1 column is_correct. Letters match in any case and
spacing. It stops (exit 3) if keys are numbers while answers are letters, unless
--key-base says which number is A.`,
		example: "sbstat score examples/answers.csv --answer answer --key key",
		flags: []*flag{
			textFlag(&spec.Answer, "answer", "COL", "the option chosen").required(),
			textFlag(&spec.Key, "key", "COL", "the right option").required(),
			countFlag(&base, "key-base", "the number that means A: 0 or 1", 0, 1).then(func() { spec.KeyBase = &base }),
		},
		common: slices.Concat(c.tableFlags(), hide(c.unitFlags()...)),
		run: func(files []string) error {
			return c.withTable(files, columns{all: true, mayBeEmpty: true, texts: []string{spec.Answer, spec.Key}}, func(t *table.Table) error {
				scored, err := analysis.Score(t, spec)
				if err != nil {
					return located(files, err)
				}
				return c.printTable(scored)
			})
		},
	}
}
