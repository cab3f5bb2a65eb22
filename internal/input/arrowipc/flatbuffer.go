package arrowipc

import (
	"encoding/binary"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

var le = binary.LittleEndian

// A flatbuffer is a piece of metadata. Reading outside it yields zeros and marks it as broken, so
// callers check once, with err, after many reads.
type flatbuffer struct {
	data   []byte
	broken bool
}

// An object is a table in a flatbuffer. One that is absent has only default fields.
type object struct {
	*flatbuffer
	at int64
}

func root(data []byte) object {
	b := &flatbuffer{data: data}
	o := object{b, b.follow(0)}
	b.broken = b.broken || o.at == 0
	return o
}

func (b *flatbuffer) err() error {
	if b.broken {
		return columnar.Damaged("its metadata is malformed")
	}
	return nil
}

func (b *flatbuffer) slice(at, n int64) []byte {
	if !columnar.Within(at, n, int64(len(b.data))) {
		b.broken = true
		return nil
	}
	return b.data[at : at+n]
}

// signed reads a little-endian integer of 1, 2, 4 or 8 bytes. It is 0 for no bytes.
func signed(b []byte) int64 {
	switch len(b) {
	case 1:
		return int64(int8(b[0]))
	case 2:
		return int64(int16(le.Uint16(b)))
	case 4:
		return int64(int32(le.Uint32(b)))
	case 8:
		return int64(le.Uint64(b))
	}
	return 0
}

func (b *flatbuffer) unsigned(at, size int64) int64 {
	return signed(b.slice(at, size)) & (1<<(8*size) - 1)
}

func (b *flatbuffer) follow(at int64) int64 { return at + b.unsigned(at, 4) }

// field returns the position of the field in a slot, or 0 if it is absent.
func (o object) field(slot int64) int64 {
	if o.at == 0 {
		return 0
	}
	vtable, entry := o.at-signed(o.slice(o.at, 4)), 4+2*slot
	if entry >= o.unsigned(vtable, 2) {
		return 0
	}
	if offset := o.unsigned(vtable+entry, 2); offset != 0 {
		return o.at + offset
	}
	return 0
}

func (o object) integer(slot, size, otherwise int64) int64 {
	if at := o.field(slot); at != 0 {
		return signed(o.slice(at, size))
	}
	return otherwise
}

func (o object) child(slot int64) object {
	if at := o.field(slot); at != 0 {
		return object{o.flatbuffer, o.follow(at)}
	}
	return object{o.flatbuffer, 0}
}

// vector returns the bytes of a vector of structs of the given size, or of a string.
func (o object) vector(slot, size int64) []byte {
	v := o.child(slot)
	if v.at == 0 {
		return nil
	}
	return o.slice(v.at+4, size*o.unsigned(v.at, 4))
}

// children yields a vector of objects.
func (o object) children(slot int64) func(yield func(object) bool) {
	return func(yield func(object) bool) {
		first, size := o.child(slot).at+4, int64(len(o.vector(slot, 4)))
		for at := first; at < first+size && yield(object{o.flatbuffer, o.follow(at)}); {
			at += 4
		}
	}
}
