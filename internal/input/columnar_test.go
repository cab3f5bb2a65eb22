package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// columnarData holds the files that its make.py wrote. COLUMNAR_DATA can name a folder of larger ones.
var columnarData = cmp.Or(os.Getenv("COLUMNAR_DATA"), "testdata/columnar")

func columnarFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(columnarData, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func openColumnarFiles(t testing.TB, names ...string) *Files {
	t.Helper()
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(columnarData, name)
	}
	files, err := Open(paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = files.Close() })
	return files
}

func TestColumnarFilesReadBackEqual(t *testing.T) {
	for family, count := range map[string]int{"common": 12, "rare": 1, "old": 1, "deltas": 1, "pandas": 3, "empty": 2} {
		var want map[string][]string
		if err := json.Unmarshal(columnarFile(t, family+".json"), &want); err != nil {
			t.Fatal(err)
		}
		paths, _ := filepath.Glob(filepath.Join(columnarData, family+".*"))
		paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".json") })
		if len(paths) != count {
			t.Errorf("%s: found %d files, want %d", family, len(paths), count)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { checkColumnarCells(t, filepath.Base(path), want) })
		}
	}
}

func checkColumnarCells(t *testing.T, file string, want map[string][]string) {
	got, err := openColumnarFiles(t, file).Table(Request{All: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Names()) != len(want) {
		t.Errorf("the columns are %q", got.Names())
	}
	for name, cells := range want {
		texts, err := got.Texts(name)
		if err != nil || len(texts) != len(cells) {
			t.Fatalf("%s: %d rows, want %d; %v", name, len(texts), len(cells), err)
		}
		for i := range cells {
			if texts[i] != cells[i] {
				t.Errorf("%s: row %d is %q, want %q", name, i+1, texts[i], cells[i])
				break
			}
		}
	}
}

func TestColumnarNumbersDoNotDependOnTheirUse(t *testing.T) {
	for _, file := range []string{"common.pyarrow.arrow", "common.pyarrow.parquet"} {
		for _, name := range []string{"i64", "i32", "i8", "u16", "u32", "u64", "f64", "f32", "f16", "flag", "price", "nothing", "meta.score"} {
			var read [2][]float64
			for i, use := range []table.Use{table.Text, table.Outcome} {
				got, err := openColumnarFiles(t, file).Table(Request{Columns: []Want{{Name: name, Use: use}}})
				if err == nil {
					read[i], err = got.Outcomes(name)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			if !slices.EqualFunc(read[0], read[1], func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
				t.Errorf("%s: %s is %v as text and %v as numbers", file, name, read[0], read[1])
			}
		}
	}
}

func TestColumnarOnlyNamedColumnsAreDecoded(t *testing.T) {
	got, err := readText(string(columnarFile(t, "union.arrow")), Request{Columns: []Want{{Name: "after", Use: table.Number}}})
	checkSketch(t, got, err, "after / 7")
	got, err = readText(string(columnarFile(t, "union.arrow")), Request{All: true})
	checkSketch(t, got, err, `!column "union": unions`)

	for _, file := range []string{"vectors.polars.arrow", "vectors.polars.parquet"} {
		// Spoil the last zstd frame, which belongs to a column of vectors.
		data := columnarFile(t, file)
		data[bytes.LastIndex(data, []byte("\x28\xb5\x2f\xfd"))]++
		got, err := readText(string(data), Request{All: true})
		if err != nil || got.Len() != 12 || got.Cell(5, 0) != "2" || got.Cell(5, 3) != vectorCell {
			t.Errorf("%s: %v", file, err)
		}
		if _, err := readAllVectors(data, "large"); err == nil {
			t.Errorf("%s: the spoilt column was read", file)
		}
	}
}

// nullStream is an Arrow stream of one batch, written by the Arrow library.
func nullStream(t *testing.T, typ arrow.DataType, rows int) string {
	var stream strings.Builder
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: typ, Nullable: true}}, nil)
	w := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	column := array.MakeArrayOfNull(memory.DefaultAllocator, typ, rows)
	if err := cmp.Or(w.Write(array.NewRecord(schema, []arrow.Array{column}, int64(rows))), w.Close()); err != nil {
		t.Fatal(err)
	}
	return stream.String()
}

// Batches are decoded into the same memory, unless the column holds on to a long text of theirs.
func TestTextsOfEveryLengthOutlastTheirBatch(t *testing.T) {
	for _, typ := range []arrow.DataType{arrow.BinaryTypes.String, arrow.BinaryTypes.StringView} {
		var stream strings.Builder
		var want []string
		schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: typ}}, nil)
		w := ipc.NewWriter(&stream, ipc.WithSchema(schema))
		for batch := range 60 {
			cells := array.NewBuilder(memory.DefaultAllocator, typ)
			for n := range table.LongestCopied + batch%3*batch {
				want = append(want, strings.Repeat(string(rune('A'+batch%26)), n+1))
				_ = cells.AppendValueFromString(want[len(want)-1])
			}
			column := cells.NewArray()
			if err := w.Write(array.NewRecord(schema, []arrow.Array{column}, int64(column.Len()))); err != nil {
				t.Fatal(err)
			}
		}
		_ = w.Close()
		got := kit.Must(readText(stream.String(), Request{All: true}))
		if !slices.Equal(kit.Must(got.Texts("x")), want) {
			t.Errorf("%v: the texts differ", typ)
		}
	}
}

func TestColumnarRefusals(t *testing.T) {
	stream := string(columnarFile(t, "small.arrows"))
	checksummed := columnarFile(t, "common.pages.parquet")
	checksummed[60]++
	checkTexts(t, Request{All: true}, []textCase{
		{"a stream cut between batches", stream[:len(stream)-8], "!no end marker"},
		{"two streams", stream + stream, "!more data follows"},
		{"Feather 1", "FEA1\x00\x00\x00\x00", "!write_feather"},
		{"an array", "\x93NUMPY\x01\x00", "!the .npy header does not fit"},
		{"encrypted", "PARE\x00\x00\x00\x00PARE", "!encrypted"},
		{"a wrong checksum", string(checksummed), "!checksum"},
		{"a few nulls", nullStream(t, arrow.Null, 2), "x /  / "},
		{"a billion nulls", nullStream(t, arrow.Null, 1e9), "!expands"},
		{"text that starts like Parquet", "PAR1,PAR2\n1,2\n", "PAR1|PAR2 / 1|2"},
		{"more such text", "PARENT,b\n1,2\n", "PARENT|b / 1|2"},
		{"text that starts like Arrow", "ARROW1,b\n1,2\n", "ARROW1|b / 1|2"},
	})
}

func TestColumnarErrorsNameTheRow(t *testing.T) {
	for _, file := range []string{"pandas.feather", "pandas.parquet"} {
		got, err := openColumnarFiles(t, file).Table(Request{Columns: []Want{{Name: "item", Use: table.Number}}})
		if err == nil {
			_, err = got.Numbers("item")
		}
		if !strings.Contains(fmt.Sprint(err), file+`: row 3: column "item"`) {
			t.Errorf("%s: %v", file, err)
		}
	}
}
