//go:build !purego

package tensor

import "golang.org/x/sys/cpu"

func assemblySweepers() []sweeper {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return []sweeper{sweepAVX2}
	}
	return nil
}

//go:noescape
func sweepAVX2(sum []float64, earlier *[4][]float32, weights, dots *[4]float64, later *[4][]float32, v []float64)
