//go:build !amd64 || purego

package auroc

func firstTotals([]int32) (done int, total int32) { return 0, 0 }
