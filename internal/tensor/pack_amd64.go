//go:build !purego

package tensor

import "golang.org/x/sys/cpu"

// interleaveFours does the start of interleave's work, four values of eight rows at a time, and says how many
// values of each row it has done.
func interleaveFours(panel []float32, rows Matrix) (done int) {
	if !cpu.X86.HasAVX {
		return 0
	}
	_, done = panel[:tileCols*rows.Cols], rows.Cols/4*4
	for from := 0; from < done; from += interleaved {
		for j := 0; j < tileCols; j += 8 {
			eight := rows.Slice(j, j+8)
			transposeAVX(&panel[from*tileCols+j], &eight.Data[from], rows.Cols, min(interleaved, done-from)/4)
		}
	}
	return done
}

//go:noescape
func transposeAVX(panel, rows *float32, stride, fours int)
