package main

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/catalog"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/table"
)

func labelsCommand(con console) command {
	c := newCommon(con, catalog.Labels.Name)
	common := c.tableFlags("by", "item", "repeats")
	common.Find("repeats").With("item")
	common.Find("by").With("item")
	return described(c, catalog.Labels, common, func(files []string, spec *analysis.LabelsSpec) error {
		if (spec.Sigma == "") != (spec.Replicate == "") || (spec.Sigma == "") != (spec.At == 0) {
			return fault.Usage("--sigma, --replicate and --at go together; " +
				"to label without noise, drop its rows with --where")
		}
		return c.withTable(files, columns{all: true}, func(t *table.Table) error {
			unit := table.Unit{Item: c.Item, Average: c.Average}
			if own, ok := t.Unit(); ok && unit.Item == nil && spec.Arm.Column != "" {
				unit.Item = []string{own}
			}
			if len(unit.Item) > 0 {
				unit.Item = slices.Concat(c.By, unit.Item) // an item is labelled afresh in each group
			}
			labelled, err := analysis.Labels(t, *spec, unit)
			if err != nil {
				return located(files, err)
			}
			return c.printTable(labelled)
		})
	})
}
