package main

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/table"
)

// layoutFlags choose, round and spread the rows that printTable prints.
func (c *common) layoutFlags() option.Set {
	return option.Set{
		option.New(&c.layout.Columns, "columns COL[,COL]", "print only these, in this order", option.List),
		c.digitsFlag(),
		option.New(&c.layout.Pivot, "pivot COL", "a column for each value of COL, filled from the last column",
			option.Text),
		c.renameFlag(),
	}
}

func (c *common) digitsFlag() *option.Flag {
	return option.New(&c.digits, "digits N[,COL=N]", "the decimal places of a table, as 2 or 2,p=4", digitsKind)
}

var digitsKind = option.Kind[render.Digits]{
	Joins: true,
	Parse: func(text string) (render.Digits, error) {
		digits := render.Digits{}
		for _, part := range option.Split(text) {
			at := strings.LastIndex(part, "=")
			places, err := option.Count(0, 15).Parse(part[at+1:])
			if err != nil {
				return nil, err
			}
			digits[part[:max(at, 0)]] = places
		}
		return digits, nil
	},
	Format: func(digits render.Digits) string {
		var parts []string
		for _, column := range slices.Sorted(maps.Keys(digits)) {
			parts = append(parts, strings.TrimPrefix(column+"="+strconv.Itoa(digits[column]), "="))
		}
		return option.Join(parts)
	},
}

// printRows prints a table as it is, or as the layout flags ask.
func (c *common) printRows(t *table.Table, o render.Options) error {
	if c.layout.Columns == nil && c.layout.Pivot == "" && c.digits == nil && c.renames == nil {
		return render.Table(c.stdout, t, o)
	}
	o.Digits, o.Rename = c.digits, c.names().Whole
	err := render.Arranged(c.stdout, t, c.layout, o)
	if err == nil {
		c.tellUnrenamed()
	}
	return err
}
