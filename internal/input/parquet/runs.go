package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

var le = binary.LittleEndian

// unpack fills dst with integers of up to 32 bits, lowest bit first. src must be long enough.
func unpack[T uint8 | uint32](dst []T, src []byte, width int) {
	mask := uint64(1)<<width - 1
	i, at := 0, uint(0)
	for ; i < len(dst) && at/8+8 <= uint(len(src)); i, at = i+1, at+uint(width) {
		dst[i] = T(le.Uint64(src[at/8:at/8+8]) >> (at % 8) & mask)
	}
	var last [8]byte
	copy(last[:], src[at/8:])
	for word := le.Uint64(last[:]) >> (at % 8); i < len(dst); i, word = i+1, word>>width {
		dst[i] = T(word & mask)
	}
}

// decodeRuns fills dst from the hybrid of run-length and bit-packed encoding, and returns the
// highest value. The library's decoder has no limit, so that six bytes can ask it for 8 GiB.
func decodeRuns[T uint8 | uint32](dst []T, src []byte, width int) (highest T, err error) {
	for len(dst) > 0 {
		head, size := binary.Uvarint(src)
		n := int(min(head>>1, uint64(len(dst))))
		stored := min(n, 1)
		if head&1 == 1 { // the length counts groups of eight, and some writers do not pad the last one
			n = min(8*n, len(dst))
			stored = n
		}
		end := size + (stored*width+7)/8
		if size <= 0 || end > len(src) {
			return 0, errPage
		}
		unpack(dst[:stored], src[size:], width)
		for _, value := range dst[:stored] {
			highest = max(highest, value)
		}
		for ; stored < n; stored *= 2 {
			copy(dst[stored:n], dst[:stored])
		}
		dst, src = dst[n:], src[end:]
	}
	return highest, nil
}

// appendLevels decodes n levels, and counts those that are the highest allowed.
func appendLevels(levels []uint8, src []byte, n int, allowed uint8) (_ []uint8, atHighest int, err error) {
	levels, added := extend(levels, n)
	highest, err := decodeRuns(added, src, bits.Len8(allowed))
	if highest > allowed {
		err = errPage
	}
	return levels, bytes.Count(added, []byte{allowed}), err
}

// cutSized splits off the bytes whose length src starts with. Both parts are empty if they are not there.
func cutSized(src []byte) (sized, rest []byte) {
	if len(src) < 4 || int64(le.Uint32(src)) > int64(len(src)-4) {
		return nil, nil
	}
	end := 4 + int(le.Uint32(src))
	return src[4:end], src[end:]
}
