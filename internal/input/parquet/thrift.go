package parquet

import "encoding/binary"

// A cursor reads from a slice. Reading past the end yields zeros and marks it as broken, so callers
// check once after many reads.
type cursor struct {
	data   []byte
	broken bool
}

func (c *cursor) fail() { c.data, c.broken = nil, true }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)) {
		c.fail()
		return nil
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

// fixed reads an unsigned little-endian integer of up to 8 bytes.
func (c *cursor) fixed(size uint64) (x uint64) {
	for i, b := range c.take(size) {
		x |= uint64(b) << (8 * i)
	}
	return x
}

func (c *cursor) varint() uint64 {
	x, n := binary.Uvarint(c.data)
	if n <= 0 {
		c.fail()
		return 0
	}
	c.data = c.data[n:]
	return x
}

func (c *cursor) zigzag() int64 {
	x := c.varint()
	return int64(x>>1) ^ -int64(x&1)
}

// A thrift reads Thrift's compact protocol. It allocates nothing on the word of a length.
type thrift struct {
	cursor
	next  byte // the type of the value at the cursor, or 0 once it has been read
	depth int
}

// The types of the compact protocol.
const (
	thriftTrue = iota + 1
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
	thriftUUID
)

func newThrift(data []byte) *thrift { return &thrift{cursor: cursor{data: data}, next: thriftStruct} }

// expect returns the next value's type, which must lie in the given range, and marks it as read.
func (t *thrift) expect(from, to byte) byte {
	typ := t.next
	if t.next = 0; typ < from || typ > to {
		t.fail()
	}
	return typ
}

func (t *thrift) boolean() bool { return t.expect(thriftTrue, thriftFalse) == thriftTrue }

func (t *thrift) integer() int64 {
	if t.expect(thriftByte, thriftI64) == thriftByte {
		return int64(int8(t.fixed(1)))
	}
	return t.zigzag()
}

func (t *thrift) binary() []byte {
	t.expect(thriftBinary, thriftBinary)
	return t.take(t.varint())
}

// value lets read take a value of the given type, and skips it if read does not.
func (t *thrift) value(typ byte, read func()) {
	const maxDepth = 32 // Parquet's structures nest about ten deep
	if t.depth++; t.depth > maxDepth || typ == 0 {
		t.fail()
	} else {
		t.next = typ
		read()
		t.skip()
	}
	t.depth--
}

// element is value inside a list or map, where a boolean takes a byte of its own.
func (t *thrift) element(typ byte, read func()) {
	if typ == thriftTrue || typ == thriftFalse {
		typ = thriftByte
	}
	t.value(typ, read)
}

// fields reads a struct, and calls read with the cursor at each field's value.
func (t *thrift) fields(read func(id int64)) {
	t.expect(thriftStruct, thriftStruct)
	for id := int64(0); ; {
		head := byte(t.fixed(1))
		if head == 0 {
			return
		}
		if id += int64(head >> 4); head>>4 == 0 {
			id = t.zigzag()
		}
		t.value(head&15, func() { read(id) })
	}
}

// list calls read with the cursor at each element.
func (t *thrift) list(read func()) {
	t.expect(thriftList, thriftSet)
	head := byte(t.fixed(1))
	n := uint64(head >> 4)
	if n == 15 {
		n = t.varint()
	}
	for ; n > 0 && !t.broken; n-- {
		t.element(head&15, read)
	}
}

func (t *thrift) skip() {
	switch t.next {
	case 0, thriftTrue, thriftFalse:
	case thriftByte, thriftI16, thriftI32, thriftI64:
		t.integer()
	case thriftDouble:
		t.take(8)
	case thriftUUID:
		t.take(16)
	case thriftBinary:
		t.binary()
	case thriftList, thriftSet:
		t.list(func() {})
	case thriftStruct:
		t.fields(func(int64) {})
	case thriftMap:
		if n := t.varint(); n > 0 {
			for types := byte(t.fixed(1)); n > 0 && !t.broken; n-- {
				t.element(types>>4, func() {})
				t.element(types&15, func() {})
			}
		}
	default:
		t.fail()
	}
	t.next = 0
}
