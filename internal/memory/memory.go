// Package memory allocates large arrays.
package memory

import "unsafe"

// Make is make([]T, length, capacity) for an array that may be large and will soon be filled. Taking
// fresh memory from the system 4 kB at a time can cost more than the work that fills it, so on Linux
// Make asks for huge pages, as numpy does.
func Make[T any](length, capacity int) []T {
	const large = 1 << 20
	values := make([]T, length, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(*new(T)); size >= large {
		adviseHugePages(uintptr(unsafe.Pointer(unsafe.SliceData(values))), size)
	}
	return values
}

// Zeros is Make without spare room.
func Zeros[T any](n int) []T { return Make[T](n, n) }
