//go:build !purego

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
