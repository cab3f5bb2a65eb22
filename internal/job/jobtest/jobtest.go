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

func schemaOf(rows []Row) *arrow.Schema {
	examples := Row{}
	for _, row := range rows {
		maps.Copy(examples, row)
	}
	var fields []arrow.Field
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		field := arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: true}
		switch example := examples[name].(type) {
		case float64:
			field.Type = arrow.PrimitiveTypes.Float64
		case []float32:
			field.Type = arrow.FixedSizeListOf(int32(len(example)), arrow.PrimitiveTypes.Float32)
		}
		fields = append(fields, field)
	}
	return arrow.NewSchema(fields, nil)
}

func encode(rows []Row) ([]byte, error) {
	schema := schemaOf(rows)
	b := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer b.Release()
	for i, field := range schema.Fields() {
		for _, row := range rows {
			switch cell := row[field.Name].(type) {
			case string:
				b.Field(i).(*array.StringBuilder).Append(cell)
			case float64:
				b.Field(i).(*array.Float64Builder).Append(cell)
			case []float32:
				list := b.Field(i).(*array.FixedSizeListBuilder)
				list.Append(true)
				list.ValueBuilder().(*array.Float32Builder).AppendValues(cell, nil)
			default:
				b.Field(i).AppendNull()
			}
		}
	}
	record := b.NewRecord()
	defer record.Release()
	var buf bytes.Buffer
	w := ipc.NewWriter(&buf, ipc.WithSchema(schema))
	err := errors.Join(w.Write(record), w.Close())
	return buf.Bytes(), err
}
