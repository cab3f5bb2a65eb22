package arrowipc

import (
	"maps"
	"math"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

// A batch says where the buffers of a record batch lie.
type batch struct {
	rows         int64
	nodes        []byte // a length and a null count for each field
	buffers      []byte // an offset and a length for each buffer
	extra        []int  // extra[i] is the number of data buffers that the first i view fields have
	codec        columnar.Codec
	body         int64
	dictionaries map[int64]*dictionary // those in force
}

// A message is one framed piece of a stream.
type message struct {
	kind, version int64
	header        object
	body, end     int64
}

// The members of the MessageHeader union. A stream's end marker is given the kind endOfStream.
const (
	endOfStream = iota
	schemaMessage
	dictionaryMessage
	batchMessage
)

func (f *File) readMessage(at int64) (message, error) {
	prefix, err := f.src.Bytes(at, 4)
	if err == nil && signed(prefix) == -1 { // writers since Arrow 0.15 put a marker before the length
		at += 4
		prefix, err = f.src.Bytes(at, 4)
	}
	if err != nil || signed(prefix) == 0 {
		return message{end: at + 4}, err
	}
	metadata, err := f.src.Bytes(at+4, signed(prefix))
	if err != nil {
		return message{}, err
	}
	o := root(metadata)
	m := message{
		version: o.integer(0, 2, 0),
		kind:    o.integer(1, 1, 0),
		header:  o.child(2),
		body:    at + 4 + int64(len(metadata)),
	}
	size := o.integer(3, 8, 0)
	if m.kind < schemaMessage || m.kind > batchMessage || m.header.at == 0 {
		return message{}, columnar.Damaged("the message at byte %d is not part of a table", at)
	}
	if !columnar.Within(m.body, size, f.src.Size) {
		return message{}, columnar.Damaged("it ends inside a record batch")
	}
	m.end = m.body + size
	return m, o.err()
}

// add takes in a dictionary or record batch.
func (f *File) add(m message) error {
	switch m.kind {
	case dictionaryMessage:
		return f.addDictionary(m)
	case batchMessage:
		b, err := parseBatch(m, m.header, &f.schema.layout)
		if err == nil && b.rows > 0 {
			b.dictionaries, f.dictionariesShared = f.dictionaries, true
			f.batches = append(f.batches, b)
		}
		return err
	}
	return columnar.Damaged("a record batch was expected before byte %d", m.end)
}

func (f *File) addDictionary(m message) error {
	id, isDelta := m.header.integer(0, 8, 0), m.header.integer(2, 1, 0) != 0
	l, d := f.schema.dictionaries[id], f.dictionaries[id]
	if l == nil || isDelta && d == nil {
		return columnar.Damaged("a dictionary belongs to no column")
	}
	b, err := parseBatch(m, m.header.child(1), l)
	if err != nil {
		return err
	}
	if !isDelta {
		// Earlier batches keep the dictionary that this one replaces.
		if f.dictionariesShared {
			if err := f.budget.Spend(int64(len(f.dictionaries)), 32); err != nil {
				return err
			}
			f.dictionaries, f.dictionariesShared = maps.Clone(f.dictionaries), false
		}
		d = &dictionary{field: l.fields[0]}
		f.dictionaries[id] = d
	}
	// b gets no dictionaries of its own, so a dictionary cannot refer to itself.
	d.batches = append(d.batches, b)
	return nil
}

// parseBatch checks that a batch has the entries that its fields need, and that they lie in its body.
func parseBatch(m message, o object, l *layout) (*batch, error) {
	b := &batch{
		rows:    o.integer(0, 8, 0),
		nodes:   o.vector(1, 16),
		buffers: o.vector(2, 16),
		extra:   []int{0},
		body:    m.body,
	}
	sound := true
	if compression := o.child(3); compression.at != 0 {
		b.codec, sound = map[int64]columnar.Codec{0: columnar.LZ4Frame, 1: columnar.Zstd}[compression.integer(0, 1, 0)]
	}
	for counts, total := o.vector(4, 8), 0; len(counts) > 0; counts = counts[8:] {
		sound = sound && le.Uint64(counts) <= uint64(len(b.buffers))
		total += int(le.Uint64(counts))
		b.extra = append(b.extra, total)
	}
	if o.broken || !sound || len(b.nodes) != 16*l.total.nodes || len(b.extra) != 1+l.total.views ||
		len(b.buffers) != 16*(l.total.buffers+b.extra[l.total.views]) {
		return nil, columnar.Damaged("a record batch does not match the schema")
	}
	sound = b.rows >= 0 && b.rows <= math.MaxInt32
	for i := range l.total.nodes {
		length, nulls := pair(b.nodes, i)
		sound = sound && nulls >= 0 && nulls <= length && length <= maxLength
	}
	for _, f := range l.fields {
		sound = sound && b.length(f) == b.rows
	}
	for i := range len(b.buffers) / 16 {
		offset, size := pair(b.buffers, i)
		sound = sound && columnar.Within(offset, size, m.end-m.body)
	}
	if !sound {
		return nil, columnar.Damaged("the lengths in a record batch do not agree")
	}
	return b, nil
}

// maxLength is far beyond any array's, and keeps sizes in bytes from overflowing.
const maxLength = 1 << 48

func pair(list []byte, i int) (first, second int64) {
	return signed(list[16*i : 16*i+8]), signed(list[16*i+8 : 16*i+16])
}

func (b *batch) length(f *field) int64 {
	length, _ := pair(b.nodes, f.first.nodes)
	return length
}

// A stored is one buffer as it lies in the file.
type stored struct {
	offset, size int64
	codec        columnar.Codec
	decoded      int64 // its size once decompressed
}

// locate finds f's i-th buffer, which must hold n items of the given size.
func (r *reader) locate(f *field, i int, n, size int64) (stored, error) {
	s := stored{codec: r.codec}
	s.offset, s.size = pair(r.buffers, f.first.buffers+r.extra[f.first.views]+i)
	s.offset, s.decoded = s.offset+r.body, s.size
	if s.size == 0 {
		s.codec = columnar.Uncompressed
	}
	if s.codec != columnar.Uncompressed {
		prefix, err := r.src.Bytes(s.offset, 8)
		if err != nil {
			return s, err
		}
		s.offset, s.size, s.decoded = s.offset+8, s.size-8, signed(prefix)
		if s.decoded == -1 { // the writer found compression not worth while
			s.codec, s.decoded = columnar.Uncompressed, s.size
		}
	}
	const bestRatio = 1 << 15 // zstd needs 4 bytes for a block of 128 KiB
	if s.size < 0 || s.decoded < 0 || s.decoded/bestRatio > s.size || size > 0 && n > s.decoded/size {
		return s, columnar.Damaged("a buffer has the wrong size for its values")
	}
	return s, nil
}

// buffer reads f's i-th buffer, which must hold n items of the given size.
func (r *reader) buffer(f *field, i int, n, size int64) ([]byte, error) {
	s, err := r.locate(f, i, n, size)
	if err == nil {
		err = r.budget.Spend(s.decoded, 1)
	}
	if err != nil {
		return nil, err
	}
	data, err := r.src.BytesIn(r.space, s.offset, s.size)
	if err != nil || s.codec == columnar.Uncompressed {
		return data, err
	}
	decoded := r.space.Take(s.decoded)
	return decoded, s.codec.Decode(decoded, data)
}
