package parquet

import (
	"cmp"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// decodeThrift fills a struct of package format from the start of data, and returns the bytes that it took.
func decodeThrift(data []byte, into any) (size int, err error) {
	defer recoverDamage(&err)
	r := &shallowReader{thriftReader: new(thrift.CompactProtocol).NewReaderFromBytes(data)}
	err = thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

// recoverDamage, when deferred, turns a panic of the library on a damaged file into an error.
func recoverDamage(err *error) {
	if recover() != nil {
		*err = errPage
	}
}

// A shallowReader limits nesting. The library skips unknown fields by recursion, so a few megabytes
// of opening brackets would overflow the stack, from which no program recovers.
type shallowReader struct {
	thriftReader
	open []int32 // at each depth, the structs that have not yet ended: one, or the rest of a list
}

// thriftReader lets the interface be embedded, although one of its methods has its name.
type thriftReader = thrift.Reader

var errThrift = errors.New("this is not Parquet's Thrift")

// enter counts n values of a type. Parquet has no sets or maps.
func (r *shallowReader) enter(t thrift.Type, n int32) error {
	const mostDepth = 64
	if t == thrift.STRUCT && n > 0 {
		r.open = append(r.open, n)
	}
	if t == thrift.SET || t == thrift.MAP || len(r.open) > mostDepth {
		return errThrift
	}
	return nil
}

func (r *shallowReader) ReadField() (thrift.Field, error) {
	field, err := r.thriftReader.ReadField()
	if last := len(r.open) - 1; field.Type == thrift.STOP && last >= 0 {
		if r.open[last]--; r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, cmp.Or(err, r.enter(field.Type, 1))
}

func (r *shallowReader) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	if list.Type == thrift.LIST { // nor has it lists of lists, whose ends would not show
		return list, errThrift
	}
	return list, cmp.Or(err, r.enter(list.Type, list.Size))
}
