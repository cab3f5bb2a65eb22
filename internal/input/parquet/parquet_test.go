package parquet

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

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

func TestOlderLayoutsOfLists(t *testing.T) {
	leaf := func(name string, repetition int64) element {
		return element{name: name, repetition: repetition, physical: typeFloat}
	}
	group := func(name string, children int64) element {
		return element{name: name, repetition: repeated, children: children}
	}
	list := element{name: "v", repetition: optional, children: 1, annotation: annotation{logical: logicalList}}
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
	chain := []element{{children: 1}, {children: 1}, {children: 1}, {physical: typeFloat}}
	for limits, want := range map[columnar.Limits]string{{Columns: 9, Depth: 2}: "nested more than 2", {Columns: 3, Depth: 9}: "more than 3 columns"} {
		s := schemaReader{elements: chain, guard: columnar.SchemaGuard{Limits: limits}}
		if _, err := s.read(place{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", limits, err)
		}
	}
	nested := newThrift(bytes.Repeat([]byte{0x10 | thriftStruct}, 1<<20))
	if nested.skip(); !nested.broken {
		t.Error("endlessly nested structs were read")
	}
}

func TestUnpackAtEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range 65 {
		got := make([]uint64, 100)
		src := make([]byte, (len(got)*width+7)/8)
		for i := range src {
			src[i] = byte(random.Uint32())
		}
		unpack(got, src, width)
		for i, value := range got {
			var want uint64
			for bit := range width {
				at := i*width + bit
				want |= uint64(src[at/8]>>(at%8)&1) << bit
			}
			if value != want {
				t.Fatalf("width %d: value %d is %#x, want %#x", width, i, value, want)
			}
		}
	}
}
