//go:build !amd64 || purego

package shape

func (*glance) next(text string, from int) (start, end int) { return from, len(text) }
