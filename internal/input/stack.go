package input

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// stack joins the parts into the columns that req asks for.
func (f *Files) stack(parts []*source.Part, req Request) ([]*table.Column, error) {
	if !req.All {
		return f.stackWanted(parts, req)
	}
	names, places := union(parts)
	index, optional := table.NewIndex(names), table.NewIndex(req.Optional)
	for _, want := range req.Columns {
		if index.Alike(want.Name) == nil && optional.Alike(want.Name) == nil {
			return nil, f.unknownColumn(parts, want.Name, req)
		}
	}
	if len(names) > source.MaxColumns {
		return nil, source.ErrTooManyColumns
	}
	pieces := make([]*table.Column, len(names)*len(parts))
	for j, p := range parts {
		for k, i := range places[j] {
			pieces[i*len(parts)+j] = p.Columns[k]
		}
	}
	columns := make([]*table.Column, len(names))
	for i, name := range names {
		own := pieces[i*len(parts) : (i+1)*len(parts)]
		for j, p := range parts {
			if own[j] == nil {
				own[j] = repeated(name, "", p.Rows)
			}
		}
		columns[i] = join(name, own)
	}
	return columns, nil
}

func (f *Files) stackWanted(parts []*source.Part, req Request) ([]*table.Column, error) {
	var columns []*table.Column
	var uneven error // it yields to a column that no file has, whose remedy may leave out the odd file too
	optional, headers := table.NewIndex(req.Optional), make([]table.Index, len(parts))
	for i, p := range parts {
		if headers[i] = headers[max(i-1, 0)]; i == 0 || !slices.Equal(p.Header, parts[i-1].Header) {
			headers[i] = table.NewIndex(p.Header)
		}
	}
	for _, want := range req.Columns {
		var pieces []*table.Column
		var lacking []*source.Part
		for i, p := range parts {
			switch k, err := headers[i].Resolve(want.Name); {
			case err != nil:
				return nil, fmt.Errorf("%s: %w", p.Source.Name, err)
			case k >= 0:
				pieces = append(pieces, p.Columns[k])
			case p.Rows > 0:
				lacking = append(lacking, p)
			}
		}
		if len(pieces) == 0 && optional.Alike(want.Name) != nil {
			continue
		}
		if len(pieces) == 0 {
			names, _ := union(parts)
			if len(names) == 0 {
				return nil, fmt.Errorf("%s: the table is empty; check the step that wrote it", parts[0].Source.Name)
			}
			return nil, f.unknownColumn(parts, want.Name, req)
		}
		if lacking != nil && uneven == nil {
			isOdd := func(src *source.Source) bool {
				return slices.ContainsFunc(lacking, func(p *source.Part) bool { return p.Source.Given == src.Given })
			}
			uneven = fmt.Errorf("%s: no column %q, which the other files have; its columns are %s. Rename one, or %s",
				lacking[0].Source.Name, want.Name, table.List(lacking[0].Header, 60), f.howToLeaveOut(isOdd))
		}
		columns = append(columns, join(want.Name, pieces))
	}
	return columns, uneven
}

// join stacks pieces under a name. They may be pieces of another spelling's column too, so it
// leaves them as they are.
func join(name string, pieces []*table.Column) *table.Column {
	if slices.ContainsFunc(pieces, func(c *table.Column) bool { return c.Use() != pieces[0].Use() }) {
		for i, piece := range pieces {
			pieces[i] = piece.AsText()
		}
	}
	joined := *table.Concat(pieces...)
	joined.Name = name
	return &joined
}

// union lists the columns of all parts, and for each part gives the place in that list of each name in its
// header. Across parts, names that differ only in case and padding are one column.
func union(parts []*source.Part) (names []string, places [][]int) {
	exact, loose := map[string]int{}, map[string]int{}
	for j, p := range parts {
		if j > 0 && slices.Equal(p.Header, parts[j-1].Header) {
			places = append(places, places[j-1])
			continue
		}
		for i := len(exact); i < len(names); i++ {
			exact[names[i]], loose[table.LooseName(names[i])] = i, i
		}
		header := distinct(p.Header)
		place, taken := make([]int, len(header)), map[int]bool{}
		for _, name := range header {
			if i, ok := exact[name]; ok {
				taken[i] = true
			}
		}
		for k, name := range header {
			i, ok := exact[name]
			if !ok && j > 0 {
				i, ok = loose[table.LooseName(name)]
				ok = ok && !taken[i]
				taken[i] = taken[i] || ok
			}
			if !ok {
				i, names = len(names), append(names, name)
			}
			place[k] = i
		}
		places = append(places, place)
	}
	return names, places
}

// distinct renames the repeats of a name, as pandas does: a, a.1, a.2.
func distinct(header []string) []string {
	taken := make(map[string]bool, len(header))
	for _, name := range header {
		taken[name] = true
	}
	if len(taken) == len(header) {
		return header
	}
	repeats := map[string]int{}
	names := slices.Clone(header)
	for i, name := range header {
		if repeats[name] == 0 {
			repeats[name] = 1
			continue
		}
		for ; taken[names[i]]; repeats[name]++ {
			names[i] = name + "." + strconv.Itoa(repeats[name])
		}
		taken[names[i]] = true
	}
	return names
}
