//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func totalsAVX2(counts *int32, eights int) (total int32)
TEXT ·totalsAVX2(SB), NOSPLIT, $0-20
	MOVQ  counts+0(FP), SI
	MOVQ  eights+8(FP), CX
	VPXOR Y0, Y0, Y0 // the total so far, in every lane

eight:
	VMOVDQU    (SI), Y1
	VPSLLQ     $32, Y1, Y2
	VPADDD     Y1, Y2, Y2
	VPSHUFD    $0x55, Y2, Y3
	VPSLLDQ    $8, Y3, Y3
	VPADDD     Y3, Y2, Y2        // running totals within each half
	VPSHUFD    $0xff, Y2, Y3     // each half's own total
	VPERM2I128 $0x01, Y3, Y3, Y4 // and the other's
	VPSUBD     Y1, Y2, Y2
	VPADDD     Y0, Y2, Y2
	VPADDD     Y4, Y2, Y1
	VPBLENDD   $0xf0, Y1, Y2, Y2
	VMOVDQU    Y2, (SI)
	VPADDD     Y3, Y4, Y3
	VPADDD     Y3, Y0, Y0
	ADDQ       $32, SI
	DECQ       CX
	JNE        eight

	VMOVD X0, AX
	MOVL  AX, total+16(FP)
	VZEROUPPER
	RET

// SUM adds up the four words of a register.
#define SUM(y, x, result) \
	VEXTRACTI128 $1, y, X0   \
	VPADDQ       X0, x, x    \
	VPSRLDQ      $8, x, X0   \
	VPADDQ       X0, x, x    \
	VMOVQ        x, result

// func windowWins(counts []int32, windows []window) (halfWins, positives int64)
TEXT ·windowWins(SB), NOSPLIT, $0-64
	MOVQ  counts_base+0(FP), DI
	MOVQ  windows_base+24(FP), SI
	MOVQ  windows_len+32(FP), CX
	VPXOR Y6, Y6, Y6              // half wins
	VPXOR Y7, Y7, Y7              // positives, in eight parts

next:
	MOVL       window_first(SI), AX
	MOVL       window_low(SI), BX
	MOVL       window_high(SI), DX
	VPMOVSXBD  window_below(SI), Y0
	VPMOVSXBD  window_upTo(SI), Y1
	VPMASKMOVD (DI)(AX*4), Y0, Y2   // the counts, and 0 where there is no positive
	VPERMD     (DI)(BX*4), Y0, Y0
	VPERMD     (DI)(DX*4), Y1, Y1
	VPADDD     Y1, Y0, Y0
	VPADDD     Y2, Y7, Y7
	VPMULUDQ   Y0, Y2, Y1
	VPSRLQ     $32, Y0, Y0
	VPSRLQ     $32, Y2, Y2
	VPMULUDQ   Y0, Y2, Y0
	VPADDQ     Y1, Y0, Y0
	VPADDQ     Y0, Y6, Y6
	ADDQ       $window__size, SI
	DECQ       CX
	JNE        next

	VPSRLQ $32, Y7, Y0
	VPADDD Y0, Y7, Y7
	VPSLLQ $32, Y7, Y7
	VPSRLQ $32, Y7, Y7
	SUM(Y6, X6, AX)
	SUM(Y7, X7, BX)
	MOVQ   AX, halfWins+48(FP)
	MOVQ   BX, positives+56(FP)
	VZEROUPPER
	RET
