package parquet

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

// Whole files from pyarrow and polars are tested in package input. These are the cases they do not write.

func describe(f *field) string {
	var members []string
	for _, member := range f.members {
		members = append(members, describe(member))
	}
	switch {
	case f.isList:
		return "[" + members[0] + "]"
	case f.isLeaf():
		return f.name
	}
	return "{" + strings.Join(members, " ") + "}"
}

type element = format.SchemaElement

// node is a group, or without children a leaf of floats.
func node(name string, repetition format.FieldRepetitionType, children int32) element {
	e := element{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(children)}
	if children == 0 {
		e.Type = thrift.New(format.Float)
	}
	return e
}

func TestOlderLayoutsOfLists(t *testing.T) {
	const required, optional, repeated = format.Required, format.Optional, format.Repeated
	group := func(name string, children int32) element { return node(name, repeated, children) }
	leaf := func(name string, repetition format.FieldRepetitionType) element { return node(name, repetition, 0) }
	list := node("v", optional, 1)
	list.LogicalType.Value = &format.ListType{}
	for want, elements := range map[string][]element{
		"[standard]":    {list, group("list", 1), leaf("standard", optional)},
		"[twoLevels]":   {list, leaf("twoLevels", repeated)},
		"[bare]":        {leaf("bare", repeated)},
		"[{a b}]":       {list, group("element", 2), leaf("a", required), leaf("b", required)},
		"[{avro}]":      {list, group("array", 1), leaf("avro", required)},
		"[{thrift}]":    {list, group("v_tuple", 1), leaf("thrift", required)},
		"[{[repeats]}]": {list, group("list", 1), leaf("repeats", repeated)},
	} {
		s := schemaReader{elements: elements, guard: columnar.SchemaGuard{Limits: columnar.Limits{Columns: 9, Depth: 9}}}
		if f, err := s.read(place{depth: 1}); err != nil || describe(f) != want {
			t.Errorf("want %s; got %+v, %v", want, f, err)
		}
	}
}

func TestSchemaLimits(t *testing.T) {
	chain := []element{node("", 0, 1), node("", 0, 1), node("", 0, 1), node("", 0, 0)}
	for limits, want := range map[columnar.Limits]string{{Columns: 9, Depth: 2}: "nested more than 2", {Columns: 3, Depth: 9}: "more than 3 columns"} {
		s := schemaReader{elements: chain, guard: columnar.SchemaGuard{Limits: limits}}
		if _, err := s.read(place{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", limits, err)
		}
	}
}

// Each byte opens a struct or a list, in a field that the format does not have. Unfenced, these overflow the stack.
func TestEndlessNestingIsRefused(t *testing.T) {
	for _, bracket := range []byte{0xfc, 0x19} {
		footer := append([]byte{0xf0 | bracket&15}, bytes.Repeat([]byte{bracket}, 16<<20)...)
		if size, err := decodeThrift(footer, &format.FileMetaData{}); !errors.Is(err, errThrift) || size > 1<<12 {
			t.Errorf("%#x: read %d bytes, %v", bracket, size, err != nil)
		}
	}
}

func TestDeltasAreHeldToThePage(t *testing.T) {
	var text []byte
	offsets := []uint32{0}
	for i := range 100 { // each value repeats the one before
		text = append(text, bytes.Repeat([]byte("x"), 100*i)...)
		offsets = append(offsets, uint32(len(text)))
	}
	page, _ := decoders[format.DeltaByteArray].EncodeByteArray(nil, text, offsets)
	budget := columnar.Budget(len(text) / 2)
	r := pageReader{leaf: &field{physical: format.ByteArray}, budget: &budget}
	if _, err := r.appendValues(nil, format.DeltaByteArray, page, 99); !errors.Is(err, errPage) {
		t.Errorf("a wrong count gave %v", err)
	}
	if _, err := r.appendValues(nil, format.DeltaByteArray, page, 100); !errors.Is(err, columnar.ErrExpands) {
		t.Errorf("%d bytes that come to %d gave %v", len(page), len(text), err)
	}
}

func TestUnpackAtEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range 33 {
		got := make([]uint32, 100)
		src := make([]byte, (len(got)*width+7)/8)
		for i := range src {
			src[i] = byte(random.Uint32())
		}
		unpack(got, src, width)
		for i, value := range got {
			var want uint32
			for bit := range width {
				at := i*width + bit
				want |= uint32(src[at/8]>>(at%8)&1) << bit
			}
			if value != want {
				t.Fatalf("width %d: value %d is %#x, want %#x", width, i, value, want)
			}
		}
	}
}

func TestTextsOfEveryLengthInEveryEncoding(t *testing.T) {
	var text []byte
	offsets := []uint32{0}
	for n := range 30 {
		text = append(text, "abcdefghijklmnopqrstuvwxyz0123"[:n]...)
		offsets = append(offsets, uint32(len(text)))
	}
	for _, e := range []format.Encoding{format.Plain, format.DeltaLengthByteArray, format.DeltaByteArray} {
		page, _ := decoders[e].EncodeByteArray(nil, text, offsets)
		budget := columnar.Budget(1 << 20)
		r := pageReader{leaf: &field{physical: format.ByteArray}, budget: &budget}
		views, err := r.appendValues(nil, e, page, 30)
		if err != nil {
			t.Fatal(err)
		}
		a := array.NewBinaryViewData(columnar.NewData(arrow.BinaryTypes.BinaryView, 30, nil, append([][]byte{views}, r.texts...)...))
		for n := range 30 {
			if !bytes.Equal(a.Value(n), text[offsets[n]:offsets[n+1]]) {
				t.Errorf("%v: text %d is %q", e, n, a.Value(n))
			}
		}
		for cut := 0; cut < len(page) && e == format.Plain; cut++ {
			if _, err := r.appendValues(nil, e, page[:cut], 30); !errors.Is(err, errPage) {
				t.Errorf("%d of %d bytes gave %v", cut, len(page), err)
			}
		}
	}
}
