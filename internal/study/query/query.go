// Package query runs an analysis on a study's table, and writes the sbstat command that does the same.
package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/catalog"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/table"
)

// A Query is some rows of a table and the options under which they are analysed. Its methods
// return changed copies.
type Query struct {
	Table   *table.Table
	Path    string // the table's file
	Options analysis.Options
	Outcome string // the column that DiD and Dose analyse

	pipe    string // the command that prints the table, if it is no file
	where   []table.Condition
	rising  bool
	nulls   analysis.Nulls
	applied bool
	strata  []string

	by     []string // only for the text of a command
	adjust string   // likewise
}

// Where keeps the rows in which a column has one of the values.
func (q Query) Where(column string, values ...any) Query {
	c := table.Condition{Column: column}
	for _, v := range values {
		c.Values = append(c.Values, table.Format(v))
	}
	q.where = append(slices.Clip(q.where), c)
	return q
}

// Item names the columns that identify an item.
func (q Query) Item(columns ...string) Query {
	q.Options.Item = columns
	return q
}

// Cluster names the column whose groups are the unit.
func (q Query) Cluster(column string) Query {
	q.Options.Cluster = column
	return q
}

// Strata has AUROC compare rows only where they agree in the columns.
func (q Query) Strata(columns ...string) Query {
	q.strata = columns
	return q
}

// Nulls has Dose take only the directions that match as random, and the rest as named controls.
func (q Query) Nulls(patterns analysis.Nulls) Query {
	q.nulls = patterns
	return q
}

// Applied tells Dose that the intervention is known to have reached the model. No flag says that,
// so the command's verdict can differ.
func (q Query) Applied() Query {
	q.applied = true
	return q
}

// Reversed has Dose test for the opposite change in the outcome. At first it tests for a fall.
func (q Query) Reversed() Query {
	q.rising = !q.rising
	return q
}

// Factor returns the factor with which differences are other − reference.
func Factor(column string, reference, other any) table.Factor {
	return table.Factor{Column: column, Reference: table.Format(reference), Other: table.Format(other)}
}

func (q Query) rows() (*table.Table, error) {
	t, _, err := q.Table.Where(q.where)
	return t, err
}

// command spells out an analysis of this query.
func command[S any, R analysis.Result](q Query, d catalog.Description[S, R], spec S) string {
	words := []string{"sbstat", d.Name, q.Path}
	if q.pipe != "" {
		words = []string{q.pipe, "|", "sbstat", d.Name}
	}
	settings := catalog.Settings{Options: q.Options, By: q.by, Adjust: q.adjust, Where: q.where}
	return strings.Join(append(words, d.Words(spec, settings)...), " ")
}

// ask runs an analysis on the query's rows.
func ask[S any, R analysis.Result](q Query, d catalog.Description[S, R], spec S) (*dossier.Found[R], error) {
	t, err := q.rows()
	if err != nil {
		return nil, err
	}
	f := &dossier.Finding{Analysis: d.Name, Command: command(q, d, spec)}
	r, err := d.Run(t, spec, q.Options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Command, err)
	}
	f.Rows = r.Rows()
	return &dossier.Found[R]{Finding: f, Result: r}, nil
}
