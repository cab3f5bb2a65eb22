//go:build !amd64

package delimited

func noteMarks(marks []int32, text []byte, delimiter byte) int {
	return noteMarksByWord(marks, text, delimiter)
}
