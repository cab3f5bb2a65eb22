// Package input reads tables and arrays from files as people share them. The format is told from
// the content, never from the name.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/ndarray"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// A Request says what to read.
type Request = source.Request

// A Want names a column and says how it will be used.
type Want = source.Want

// Files is a list of open inputs.
type Files struct {
	sources []*source.Source
	several bool // more than one path was given
	names   namePatterns
	notes   result.Notes // on the files that were skipped
	spooler source.Spooler
	beside  []*Files // see OpenBeside
}

// Open opens the files at paths. No paths, or "-", is stdin, a folder stands for its shards, and FILE:NAME
// for one table of a file. names are the patterns of --name, which pick a folder's files and make
// columns of their paths.
func Open(paths []string, stdin io.Reader, names ...string) (_ *Files, err error) {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	f := &Files{several: len(paths) > 1}
	if f.names, err = parseNames(names); err != nil {
		return nil, err
	}
	for _, path := range withoutCaches(paths) {
		if err := f.open(path, stdin); err != nil {
			_ = f.Close() // the first error is the one to report
			return nil, err
		}
	}
	return f, nil
}

// OpenBeside opens a table of its own, which is closed with f and has its place among f's digests.
func (f *Files) OpenBeside(path string, stdin io.Reader) (*Files, error) {
	other, err := Open([]string{path}, stdin)
	if err == nil {
		f.beside = append(f.beside, other)
	}
	return other, err
}

func (f *Files) open(path string, stdin io.Reader) error {
	if path == "-" {
		return f.openStdin(stdin)
	}
	place, pick := ndarray.SplitName(path)
	shards, err := f.shardsAt(place)
	if err != nil {
		return err
	}
	for _, s := range shards {
		file, err := os.Open(s.path)
		if err != nil {
			return fmt.Errorf("%s: cannot be opened: %w", s.path, errors.Unwrap(err))
		}
		src := &source.Source{Name: s.path, Typed: path, Pick: pick, Constants: s.constants}
		if err := src.LoadFile(file, &f.spooler); err != nil {
			return fmt.Errorf("%s: %w", src.Name, err)
		}
		if pick != "" && !slices.Contains(formatOf(src).flags, "rows") {
			return fault.Usage("%s holds one table, which has no name; leave out %q", src.Name, path[len(place):])
		}
		f.sources = append(f.sources, src)
	}
	return nil
}

func (f *Files) openStdin(stdin io.Reader) error {
	if f.names != nil {
		return fault.Usage("--name takes columns from paths, and stdin has none; name the files or their folder")
	}
	if slices.ContainsFunc(f.sources, func(src *source.Source) bool { return src.Typed == "-" }) {
		return fault.Usage("stdin (-) is named twice; it can be read only once")
	}
	src := &source.Source{Name: "stdin", Typed: "-"}
	if err := src.Load(stdin, &f.spooler); err != nil {
		return fmt.Errorf("%s: %w", src.Name, err)
	}
	f.sources = append(f.sources, src)
	return nil
}

// Table reads the inputs and stacks them by column name. It may be called again.
func (f *Files) Table(req Request) (*table.Table, error) {
	if req.Decimal != "" && req.Decimal != "point" && req.Decimal != "comma" {
		return nil, fault.Usage("--decimal is point or comma, not %q", req.Decimal)
	}
	var summaryFile error // it yields to a column that no file has, whose remedy leaves it out too
	if req.FindSummaries {
		summaryFile = f.refuseSummaryFile()
	}
	req = req.Indexed()
	q := &source.Query{Request: req, Places: &table.Places{}, Patterned: f.names != nil || pattern.Has(req.Rows)}
	parts, err := f.readParts(*q)
	if err != nil {
		return nil, cmp.Or(summaryFile, err)
	}
	hasFile, err := addGiven(parts, q, f.several)
	if err != nil {
		return nil, err
	}
	columns, err := f.stack(parts, req)
	if err = cmp.Or(err, summaryFile); err != nil {
		return nil, err
	}
	ids, distinct, again := stackIDs(parts, req)
	if again {
		req.IDUse = table.Text
		return f.Table(req)
	}
	t := table.New(q.Places, append(columns, ids...)...)
	t.Sample, t.HasOwnIDs = sampleOf(parts), distinct
	t.Notes, t.Unused = slices.Concat(f.notes, partialNotes(parts), barrenNotes(parts)), f.unusedFlags()
	t.Header, _ = union(parts)
	if i := slices.IndexFunc(parts, func(p *source.Part) bool { return p.Companions != nil }); i >= 0 {
		t.Notes = append(t.Notes, CompanionNote(req.Rows, parts[i].Companions)...)
	}
	if hasFile && !f.several && len(f.sources) > 1 {
		t.Notes.Add("pooled_folder", "file is the folder %s for all its %d files, which are pooled: "+
			"to tell them apart, add --name '{file}' or name the files", f.sources[0].Typed, len(f.sources))
	}
	t.Whole = func() (*table.Table, error) { return f.Table(req.Whole()) }
	if distinct && t.Len() > 1<<20 {
		runtime.GC() // so that the analysis gets the ids' memory, which is cheaper than more from the system
	}
	return t, nil
}

func (f *Files) readParts(q source.Query) ([]*source.Part, error) {
	pieces, err := f.pieces(q.Rows)
	if err != nil {
		return nil, err
	}
	q.Meter = &source.Meter{Report: q.Progress}
	for _, piece := range pieces {
		q.Total += piece.Size
	}
	parts := make([]*source.Part, len(pieces))
	for i, piece := range pieces {
		before, done := q.Places.Len(), q.Done.Load()
		q.Rows = piece.rows
		p, err := read(piece.Source, &q)
		if err != nil {
			return nil, err
		}
		p.Source, p.Rows, parts[i] = piece.Source, q.Places.Len()-before, p
		q.Advance(done + piece.Size - q.Done.Load())
		for _, summary := range findSummaries(p, q) {
			summary.Record += before
			q.Places.Doubts.Summaries = append(q.Places.Doubts.Summaries, summary)
		}
	}
	q.Places.Doubts.Copies, err = findCopies(pieces, parts)
	return parts, err
}

// partialNotes names the first few logs that are partial, in one note.
func partialNotes(parts []*source.Part) (notes result.Notes) {
	var logs []string
	for _, p := range parts {
		if p.Partial != "" {
			logs = append(logs, p.Source.Name+" "+p.Partial)
		}
	}
	if most := 3; len(logs) > most {
		logs = append(logs[:most], fmt.Sprintf("and %d more", len(logs)-most))
	}
	if logs != nil {
		notes.Add("partial_log", "the samples may not stand for the whole eval (%s): finish it, "+
			"as with inspect eval-retry, or report the result as partial",
			strings.Join(logs, ", "))
	}
	return notes
}

// barrenNotes names the first places at which --rows found nothing, since a dose or an item is then lost.
func barrenNotes(parts []*source.Part) (notes result.Notes) {
	var first *source.Part
	total := 0
	for _, p := range parts {
		if first == nil && len(p.Barren) > 0 {
			first = p
		}
		total += len(p.Barren)
	}
	if first != nil {
		notes.Add("skipped_keys", "there are no rows under %d of the matches of --rows (in %s, %s): "+
			"if they hold results, check that they are laid out like the others",
			total, first.Source.Name, table.List(first.Barren, 3))
	}
	return notes
}

// Close releases the inputs and any temporary files.
func (f *Files) Close() error {
	err := f.spooler.Close()
	for _, other := range f.beside {
		err = errors.Join(err, other.Close())
	}
	return err
}

// CompanionNote says which of a pattern's matches were left out, as pattern.Companions tells them.
func CompanionNote(pattern string, names []string) (notes result.Notes) {
	notes.Add("left_out", "%q also matches %s, left out as figures about the others: "+
		"if they are data like those, rename them", pattern, table.List(names, 3))
	return notes
}

// CheckMemory refuses rows of so many bytes each if the process has no memory to analyse them.
func CheckMemory(rows int, each int64) error { return source.CheckMemory(rows, each) }
