//go:build !purego

package bootstrap

import (
	"math"

	"golang.org/x/sys/cpu"

	"github.com/sbstat/sbstat/internal/random"
)

// batch is how many indices are worked out, with AVX-512, while as many earlier ones are counted.
const batch = 256

// drawPairs is drawPairsInGo, for which the compiler writes over twice as many instructions.
func drawPairs(counts []int32, s random.Stream) random.Stream {
	pairs := len(counts) / 2
	if len(counts) >= batch && len(counts) <= math.MaxUint32 && cpu.X86.HasAVX512F {
		s, pairs = drawBatches(counts, s, len(counts)/batch), len(counts)%batch/2
	}
	return drawEachPair(counts, s, pairs)
}

//go:noescape
func drawEachPair(counts []int32, s random.Stream, pairs int) random.Stream

//go:noescape
func drawBatches(counts []int32, s random.Stream, batches int) random.Stream
