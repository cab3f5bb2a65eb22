//go:build !amd64 || purego

package delimited

func noteMarks(marks []int32, text []byte, delimiter byte) int {
	return noteMarksByWord(marks, text, delimiter)
}
