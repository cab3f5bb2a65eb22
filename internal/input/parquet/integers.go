package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

var le = binary.LittleEndian

// unpack fills dst with integers of width bits, lowest bit first. src must be long enough.
func unpack[T uint8 | uint32 | uint64](dst []T, src []byte, width int) {
	mask, i := uint64(1)<<width-1, 0
	if width > 0 && width <= 56 { // then one load of eight bytes holds a whole value
		for quick := min(len(dst), (len(src)-8)*8/width); i < quick; i++ {
			at := uint(i * width)
			dst[i] = T(le.Uint64(src[at/8:]) >> (at % 8) & mask)
		}
	}
	for ; i < len(dst); i++ {
		var window [9]byte
		at := i * width
		copy(window[:], src[at/8:])
		dst[i] = T((le.Uint64(window[:])>>(at%8) | uint64(window[8])<<(64-at%8)) & mask)
	}
}

// decodeRuns fills dst from the hybrid of run-length and bit-packed encoding, and returns the
// highest value.
func decodeRuns[T uint8 | uint32](dst []T, src []byte, width int) (highest T, err error) {
	for c := (cursor{data: src}); len(dst) > 0; {
		head := c.varint()
		n := int(min(head>>1, uint64(len(dst))))
		if head&1 == 0 {
			value := T(c.fixed(uint64(width+7) / 8))
			dst[0], highest = value, max(highest, value)
			for filled := 1; filled < n; filled *= 2 {
				copy(dst[filled:n], dst[:filled])
			}
		} else {
			// The length counts groups of eight. Some writers do not pad the last one.
			n = min(8*n, len(dst))
			packed := c.data
			if c.take(uint64(n*width+7) / 8); c.broken {
				return 0, errPage
			}
			unpack(dst[:n], packed, width)
			for _, value := range dst[:n] {
				highest = max(highest, value)
			}
		}
		if c.broken {
			return 0, errPage
		}
		dst = dst[n:]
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

// decodeDeltas reads n integers in the DELTA_BINARY_PACKED encoding. They wrap round on overflow,
// so the low 32 bits are right for 32-bit integers too.
func decodeDeltas(c *cursor, n int) ([]uint64, error) {
	const maxBlock = 1 << 30
	blockSize, miniblocks, count, first := c.varint(), c.varint(), c.varint(), c.zigzag()
	if c.broken || count != uint64(n) || blockSize == 0 || blockSize > maxBlock || miniblocks == 0 || miniblocks > blockSize ||
		blockSize%(8*miniblocks) != 0 {
		return nil, errPage
	}
	values, size := make([]uint64, n), blockSize/miniblocks
	values[0] = uint64(first)
	for done := 1; done < n; {
		least, widths := uint64(c.zigzag()), c.take(miniblocks)
		for i := 0; i < len(widths) && done < n; i++ {
			width, deltas, packed := int(widths[i]), values[done:min(n, done+int(size))], c.data
			if width > 64 || len(packed) < (len(deltas)*width+7)/8 {
				return nil, errPage
			}
			c.take(min(size/8*uint64(width), uint64(len(packed))))
			unpack(deltas, packed, width)
			for range deltas {
				values[done] += values[done-1] + least
				done++
			}
		}
		if c.broken {
			return nil, errPage
		}
	}
	return values, nil
}
