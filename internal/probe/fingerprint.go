package probe

import (
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Fingerprint returns a hash of a vector's bits, by which a repeat of it can be recognised.
// Saved directions hold these, so it must never change.
func Fingerprint(x []float32) uint64 {
	return xxh3.Hash(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*len(x)))
}

// Sample returns up to 256 distinct fingerprints. They are the smallest, so the same vectors give
// the same sample in any order.
func Sample(fingerprints []uint64) []uint64 {
	distinct := slices.Compact(slices.Sorted(slices.Values(fingerprints)))
	return slices.Clone(distinct[:min(256, len(distinct))])
}
