package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/table"
)

func tableCommand(con console) command {
	c := newCommon(con, "table")
	c.asRead = true
	var outcome []string
	var describe bool
	c.flags = option.Set{
		option.New(&outcome, "outcome COL", "show what an analysis makes of 'acc_{alpha}' or COL=V[,V]",
			option.Outcomes).
			IdleIf("it names a column as it is", func() bool { return !c.used.reshaped }),
		option.New(&describe, "describe", "list each column's kind, missing cells and commonest values", option.Switch),
	}
	return command{
		name:    c.name,
		summary: "print a file as sbstat reads it",
		usage:   "[FILE...]",
		about:   "Shows the columns of any input, as the flags shape them, and converts it to CSV\nor JSON.",
		example: "sbstat table examples/sweep.csv --where item=q001 --where direction=eval",
		flags:   c.flags,
		common:  append(c.layoutFlags(), c.tableFlags()...),
		run: func(files []string) error {
			need := columns{all: true, mayBeEmpty: true, asItIs: describe}
			return c.withTable(files, need, func(t *table.Table) error {
				if describe {
					t, c.asRead = t.Describe(), false
				}
				return c.printTable(&analysis.Annotated{Table: t})
			})
		},
	}
}
