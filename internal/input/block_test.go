package input

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

// Ordinary rows are read in blocks, of which a chunk of under 64 bytes holds none. So these compare
// reading by blocks with reading row by row.
func TestBlocksOfRowsReadAsSingleRowsDo(t *testing.T) {
	oddRows := []string{
		"", ",,", " , ,", "```,,", "a,s,b", "A,S,B", "x,1,2,", "x,1,2,,", `"x,y",1,"2"`, "\"x\ny\",1,2", `x"y,1,2`,
		",1,2", " x , 1 , 2 ", "x,,", "x,NA,'=1", "x\ty,1e-3,\x00", "caf\xe9,−1,\xe9", "x,1,2\rx,3,4", "x,1,2\r",
		"\ufeffa,s,b", "Total,1,2",
	}
	badRows := []string{"x,1", "x,1,2,3", "s,a,b", "x,one,2", "x,5%,2", "x,1\r,2", "x\n1,2", "x\x001,2"}
	kit.Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		rows := []string{"a,s,b"}
		for i := range 50 + r.IntN(1+r.IntN(1500)) {
			rows = append(rows, fmt.Sprintf("%d,%.*f,%d", i%12, r.IntN(18), r.NormFloat64(), r.IntN(2)))
		}
		for range r.IntN(4) {
			rows = slices.Insert(rows, 1+r.IntN(len(rows)), oddRows[r.IntN(len(oddRows))])
		}
		if r.IntN(4) == 0 {
			rows = slices.Insert(rows, 1+r.IntN(len(rows)), badRows[r.IntN(len(badRows))])
		}
		content := strings.Join(append(rows, ""), []string{"\n", "\r\n"}[r.IntN(2)])
		content = strings.ReplaceAll(content, ",", []string{",", "\t", ";"}[r.IntN(3)])
		checkChunkSize(t, content, "", 60)
	})
}
