package delimited

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestMarksAreWhereALoopOverBytesFindsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		delimiter, text, share := ",;\t|"[random.IntN(4)], make([]byte, random.IntN(400)), random.IntN(5)
		var want []int32
		for i := range text {
			if text[i] = byte(random.IntN(256)); random.IntN(4) < share {
				text[i] = delimiter
			}
			if i < len(text)/64*64 && (text[i] == delimiter || text[i] <= '\r') {
				want = append(want, int32(i))
			}
		}
		for _, note := range []func([]int32, []byte, byte) int{noteMarks, noteMarksByWord} {
			marks := make([]int32, len(text)+spareMarks+1)
			if n := note(marks[:len(marks)-1], text, delimiter); !slices.Equal(marks[:n], want) || marks[len(marks)-1] != 0 {
				t.Fatalf("%q in %q: got %v, want %v", delimiter, text, marks, want)
			}
		}
	}
}

func BenchmarkMarks(b *testing.B) {
	rows := &block{text: []byte(strings.Repeat("mmlu/biology/q0123456,1,-0.25,g17,A\n", 400))}
	b.SetBytes(int64(len(rows.text)))
	for b.Loop() {
		rows.findMarks(',')
	}
}
