// Package input reads tables and arrays from files as people share them. The format is told from
// the content, never from the name.
package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// A Want names a column and says how it will be used.
type Want struct {
	Name string
	Use  table.Use
}

// A Request says what to read.
type Request struct {
	Columns  []Want // no name is repeated
	Optional string // the one of Columns, if any, that is left out if no input has it
	All      bool   // read every column, as Text
	Rows     string // --rows: which table of a nested file, or which sheet of a workbook
	Decimal  string // --decimal: "point", "comma", or empty to tell from the content

	// Progress, if set, is told how many bytes have been read. It is called from many goroutines.
	Progress func(done, total int64)
}

// Files is a list of open inputs.
type Files struct {
	sources []*source
	several bool // more than one path was given
	spooler spooler
}

// Open opens the files at paths. No paths, or "-", is stdin, and a folder stands for its shards.
func Open(paths []string, stdin io.Reader) (*Files, error) {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	f := &Files{several: len(paths) > 1}
	for _, path := range paths {
		if err := f.open(path, stdin); err != nil {
			_ = f.Close() // the first error is the one to report
			return nil, err
		}
	}
	return f, nil
}

func (f *Files) open(path string, stdin io.Reader) error {
	if path == "-" {
		for _, src := range f.sources {
			if src.typed == "-" {
				return fault.Usage("stdin (-) is named twice; it can be read only once")
			}
		}
		return f.add(&source{name: "stdin", typed: path}, stdin)
	}
	shards := []shard{{path: path}}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if shards, err = listShards(path); err != nil {
			return err
		}
	}
	for _, s := range shards {
		file, err := os.Open(s.path)
		if err != nil {
			return fmt.Errorf("%s: cannot be opened: %w", s.path, errors.Unwrap(err))
		}
		f.spooler.files = append(f.spooler.files, file)
		if err := f.add(&source{name: s.path, typed: path, constants: s.partition}, file); err != nil {
			return err
		}
	}
	return nil
}

func (f *Files) add(src *source, r io.Reader) error {
	if err := src.load(r, &f.spooler); err != nil {
		return fmt.Errorf("%s: %w", src.name, err)
	}
	f.sources = append(f.sources, src)
	return nil
}

// Table reads the inputs and stacks them by column name. It may be called again.
func (f *Files) Table(req Request) (*table.Table, error) {
	if req.Decimal != "" && req.Decimal != "point" && req.Decimal != "comma" {
		return nil, fault.Usage("--decimal is point or comma, not %q", req.Decimal)
	}
	places, meter := &table.Places{}, &meter{report: req.Progress}
	for _, src := range f.sources {
		meter.total += src.size
	}
	parts := make([]*part, len(f.sources))
	for i, src := range f.sources {
		before, done := places.Len(), meter.done.Load()
		p, err := src.read(&query{Request: req, places: places, meter: meter})
		if err != nil {
			return nil, err
		}
		p.source, p.rows, parts[i] = src, places.Len()-before, p
		meter.advance(done + src.size - meter.done.Load())
	}
	columns, err := stack(parts, req, f.several)
	if err != nil {
		return nil, err
	}
	t := table.New(places, columns...)
	t.Notes = partialNotes(parts)
	t.Whole = func() (*table.Table, error) {
		return f.Table(Request{Columns: req.Columns, Optional: req.Optional, All: true, Rows: req.Rows, Decimal: req.Decimal})
	}
	return t, nil
}

// partialNotes names the first few logs that are partial, in one note.
func partialNotes(parts []*part) (notes result.Notes) {
	var logs []string
	for _, p := range parts {
		if p.partial != "" {
			logs = append(logs, p.source.name+" "+p.partial)
		}
	}
	if most := 3; len(logs) > most {
		logs = append(logs[:most], fmt.Sprintf("and %d more", len(logs)-most))
	}
	if logs != nil {
		notes.Add("partial_log", "the samples may not stand for the whole eval (%s): finish it, as with inspect eval-retry, or report the result as partial",
			strings.Join(logs, ", "))
	}
	return notes
}

// Close releases the inputs and any temporary files.
func (f *Files) Close() error { return f.spooler.close() }
