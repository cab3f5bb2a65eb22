//go:build !purego

package auroc

import "golang.org/x/sys/cpu"

// firstTotals does the start of runningTotals' work, eight counts at a time, and says how many it has done.
func firstTotals(counts []int32) (done int, total int32) {
	if len(counts) < 8 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	return len(counts) / 8 * 8, totalsAVX2(&counts[0], len(counts)/8)
}

//go:noescape
func totalsAVX2(counts *int32, eights int) (total int32)
