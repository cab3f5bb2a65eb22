//go:build !purego

package bootstrap

import "github.com/sbstat/sbstat/internal/random"

// drawPairs is drawPairsInGo, for which the compiler writes over twice as many instructions.
//
//go:noescape
func drawPairs(counts []int32, s random.Stream) random.Stream
