//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A register takes four values of a row in its lower half, and those of the row four further on in its upper half.
#define LOAD(upper, lower, half, whole) \
	VMOVUPS     upper, half; \
	VINSERTF128 $1, lower, whole, whole

// func transposeAVX(panel, rows *float32, stride, fours int)
TEXT ·transposeAVX(SB), NOSPLIT, $0-32
	MOVQ panel+0(FP), DI
	MOVQ rows+8(FP), SI
	MOVQ stride+16(FP), BX
	MOVQ fours+24(FP), CX
	SHLQ $2, BX
	LEAQ (BX)(BX*2), DX
	LEAQ (SI)(BX*4), R8

four:
	LOAD((SI), (R8), X0, Y0)
	LOAD((SI)(BX*1), (R8)(BX*1), X1, Y1)
	LOAD((SI)(BX*2), (R8)(BX*2), X2, Y2)
	LOAD((SI)(DX*1), (R8)(DX*1), X3, Y3)
	VUNPCKLPS Y1, Y0, Y4
	VUNPCKHPS Y1, Y0, Y5
	VUNPCKLPS Y3, Y2, Y6
	VUNPCKHPS Y3, Y2, Y7
	VUNPCKLPD Y6, Y4, Y0
	VUNPCKHPD Y6, Y4, Y1
	VUNPCKLPD Y7, Y5, Y2
	VUNPCKHPD Y7, Y5, Y3
	VMOVUPS   Y0, (DI)
	VMOVUPS   Y1, (4*const_tileCols)(DI)
	VMOVUPS   Y2, (8*const_tileCols)(DI)
	VMOVUPS   Y3, (12*const_tileCols)(DI)
	ADDQ      $16, SI
	ADDQ      $16, R8
	ADDQ      $(16*const_tileCols), DI
	DECQ      CX
	JNE       four

	VZEROUPPER
	RET
