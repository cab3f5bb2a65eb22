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

// A window is up to eight positives in a row whose places lie within eight of each other, so that one shuffle
// looks them all up.
type window struct {
	first       uint32   // among the stratum's items
	low, high   uint32   // where the eight totals start that below, and upTo, pick from
	below, upTo [8]uint8 // the highest bit is set for each positive that there is
}

func (p *placements) intoWindows() (windows []window) {
	last := p.negatives + len(p.below) - 8
	if last < 0 || !cpu.X86.HasAVX2 {
		return nil
	}
	for i := 1; i < len(p.below); {
		w := window{first: uint32(p.negatives + i)}
		w.low, w.high = min(p.below[i], uint32(last)), min(p.upTo[i], uint32(last))
		for k := 0; k < 8 && i < len(p.below) && max(p.below[i]-w.low, p.upTo[i]-w.high) < 8; k, i = k+1, i+1 {
			w.below[k], w.upTo[k] = 0x80|uint8(p.below[i]-w.low), 0x80|uint8(p.upTo[i]-w.high)
		}
		windows = append(windows, w)
	}
	return windows
}

// windowWins is the loop of wins, for one window or more.
//
//go:noescape
func windowWins(counts []int32, windows []window) (halfWins, positives int64)
