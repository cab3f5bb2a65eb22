package parquet

// The structures here are the parts of parquet.thrift that a reader needs, and the numbers in their
// methods are its field ids.

type footer struct {
	schema []element
	rows   int64
	groups []rowGroup
}

func (f *footer) read(t *thrift, maxElements int) {
	t.fields(func(id int64) {
		switch id {
		case 2:
			t.list(func() {
				if e := readElement(t); len(f.schema) <= maxElements {
					f.schema = append(f.schema, e)
				}
			})
		case 3:
			f.rows = t.integer()
		case 4:
			t.list(func() {
				if g := readRowGroup(t); g.rows != 0 {
					f.groups = append(f.groups, g)
				}
			})
		}
	})
}

// The physical types.
const (
	typeBoolean = iota
	typeInt32
	typeInt64
	typeInt96
	typeFloat
	typeDouble
	typeBytes
	typeFixed
)

// The kinds of repetition.
const (
	required = iota
	optional
	repeated
)

// The members of the LogicalType union that change how a value reads.
const (
	logicalString    = 1
	logicalMap       = 2
	logicalList      = 3
	logicalDecimal   = 5
	logicalDate      = 6
	logicalTime      = 7
	logicalTimestamp = 8
	logicalInteger   = 10
	logicalFloat16   = 15
)

// An element is a node of the schema.
type element struct {
	name                                   string
	physical, length, repetition, children int64
	annotation
}

// An annotation is a logical type.
type annotation struct {
	logical  int64
	scale    int64
	unit     int64 // 1, 2, 3 for milli-, micro- and nanoseconds
	utc      bool
	unsigned bool
}

func readElement(t *thrift) element {
	e, converted, scale := element{physical: -1}, int64(-1), int64(0)
	t.fields(func(id int64) {
		switch id {
		case 1:
			e.physical = t.integer()
		case 2:
			e.length = t.integer()
		case 3:
			e.repetition = t.integer()
		case 4:
			e.name = string(t.binary())
		case 5:
			e.children = t.integer()
		case 6:
			converted = t.integer()
		case 7:
			scale = t.integer()
		case 10:
			t.fields(func(logical int64) { e.annotation = readAnnotation(t, logical) })
		}
	})
	if e.logical == 0 {
		e.annotation = fromConverted(converted, scale)
	}
	return e
}

func readAnnotation(t *thrift, logical int64) annotation {
	a := annotation{logical: logical}
	isTime := logical == logicalTime || logical == logicalTimestamp
	t.fields(func(id int64) {
		switch {
		case logical == logicalDecimal && id == 1:
			a.scale = t.integer()
		case logical == logicalInteger && id == 2:
			a.unsigned = !t.boolean()
		case isTime && id == 1:
			a.utc = t.boolean()
		case isTime && id == 2:
			t.fields(func(unit int64) { a.unit = unit })
		}
	})
	return a
}

// fromConverted translates the ConvertedType that older writers give.
func fromConverted(converted, scale int64) annotation {
	switch converted {
	case 0:
		return annotation{logical: logicalString}
	case 1, 2:
		return annotation{logical: logicalMap}
	case 3:
		return annotation{logical: logicalList}
	case 5:
		return annotation{logical: logicalDecimal, scale: scale}
	case 6:
		return annotation{logical: logicalDate}
	case 7, 8:
		return annotation{logical: logicalTime, unit: converted - 6}
	case 9, 10:
		return annotation{logical: logicalTimestamp, unit: converted - 8, utc: true}
	case 11, 12, 13, 14:
		return annotation{logical: logicalInteger, unsigned: true}
	}
	return annotation{}
}

type rowGroup struct {
	rows   int64
	chunks []chunk // one for each leaf of the schema
}

func readRowGroup(t *thrift) (g rowGroup) {
	t.fields(func(id int64) {
		switch id {
		case 1:
			t.list(func() { g.chunks = append(g.chunks, readChunk(t)) })
		case 3:
			g.rows = t.integer()
		}
	})
	return g
}

// A chunk is one leaf's pages in one row group.
type chunk struct {
	physical, codec int64
	values          int64 // nulls and empty lists included
	offset, size    int64
	elsewhere       bool // in another file, or encrypted
}

func readChunk(t *thrift) (c chunk) {
	before := len(t.data)
	t.fields(func(id int64) {
		switch id {
		case 1:
			c.elsewhere = len(t.binary()) > 0
		case 3:
			c.readMetadata(t)
		case 8:
			c.elsewhere = true
		}
	})
	// The required fields take more than this. A footer of empty chunks would swell in memory.
	if before-len(t.data) < 12 {
		t.fail()
	}
	return c
}

func (c *chunk) readMetadata(t *thrift) {
	t.fields(func(id int64) {
		switch id {
		case 1:
			c.physical = t.integer()
		case 4:
			c.codec = t.integer()
		case 5:
			c.values = t.integer()
		case 7:
			c.size = t.integer()
		case 9, 11: // the first data page and the dictionary page; some writers give 0 for none
			if offset := t.integer(); offset > 0 && (c.offset == 0 || offset < c.offset) {
				c.offset = offset
			}
		}
	})
}

// The kinds of page.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

type pageHeader struct {
	kind, size, storedSize int64
	checksum               uint32
	hasChecksum            bool
	values, encoding       int64

	levelEncodings [2]int64 // of a dataPage: repetition, then definition
	levelSizes     [2]int64 // of a dataPageV2: the same
	uncompressed   bool     // of a dataPageV2
}

func (h *pageHeader) read(t *thrift) {
	t.fields(func(id int64) {
		switch id {
		case 1:
			h.kind = t.integer()
		case 2:
			h.size = t.integer()
		case 3:
			h.storedSize = t.integer()
		case 4:
			h.checksum, h.hasChecksum = uint32(t.integer()), true
		case 5:
			readIntegers(t, &h.values, &h.encoding, &h.levelEncodings[1], &h.levelEncodings[0])
		case 7:
			readIntegers(t, &h.values, &h.encoding)
		case 8:
			h.readV2(t)
		}
	})
}

func (h *pageHeader) readV2(t *thrift) {
	t.fields(func(id int64) {
		switch id {
		case 1:
			h.values = t.integer()
		case 4:
			h.encoding = t.integer()
		case 5, 6:
			h.levelSizes[6-id] = t.integer()
		case 7:
			h.uncompressed = !t.boolean()
		}
	})
}

// readIntegers reads the first fields of a struct.
func readIntegers(t *thrift, fields ...*int64) {
	t.fields(func(id int64) {
		if id >= 1 && id <= int64(len(fields)) {
			*fields[id-1] = t.integer()
		}
	})
}
