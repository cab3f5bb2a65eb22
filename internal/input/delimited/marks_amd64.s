//go:build !purego

#include "textflag.h"

// MARKS sets a bit of mask for each of 32 bytes that is the delimiter, or no higher than CR.
#define MARKS(offset, mask) \
	VMOVDQU   offset(SI)(BX*1), Y2 \
	VPMINUB   Y1, Y2, Y3           \
	VPCMPEQB  Y2, Y3, Y3           \
	VPCMPEQB  Y0, Y2, Y2           \
	VPOR      Y2, Y3, Y2           \
	VPMOVMSKB Y2, mask

// NOTE stores the place of the lowest bit of AX, and clears that bit.
#define NOTE(offset) \
	TZCNTQ AX, DX         \
	BLSRQ  AX, AX         \
	ADDL   BX, DX         \
	MOVL   DX, offset(DI)

// func noteMarksAVX2(marks *int32, text *byte, n int, delimiter byte) int
TEXT ·noteMarksAVX2(SB), NOSPLIT, $0-40
	MOVQ         marks+0(FP), DI
	MOVQ         text+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVBLZX      delimiter+24(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVL         $13, AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	XORL         BX, BX

group:
	MARKS(0, AX)
	MARKS(32, DX)
	SHLQ    $32, DX
	ORQ     DX, AX
	POPCNTQ AX, DX
	LEAQ    (DI)(DX*4), R8

	// How many marks there are is as good as random. So a dozen are stored, and the next group overwrites the rest.
dozen:
	NOTE(0)
	NOTE(4)
	NOTE(8)
	NOTE(12)
	NOTE(16)
	NOTE(20)
	NOTE(24)
	NOTE(28)
	NOTE(32)
	NOTE(36)
	NOTE(40)
	NOTE(44)
	ADDQ  $48, DI
	TESTQ AX, AX
	JNZ   dozen

	MOVQ R8, DI
	ADDQ $64, BX
	CMPQ BX, CX
	JLT  group

	VZEROUPPER
	SUBQ marks+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+32(FP)
	RET
