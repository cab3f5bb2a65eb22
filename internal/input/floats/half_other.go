//go:build !amd64

package floats

// decodeHalves converts as many values as the processor can in bulk, and returns their number.
func decodeHalves([]float32, []byte) int { return 0 }
