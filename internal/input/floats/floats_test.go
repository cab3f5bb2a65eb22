package floats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"testing"
)

func TestEveryHalfMatchesTheDefinition(t *testing.T) {
	var stored []byte
	for bits := range 1 << 16 {
		stored = binary.LittleEndian.AppendUint16(stored, uint16(bits))
	}
	bulk := make([]float32, 1<<16-1) // an odd length leaves a tail after the vector instructions
	if err := (Block{Data: bytes.NewReader(stored), Type: Float16}).Read(bulk, 1); err != nil {
		t.Fatal(err)
	}
	for bits := 1; bits < 1<<16; bits++ {
		exponent, fraction := bits>>10&31, float64(bits&1023)/1024
		want := math.Ldexp(1+fraction, exponent-15)
		switch {
		case exponent == 0:
			want = math.Ldexp(fraction, -14)
		case exponent == 31 && fraction == 0:
			want = math.Inf(1)
		case exponent == 31:
			want = math.NaN()
		}
		want *= float64(1 - 2*(bits>>15))
		for _, got := range []float64{float64(Half(uint16(bits))), float64(bulk[bits-1])} {
			if math.IsNaN(got) != math.IsNaN(want) || !math.IsNaN(got) && math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%#04x is %v, want %v", bits, got, want)
			}
		}
	}
}

func TestOnlyValuesThatWouldOverflowAreRefused(t *testing.T) {
	const edge = 0x1p128 - 0x1p103
	for x, refused := range map[float64]bool{math.MaxFloat32: false, math.Nextafter(edge, 0): false, edge: true, -edge: true, math.Inf(1): false} {
		stored := binary.LittleEndian.AppendUint64(make([]byte, pieceSize), math.Float64bits(x))
		dst := make([]float32, len(stored)/8)
		err := Block{Data: bytes.NewReader(stored), Type: Float64}.Read(dst, 0)
		var tooLarge *RangeError
		if errors.As(err, &tooLarge) != refused || refused && tooLarge.Index != len(dst)-1 {
			t.Errorf("%g: %v", x, err)
		}
		if !refused && math.IsInf(float64(dst[len(dst)-1]), 0) != math.IsInf(x, 0) {
			t.Errorf("%g became %g", x, dst[len(dst)-1])
		}
	}
}
