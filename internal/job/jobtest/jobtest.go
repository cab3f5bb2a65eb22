// Package jobtest finishes a job with given rows, for tests that stand in for the companion.
package jobtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/sbstat/sbstat/internal/job"
)

// A Row holds a string, a float64 or a []float32 for each of its columns. The others are null.
type Row map[string]any

// Finish writes the output and the record of the job in dir.
func Finish(dir string, kind job.Kind, model job.Loaded, rows []Row) error {
	data, err := encode(rows)
	if err != nil {
		return err
	}
	hash, err := job.Hash(dir)
	if err != nil {
		return err
	}
	const name = "rows.arrow"
	record, err := json.Marshal(job.Record{
		Version: job.Version, Job: hash, Kind: kind, Model: model, Rows: len(rows),
		Environments: []job.Environment{{Device: "none: the captures are constructed"}},
		Files:        map[string]string{name: fmt.Sprintf("%x", sha256.Sum256(data))},
	})
	return errors.Join(err,
		os.MkdirAll(job.Out(dir), 0o777),
		os.WriteFile(filepath.Join(job.Out(dir), name), data, 0o666),
		os.WriteFile(filepath.Join(dir, "record.json"), record, 0o666),
	)
}

// builderFor returns the builder of a column whose first cell that is not null is this one.
func builderFor(cell any) array.Builder {
	var kind arrow.DataType = arrow.BinaryTypes.String
	switch cell := cell.(type) {
	case float64:
		kind = arrow.PrimitiveTypes.Float64
	case []float32:
		kind = arrow.FixedSizeListOf(int32(len(cell)), arrow.PrimitiveTypes.Float32)
	}
	return array.NewBuilder(memory.DefaultAllocator, kind)
}

func encode(rows []Row) ([]byte, error) {
	builders := map[string]array.Builder{}
	for i, row := range rows {
		for name, cell := range row {
			if cell == nil {
				continue
			}
			b := builders[name]
			if b == nil {
				b = builderFor(cell)
				b.Reserve(len(rows))
				builders[name] = b
			}
			b.AppendNulls(i - b.Len())
			switch b := b.(type) {
			case *array.StringBuilder:
				b.Append(cell.(string))
			case *array.Float64Builder:
				b.Append(cell.(float64))
			case *array.FixedSizeListBuilder:
				b.Append(true)
				b.ValueBuilder().(*array.Float32Builder).AppendValues(cell.([]float32), nil)
			}
		}
	}
	var fields []arrow.Field
	var columns []arrow.Array
	for _, name := range slices.Sorted(maps.Keys(builders)) {
		b := builders[name]
		b.AppendNulls(len(rows) - b.Len())
		fields = append(fields, arrow.Field{Name: name, Type: b.Type(), Nullable: true})
		columns = append(columns, b.NewArray())
	}
	schema := arrow.NewSchema(fields, nil)
	var buf bytes.Buffer
	w := ipc.NewWriter(&buf, ipc.WithSchema(schema))
	err := errors.Join(w.Write(array.NewRecord(schema, columns, int64(len(rows)))), w.Close())
	return buf.Bytes(), err
}
