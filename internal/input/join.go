package input

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// A Reader reads some columns of a table, or all. It may be called more than once.
type Reader func(Request) (*table.Table, error)

// A Join gives each row of a table the columns of its partner in another file.
type Join struct {
	Path string
	On   []string // each COL, or COL=OTHER if the file has another name for it; nil for the shared columns
	Read Reader   // of the file

	Sampled string // a column that only some rows are meant to have, if any
}

// To returns a reader of the table that left reads, with the file joined to it.
func (j Join) To(left Reader) Reader {
	var read Reader
	read = func(req Request) (*table.Table, error) {
		t, err := j.read(left, req)
		if err != nil {
			return nil, err
		}
		t.Whole = func() (*table.Table, error) { return read(req.Whole()) }
		return t, nil
	}
	return read
}

func (j Join) read(left Reader, req Request) (*table.Table, error) {
	var on, otherOn []string
	for _, key := range j.On {
		own, other, _ := strings.Cut(key, "=")
		on, otherOn = append(on, own), append(otherOn, cmp.Or(other, own))
	}
	other, err := j.readOther(req, otherOn)
	if err != nil {
		return nil, err
	}
	// Whatever the file has, the table may lack.
	theirs, own := table.NewIndex(other.Header), req
	own.Columns = slices.DeleteFunc(slices.Clone(req.Columns), func(w Want) bool {
		return theirs.Alike(w.Name) == nil && theirs.Alike(j.unqualified(w.Name)) != nil
	})
	own.Optional = slices.Concat(req.Optional, other.Header)
	if j.On == nil {
		own = withKeys(own, other.Header)
	} else {
		own = withKeys(own, on)
		own.Optional = slices.DeleteFunc(own.Optional, func(name string) bool { return slices.Contains(on, name) })
	}
	t, err := left(own)
	if unknown := (*table.UnknownColumnError)(nil); errors.As(err, &unknown) && !slices.Contains(on, unknown.Name) {
		names, _ := j.names(unknown.Columns, other.Header, j.keysOf(unknown.Columns, other.Header, otherOn))
		return nil, table.UnknownColumn(slices.Concat(unknown.Columns, names), unknown.Name)
	} else if err != nil {
		return nil, err
	}
	if j.On == nil {
		if on = j.keysOf(t.Header, other.Header, nil); on == nil {
			return nil, fault.Usage("%s shares no column with the table; say how their rows match with "+
				"--on COL=OTHER, or --on row. Its columns are %s", j.Path, table.List(other.Header, 60))
		}
		t.Notes.Add("joined_on", "%s is joined on %s, which the two share: say so, or name others, with --on",
			j.Path, table.List(on, 12))
		for _, want := range req.Columns {
			if name := j.unqualified(want.Name); name != want.Name && slices.Contains(on, name) {
				return nil, fault.Usage("%s would be joined on %s, which the two share, and so there is no %q; "+
					"name the columns that identify a row with --on", j.Path, table.List(on, 12), want.Name)
			}
		}
		otherOn = on
		if other, err = j.readOther(req, on); err != nil {
			return nil, err
		}
	}
	return j.combine(t, other, on, otherOn, req)
}

// readOther reads the keys of the file, and whichever of the request's columns it has.
func (j Join) readOther(req Request, keys []string) (*table.Table, error) {
	r := Request{All: req.All, SameRows: req.SameRows, IDs: req.IDs, IDUse: table.Text, Work: req.Work}
	for _, want := range req.Columns {
		for _, name := range []string{want.Name, j.unqualified(want.Name)} {
			if name != source.FileColumn && name != source.RowColumn && !slices.Contains(keys, name) {
				r.Columns, r.Optional = append(r.Columns, Want{Name: name, Use: want.Use}), append(r.Optional, name)
			}
		}
	}
	t, err := j.Read(withKeys(r, keys))
	if unknown := (*table.UnknownColumnError)(nil); errors.As(err, &unknown) {
		return nil, fault.Usage("%s has no column %q for --on; if it has another name there, write --on COL=OTHER. "+
			"Its columns are %s", j.Path, unknown.Name, table.List(unknown.Columns, 60))
	}
	return t, err
}

// withKeys returns the request with the keys as Text, and no name twice.
func withKeys(req Request, keys []string) Request {
	places, wants := map[string]int{}, slices.Clone(req.Columns)
	for _, key := range keys {
		wants = append(wants, Want{Name: key, Use: table.Text})
	}
	req.Columns = nil
	for _, want := range wants {
		if i, seen := places[want.Name]; seen {
			req.Columns[i].Use = min(req.Columns[i].Use, want.Use)
		} else {
			places[want.Name], req.Columns = len(req.Columns), append(req.Columns, want)
		}
	}
	return req
}

// keysOf returns the file's columns on which it is joined: those named, or else those that both headers have.
func (j Join) keysOf(header, otherHeader, named []string) (keys []string) {
	if j.On != nil {
		return named
	}
	own := table.NewIndex(header)
	for _, name := range otherHeader {
		if own.Alike(name) != nil {
			keys = append(keys, name)
		}
	}
	return keys
}

// stems returns what may stand before a clashing column's name: the file's stem, and then its folder too.
func (j Join) stems() []string {
	folder, stem := path.Split(filepath.ToSlash(j.Path))
	if j.Path == "-" {
		stem = "stdin"
	}
	if end := strings.LastIndex(strings.ToLower(stem), source.KindOf(stem)); end > 0 {
		stem = stem[:end]
	}
	if stem == "" {
		return []string{path.Base(folder) + "."}
	}
	if folder == "" {
		return []string{stem + "."}
	}
	return []string{stem + ".", path.Base(folder) + "." + stem + "."}
}

func (j Join) unqualified(name string) string {
	for _, stem := range j.stems() {
		if rest, found := strings.CutPrefix(name, stem); found {
			return rest
		}
	}
	return name
}

// names returns what the file's columns, but for its keys, are called beside those of header, and what
// they were called.
func (j Join) names(header, otherHeader, keys []string) (names, were []string) {
	taken, isKey := table.NewIndex(header), table.NewIndex(keys)
	for _, name := range otherHeader {
		if isKey.Alike(name) != nil {
			continue
		}
		free := name
		for _, stem := range slices.Concat(j.stems(), []string{j.Path + ":"}) {
			if taken.Alike(free) != nil {
				free = stem + name
			}
		}
		names, were = append(names, free), append(were, name)
	}
	return names, were
}

func (j Join) combine(t, other *table.Table, on, otherOn []string, req Request) (*table.Table, error) {
	partners, err := t.Partners(other, on, otherOn)
	if err != nil {
		return nil, err
	}
	if first := slices.Index(partners, -1); first >= 0 {
		alone := len(partners) - len(slices.DeleteFunc(slices.Clone(partners), func(i int32) bool { return i < 0 }))
		if alone == t.Len() && other.Len() > 0 {
			return nil, t.Errorf(0, "no row has a partner in %s: this one has %s, and the first there %s; "+
				"name the columns that match with --on", j.Path, t.Identify(0, on), other.Identify(0, otherOn))
		}
		if !slices.Contains(other.Header, j.unqualified(j.Sampled)) {
			t.Notes.Add("no_partner", "%d of the %d rows have no partner in %s, such as %s, so its columns are "+
				"missing for them: check --on", alone, t.Len(), j.Path, t.Identify(first, on))
		}
	}
	if err := source.CheckMemory(t.Len(), req.Work+8*int64(len(other.Names()))); err != nil {
		return nil, fmt.Errorf("%s: %w", j.Path, err)
	}
	names, were := j.names(t.Header, other.Header, otherOn)
	read, req := table.NewIndex(other.Names()), req.Indexed()
	for k, name := range names {
		if _, wanted := req.Use(name); wanted {
			if col, _ := read.Resolve(were[k]); col >= 0 {
				t = t.Joined(name, other, col, partners)
			}
		}
	}
	t.Header, t.Notes = slices.Concat(t.Header, names), slices.Concat(t.Notes, other.Notes)
	t.Unused = slices.DeleteFunc(t.Unused, func(flag string) bool {
		return flag == "decimal" && !slices.Contains(other.Unused, flag)
	})
	present, optional := table.NewIndex(t.Header), table.NewIndex(req.Optional)
	for _, want := range req.Columns {
		if present.Alike(want.Name) == nil && optional.Alike(want.Name) == nil {
			return nil, table.UnknownColumn(t.Header, want.Name)
		}
	}
	return t, nil
}
