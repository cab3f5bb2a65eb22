//go:build !amd64 || purego

package tensor

func assemblySweepers() []sweeper { return nil }
