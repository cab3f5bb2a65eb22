//go:build !amd64 || purego

package auroc

func firstTotals([]int32) (done int, total int32) { return 0, 0 }

type window struct{}

func (*placements) intoWindows() []window { return nil }

func windowWins([]int32, []window) (halfWins, positives int64) { panic("auroc: there are no windows") }
