package columnar_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/sbstat/sbstat/internal/input/arrowipc"
	"github.com/sbstat/sbstat/internal/input/columnar"
	"github.com/sbstat/sbstat/internal/input/parquet"
	"github.com/sbstat/sbstat/internal/input/scratch"
	"github.com/sbstat/sbstat/internal/table"
)

func FuzzArrowFile(f *testing.F)   { fuzz(f, arrowipc.Open, "*.arrow") }
func FuzzArrowStream(f *testing.F) { fuzz(f, arrowipc.Open, "*.arrows") }
func FuzzParquet(f *testing.F)     { fuzz(f, parquet.Open, "*.parquet") }

// The limits are low so that the fuzzer reaches them cheaply.
var limits = columnar.Limits{Bytes: 1 << 20, Cell: 1 << 12, Columns: 200, Depth: 12}

func fuzz(f *testing.F, open func(columnar.Source) (columnar.File, error), seeds string) {
	paths, _ := filepath.Glob("../testdata/columnar/" + seeds)
	if len(paths) == 0 {
		f.Fatal("no seeds")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := open(columnar.Source{ReaderAt: bytes.NewReader(data), Size: int64(len(data)), Limits: limits})
		if err != nil {
			return
		}
		for chunk, rows := range file.Chunks() {
			for i, column := range file.Columns() {
				if rows > 1e4 {
					return
				}
				checkCells(t, file, chunk, i, rows)
				if column.IsVector {
					checkLists(t, file, chunk, i, rows)
				}
			}
		}
	})
}

func checkCells(t *testing.T, file columnar.File, chunk, column, rows int) {
	values, err := file.Read(chunk, column, new(columnar.Space))
	if err != nil {
		return
	}
	cells := table.NewColumn("", table.Use(column%2), rows)
	if err := columnar.NewFiller(cells, limits).Append(values); err == nil && cells.Len() != rows {
		t.Errorf("read %d of %d rows", cells.Len(), rows)
	}
}

func checkLists(t *testing.T, file columnar.File, chunk, column, rows int) {
	lists, err := file.Lists(chunk, column, &scratch.Space{Limit: limits.Bytes})
	if err != nil {
		return
	}
	if len(lists.Starts) != rows || len(lists.Sizes) != rows {
		t.Fatalf("found %d of %d vectors", len(lists.Starts), rows)
	}
	for i, size := range lists.Sizes[:min(rows, 20)] {
		if size <= 0 {
			continue
		}
		last := make([]byte, lists.Values.Type.Size())
		if n, _ := lists.Values.Data.ReadAt(last, (lists.Starts[i]+size-1)*int64(len(last))); n < len(last) {
			t.Errorf("vector %d lies outside the values", i)
		}
	}
}
