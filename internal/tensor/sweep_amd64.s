//go:build !purego

#include "textflag.h"

// AX counts the values, sixteen at a time, which is a cache line of each row. Y0 to Y3 hold the dot products
// and Y4 to Y7 the weights. Y8 to Y11 hold sixteen values of v, and then of the sum.

#define ROWS(slices, a, b, c, d) \
	MOVQ (slices), a;   \
	MOVQ 24(slices), b; \
	MOVQ 48(slices), c; \
	MOVQ 72(slices), d

#define LOAD(vector) \
	VMOVUPD (vector)(AX*8), Y8;    \
	VMOVUPD 32(vector)(AX*8), Y9;  \
	VMOVUPD 64(vector)(AX*8), Y10; \
	VMOVUPD 96(vector)(AX*8), Y11

#define WIDEN(row) \
	VCVTPS2PD (row)(AX*4), Y12;   \
	VCVTPS2PD 16(row)(AX*4), Y13; \
	VCVTPS2PD 32(row)(AX*4), Y14; \
	VCVTPS2PD 48(row)(AX*4), Y15

#define DOT(row, dot) \
	WIDEN(row);                \
	VFMADD231PD Y8, Y12, dot;  \
	VFMADD231PD Y9, Y13, dot;  \
	VFMADD231PD Y10, Y14, dot; \
	VFMADD231PD Y11, Y15, dot

#define ADD(row, weight) \
	WIDEN(row);                   \
	VFMADD231PD weight, Y12, Y8;  \
	VFMADD231PD weight, Y13, Y9;  \
	VFMADD231PD weight, Y14, Y10; \
	VFMADD231PD weight, Y15, Y11

// func sweepAVX2(sum []float64, earlier *[4][]float32, weights, dots *[4]float64, later *[4][]float32, v []float64)
TEXT ·sweepAVX2(SB), NOSPLIT, $0-80
	MOVQ         sum_base+0(FP), DI
	MOVQ         sum_len+8(FP), CX
	MOVQ         v_base+56(FP), SI
	MOVQ         earlier+24(FP), AX
	ROWS(AX, R8, R9, R10, R11)
	MOVQ         later+48(FP), AX
	ROWS(AX, BX, DX, R12, R13)
	MOVQ         weights+32(FP), AX
	VBROADCASTSD (AX), Y4
	VBROADCASTSD 8(AX), Y5
	VBROADCASTSD 16(AX), Y6
	VBROADCASTSD 24(AX), Y7
	VXORPD       Y0, Y0, Y0
	VXORPD       Y1, Y1, Y1
	VXORPD       Y2, Y2, Y2
	VXORPD       Y3, Y3, Y3
	XORQ         AX, AX

	PCALIGN $32
sixteen:
	LOAD(SI)
	DOT(BX, Y0)
	DOT(DX, Y1)
	DOT(R12, Y2)
	DOT(R13, Y3)
	LOAD(DI)
	ADD(R8, Y4)
	ADD(R9, Y5)
	ADD(R10, Y6)
	ADD(R11, Y7)
	VMOVUPD Y8, (DI)(AX*8)
	VMOVUPD Y9, 32(DI)(AX*8)
	VMOVUPD Y10, 64(DI)(AX*8)
	VMOVUPD Y11, 96(DI)(AX*8)
	ADDQ    $16, AX
	CMPQ    AX, CX
	JLT     sixteen

	VHADDPD    Y1, Y0, Y0
	VHADDPD    Y3, Y2, Y2
	VPERM2F128 $0x20, Y2, Y0, Y1
	VPERM2F128 $0x31, Y2, Y0, Y3
	VADDPD     Y3, Y1, Y0
	MOVQ       dots+40(FP), DI
	VMOVUPD    Y0, (DI)
	VZEROUPPER
	RET
