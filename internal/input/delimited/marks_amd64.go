//go:build !purego

package delimited

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

func noteMarks(marks []int32, text []byte, delimiter byte) int {
	if !hasAVX2 || len(text) < 64 {
		return noteMarksByWord(marks, text, delimiter)
	}
	_ = marks[len(text)+spareMarks-1]
	return noteMarksAVX2(&marks[0], &text[0], len(text)&^63, delimiter)
}

//go:noescape
func noteMarksAVX2(marks *int32, text *byte, n int, delimiter byte) int
