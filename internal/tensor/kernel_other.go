//go:build !(amd64 || arm64) || purego

package tensor

var fastest kernel = portable
