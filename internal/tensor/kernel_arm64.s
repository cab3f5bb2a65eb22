//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// V0 to V23 hold the 6 × 16 tile, four registers a row. V24 to V27 hold one value of each of the
// panel's vectors; V28 to V31 take turns to hold one value of a row.

#define ZERO(a, b, c, d) \
	VEOR a.B16, a.B16, a.B16; \
	VEOR b.B16, b.B16, b.B16; \
	VEOR c.B16, c.B16, c.B16; \
	VEOR d.B16, d.B16, d.B16

#define MULTIPLY(value, a, b, c, d) \
	VFMLA V24.S4, value.S4, a.S4; \
	VFMLA V25.S4, value.S4, b.S4; \
	VFMLA V26.S4, value.S4, c.S4; \
	VFMLA V27.S4, value.S4, d.S4

#define ROW(row, value, a, b, c, d) \
	VLD1R.P 4(row), [value.S4]; \
	MULTIPLY(value, a, b, c, d)

// The assembler has no vector addition, so the old tile is multiplied by the ones in V28.
#define FINISH(a, b, c, d) \
	VLD1 (R2), [V24.S4, V25.S4, V26.S4, V27.S4]; \
	MULTIPLY(V28, a, b, c, d);                   \
	VST1 [a.S4, b.S4, c.S4, d.S4], (R2);         \
	ADD  R3<<2, R2

// func tileNEON(k int, a, b, c *float32, stride int)
TEXT ·tileNEON(SB), NOSPLIT, $0-40
	MOVD k+0(FP), R0
	MOVD a+8(FP), R4
	MOVD b+16(FP), R1
	MOVD c+24(FP), R2
	MOVD stride+32(FP), R3
	ADD  $(4*const_depth), R4, R5
	ADD  $(4*const_depth), R5, R6
	ADD  $(4*const_depth), R6, R7
	ADD  $(4*const_depth), R7, R8
	ADD  $(4*const_depth), R8, R9

	ZERO(V0, V1, V2, V3)
	ZERO(V4, V5, V6, V7)
	ZERO(V8, V9, V10, V11)
	ZERO(V12, V13, V14, V15)
	ZERO(V16, V17, V18, V19)
	ZERO(V20, V21, V22, V23)

step:
	VLD1.P 64(R1), [V24.S4, V25.S4, V26.S4, V27.S4]
	ROW(R4, V28, V0, V1, V2, V3)
	ROW(R5, V29, V4, V5, V6, V7)
	ROW(R6, V30, V8, V9, V10, V11)
	ROW(R7, V31, V12, V13, V14, V15)
	ROW(R8, V28, V16, V17, V18, V19)
	ROW(R9, V29, V20, V21, V22, V23)
	SUBS   $1, R0
	BNE    step

	MOVW $0x3f800000, R0
	VDUP R0, V28.S4
	FINISH(V0, V1, V2, V3)
	FINISH(V4, V5, V6, V7)
	FINISH(V8, V9, V10, V11)
	FINISH(V12, V13, V14, V15)
	FINISH(V16, V17, V18, V19)
	FINISH(V20, V21, V22, V23)
	RET
