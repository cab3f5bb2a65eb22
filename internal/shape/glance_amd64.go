//go:build !purego

package shape

import "golang.org/x/sys/cpu"

// next returns the first stretch of a text, from a place on, in which a word may end. That place is at least the
// farthest of g.back.
func (g *glance) next(text string, from int) (start, end int) {
	if !cpu.X86.HasAVX2 {
		return from, len(text)
	}
	start = glanceAVX2(g, text, from)
	return start, min(start+32, len(text))
}

// glanceAVX2 passes over groups of 32 bytes until one may hold a word's end, or fewer are left.
//
//go:noescape
func glanceAVX2(tables *glance, text string, from int) int
