//go:build !purego

package tensor

// Every arm64 processor has NEON.
var fastest kernel = neon

func neon(k int, a, b, c []float32, stride int) {
	// The assembly checks no bounds.
	_, _, _ = a[(tileRows-1)*depth+k-1], b[k*tileCols-1], c[(tileRows-1)*stride+tileCols-1]
	tileNEON(k, &a[0], &b[0], &c[0], stride)
}

//go:noescape
func tileNEON(k int, a, b, c *float32, stride int)
