//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// FITS looks up the lower half of each of 32 bytes.
#define FITS(text, table, fits) \
	VPAND   (text)(AX*1), Y4, fits \
	VPSHUFB fits, table, fits

// PLACE loads a place's table, and the address that the text has when seen from there.
#define PLACE(place, table, text) \
	VBROADCASTI128 glance_fits+16*place(DI), table \
	MOVQ           SI, text                        \
	SUBQ           glance_back+8*place(DI), text

// func glanceAVX2(tables *glance, text string, from int) int
TEXT ·glanceAVX2(SB), NOSPLIT, $0-40
	MOVQ         tables+0(FP), DI
	MOVQ         text_base+8(FP), SI
	MOVQ         text_len+16(FP), CX
	MOVL         $15, AX
	VMOVD        AX, X4
	VPBROADCASTB X4, Y4
	PLACE(0, Y0, R8)
	PLACE(1, Y1, R9)
	PLACE(2, Y2, R10)
	PLACE(3, Y3, R11)
	MOVQ         from+24(FP), AX
	SUBQ         $32, CX

group:
	CMPQ   AX, CX
	JGT    done
	FITS(R8, Y0, Y5)
	FITS(R9, Y1, Y6)
	FITS(R10, Y2, Y7)
	FITS(R11, Y3, Y8)
	VPAND  Y5, Y6, Y5
	VPAND  Y7, Y8, Y7
	VPTEST Y5, Y7
	JNZ    done
	ADDQ   $32, AX
	JMP    group

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
