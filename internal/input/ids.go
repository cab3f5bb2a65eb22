package input

import (
	"slices"

	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// stackIDs joins the columns of req.IDs that some part has, and that req does not name anyway. A part that
// lacks one is blank in it.
//
// Most large tables have another id in every row, and keeping millions of texts only to learn that would cost
// more than the analysis. So ids are first read as fingerprints, and there are no columns if those all differ.
// again says that they must be read as text after all.
func stackIDs(parts []*source.Part, req Request) (columns []*table.Column, distinct, again bool) {
	names := req.IDs
	if sample := sampleOf(parts); sample != nil && names != nil {
		names = sample
	}
	for _, name := range names {
		if req.All || req.Names(name) {
			continue
		}
		pieces, held, keys := make([]*table.Column, len(parts)), 0, 0
		for i, p := range parts {
			if k, _ := table.Resolve(p.Header, name); k >= 0 && p.Columns[k] != nil {
				name, pieces[i] = p.Header[k], p.Columns[k]
				held++
				if pieces[i].Use() == table.Key {
					keys++
				}
			}
		}
		switch {
		case keys == len(parts) && table.Concat(pieces...).IsDistinct():
			return nil, true, false
		case keys > 0:
			again = true
		case held > 0:
			for i, p := range parts {
				if pieces[i] == nil {
					pieces[i] = repeated(name, "", p.Rows)
				}
			}
			columns = append(columns, join(name, pieces))
		}
	}
	return columns, false, again
}

// sampleOf returns the columns that identify a sample, if the parts are all logs of one kind.
func sampleOf(parts []*source.Part) []string {
	if slices.ContainsFunc(parts, func(p *source.Part) bool { return !slices.Equal(p.Sample, parts[0].Sample) }) {
		return nil
	}
	return parts[0].Sample
}
