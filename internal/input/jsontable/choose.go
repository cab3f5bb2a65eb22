package jsontable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// A trial is a candidate that has been read, to see how many of the named columns it has.
type trial struct {
	candidate
	reader *reader
	isMany bool // it is a table, and not one object taken for a row
	own    int  // of the named columns, those that it holds itself
	fit    int  // and with those that it inherits
}

// readChosen reads the table of a document for which there is no --rows.
func readChosen(src *source.Source, q *source.Query, v *survey) (*source.Part, error) {
	tables := v.tables()
	if best := v.fittest(src, q); len(best) == 1 {
		return best[0].reader.finish()
	} else if len(best) > 1 {
		tables = tables[:0]
		for _, t := range best {
			tables = append(tables, t.candidate)
		}
	}
	switch {
	case len(tables) == 1:
		return readTable(src, q, tables[0])
	case len(tables) > 1:
		return nil, fault.Usage("%s: there are several tables; pick one with --rows: %s%s",
			src.Name, listPaths(tables), Suggest(src, q.Request, ""))
	case v.root.shape != noTable:
		return readTable(src, q, v.root)
	}
	return nil, fmt.Errorf("%s: the JSON holds no table; write an array of objects, or an object of arrays", src.Name)
}

// fittest returns the candidates that have the most of the named columns, or none if none has any.
// Several are a tie, which only the user can break.
func (v *survey) fittest(src *source.Source, q *source.Query) (best []trial) {
	names := q.NamedInData(src)
	if len(names) == 0 {
		return nil
	}
	tried := map[int64]bool{}
	isWhole := func(t trial) bool { return t.isMany && t.own == len(names) }
	for _, candidates := range [][]candidate{v.found, v.objects} {
		if slices.ContainsFunc(best, isWhole) {
			break // a summary beside the table does not compete with it
		}
		for _, c := range candidates {
			if tried[c.Offset] {
				continue
			}
			tried[c.Offset] = true
			switch t := try(src, q, c, names); {
			case t.own == 0:
			case best == nil || t.fit > best[0].fit:
				best = []trial{t}
			case t.fit == best[0].fit:
				best = append(best, t)
			}
		}
	}
	return breakTies(best)
}

func try(src *source.Source, q *source.Query, c candidate, names []string) trial {
	t := trial{candidate: c, reader: newReader(src, q, c.Position)}
	t.isMany = t.reader.rows(c)
	t.own = t.reader.count(names)
	t.reader.inherit(c.above, 0)
	t.fit = t.reader.count(names)
	return t
}

// breakTies drops the trials that fit only in a lesser way.
func breakTies(tied []trial) []trial {
	tied = narrow(tied, func(t trial) bool { return t.isMany && t.own == t.fit })
	if !slices.ContainsFunc(tied, func(t trial) bool { return t.isMany }) {
		tied = narrow(tied, func(t trial) bool { return t.above == nil })
		return narrow(tied, func(t trial) bool { return t.own == t.fit })
	}
	// An object of tables also passes for rows under keys, whose cells are the tables' columns.
	holders := map[int64]bool{}
	for _, t := range tied {
		if t.isMany && t.above != nil {
			holders[t.above.Offset] = true
		}
	}
	return narrow(tied, func(t trial) bool { return t.shape != keyedRows || !holders[t.Offset] })
}

// count returns how many of the names the reader has a column for.
func (r *reader) count(names []string) int {
	header := make([]string, len(r.Slots))
	for i, slot := range r.Slots {
		header[i] = slot.Name
	}
	return source.Fit(names, header)
}

func listPaths(tables []candidate) string {
	paths := make([]string, len(tables))
	for i, c := range tables {
		paths[i] = cmp.Or(c.path, wholeDocument)
	}
	return table.List(paths, 60)
}
