//go:build !purego

package tensor

import "golang.org/x/sys/cpu"

var fastest = func() kernel {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return avx2
	}
	return portable
}()

func avx2(k int, a, b, c []float32, stride int) {
	// The assembly checks no bounds.
	_, _, _ = a[(tileRows-1)*depth+k-1], b[k*tileCols-1], c[(tileRows-1)*stride+tileCols-1]
	tileAVX2(k, &a[0], &b[0], &c[0], stride)
}

//go:noescape
func tileAVX2(k int, a, b, c *float32, stride int)
