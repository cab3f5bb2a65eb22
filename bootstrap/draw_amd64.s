//go:build !purego

#include "textflag.h"

// func drawPairs(counts []int32, s random.Stream) random.Stream
TEXT ·drawPairs(SB), NOSPLIT, $0-40
	MOVQ counts_base+0(FP), DI
	MOVQ counts_len+8(FP), BX
	MOVQ s+24(FP), SI
	MOVQ $0xa0761d6478bd642f, R8 // the constants of Stream.Next
	MOVQ $0xe7037ed1a0b428db, R9
	MOVQ BX, CX
	SHRQ $1, CX
	JEQ  done

	PCALIGN $64
pair:
	ADDQ R8, SI
	MOVQ SI, AX
	XORQ R9, AX
	MULQ SI
	XORQ DX, AX
	MULQ BX          // an index in DX, and in AX what is left of the word
	INCL (DI)(DX*4)
	MULQ BX
	INCL (DI)(DX*4)
	DECQ CX
	JNE  pair

done:
	MOVQ SI, ret+32(FP)
	RET
