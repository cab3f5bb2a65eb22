//go:build !amd64 || purego

package tensor

var fastest kernel = portable
