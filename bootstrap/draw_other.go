//go:build !amd64 || purego

package bootstrap

import "github.com/sbstat/sbstat/internal/random"

func drawPairs(counts []int32, s random.Stream) random.Stream { return drawPairsInGo(counts, s) }
