package arrowipc

import (
	"errors"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

// A dictionary is a dictionary batch and its deltas. Deltas only append, so the whole serves every
// record batch until it is replaced.
type dictionary struct {
	field   *field
	batches []*batch

	once   sync.Once
	values *array.Data
	err    error
}

func (d *dictionary) load(src columnar.Source) (*array.Data, error) {
	budget := columnar.Budget(src.Limits.Bytes)
	pieces := make([]arrow.Array, len(d.batches))
	for i, b := range d.batches {
		data, err := (&reader{b, src, &budget, nil}).load(d.field, nil)
		if err != nil || len(pieces) == 1 {
			return data, err
		}
		pieces[i] = array.MakeFromData(data)
	}
	if d.field.typ == nil || d.field.width == 0 { // not plain strings or numbers
		return nil, errors.New("a growing dictionary of this type is not read; " +
			"save the column without dictionary encoding")
	}
	whole, err := array.Concatenate(pieces, memory.DefaultAllocator)
	if err != nil {
		return nil, columnar.Damaged("dictionary: %w", err)
	}
	return whole.Data().(*array.Data), nil
}

func (r *reader) loadIndices(f *field, valid columnar.Validity) (*array.Data, error) {
	if r.dictionaries == nil {
		return nil, errors.New("a dictionary inside a dictionary is not read; " +
			"save the column without dictionary encoding")
	}
	indices, err := r.integers(f, 1, r.length(f))
	if err != nil {
		return nil, err
	}
	if arrow.IsUnsignedInteger(f.typ.ID()) {
		for i := range indices {
			indices[i] &= 1<<(8*f.width) - 1
		}
	}
	d := r.dictionaries[f.id]
	if d == nil { // allowed so long as every value is null
		return columnar.NewDictionary(valid, indices, columnar.NewData(arrow.Null, 0, nil))
	}
	d.once.Do(func() { d.values, d.err = d.load(r.src) })
	if d.err != nil {
		return nil, d.err
	}
	return columnar.NewDictionary(valid, indices, d.values)
}

// loadRuns reads a run-end encoded array as a dictionary of its runs.
func (r *reader) loadRuns(f *field, valid columnar.Validity) (*array.Data, error) {
	n := r.length(f)
	if err := r.budget.Spend(n, 8); err != nil {
		return nil, err
	}
	ends, err := r.integers(f.children[0], 1, r.length(f.children[0]))
	if err != nil {
		return nil, err
	}
	indices := make([]int64, 0, n)
	for run, end := range ends {
		for int64(len(indices)) < min(end, n) {
			indices = append(indices, int64(run))
		}
	}
	if int64(len(indices)) < n {
		return nil, errOffsets
	}
	values, err := r.load(f.children[1], nil)
	if err != nil {
		return nil, err
	}
	return columnar.NewDictionary(valid, indices, values)
}
