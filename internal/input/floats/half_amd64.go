package floats

import "golang.org/x/sys/cpu"

// x/sys/cpu does not report F16C, but the x86-64-v3 level bundles it with AVX2 and FMA.
var hasF16C = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// decodeHalves converts as many values as the processor can in bulk, and returns their number.
func decodeHalves(dst []float32, src []byte) int {
	n := min(len(dst), len(src)/2) &^ 7
	if !hasF16C || n == 0 {
		return 0
	}
	halvesF16C(&dst[0], &src[0], n)
	return n
}

//go:noescape
func halvesF16C(dst *float32, src *byte, n int)
