//go:build !amd64 || purego

package tensor

func interleaveFours([]float32, Matrix) (done int) { return 0 }
