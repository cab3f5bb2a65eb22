//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The constants of Stream.Next.
#define STEP $0xa0761d6478bd642f
#define MIX  $0xe7037ed1a0b428db

// func drawEachPair(counts []int32, s random.Stream, pairs int) random.Stream
TEXT ·drawEachPair(SB), NOSPLIT, $0-48
	MOVQ  counts_base+0(FP), DI
	MOVQ  counts_len+8(FP), BX
	MOVQ  s+24(FP), SI
	MOVQ  pairs+32(FP), CX
	MOVQ  STEP, R8
	MOVQ  MIX, R9
	TESTQ CX, CX
	JEQ   done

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
	MOVQ SI, ret+40(FP)
	RET

// SCALE multiplies the words whose halves lie low in two registers by the number of counts. It leaves the halves
// of each product's lower word in their places, and an index above the second.
#define SCALE(low, high) \
	VPMULUDQ Z12, low, low;   \
	VPMULUDQ Z12, high, high; \
	VPSRLQ   $32, low, Z7;    \
	VPADDQ   Z7, high, high

#define COUNT(k) \
	MOVL (4*k)(R10), AX; \
	INCL (DI)(AX*4)

#define COUNT4(k) COUNT(k); COUNT((k+1)); COUNT((k+2)); COUNT((k+3))
#define COUNT16 COUNT4(0); COUNT4(4); COUNT4(8); COUNT4(12)

// func drawBatches(counts []int32, s random.Stream, batches int) random.Stream
// The frame holds a batch's indices, from a multiple of 64 bytes on. Only AVX-512F is needed.
TEXT ·drawBatches(SB), 0, $1088-48
	MOVQ counts_base+0(FP), DI
	MOVQ s+24(FP), SI
	MOVQ batches+32(FP), CX
	LEAQ 63(SP), R11
	ANDQ $-64, R11
	LEAQ (4*const_batch)(R11), R12
	MOVQ STEP, R8
	XORQ AX, AX

state:
	ADDQ R8, SI
	MOVQ SI, (R11)(AX*8)
	INCQ AX
	CMPQ AX, $8
	JNE  state

	VMOVDQU64    (R11), Z8 // the next eight states
	SHLQ         $3, R8
	VPBROADCASTQ R8, Z9
	MOVQ         MIX, AX
	VPBROADCASTQ AX, Z10
	MOVQ         counts_len+8(FP), AX
	VPBROADCASTQ AX, Z12
	MOVL         $0x5555, AX
	KMOVW        AX, K1    // the lower half of each word

next:
	MOVQ R11, R10

	PCALIGN $64
sixteen:
	// The state times the mixed state, from the products of their halves.
	VPXORQ      Z10, Z8, Z0
	VPSRLQ      $32, Z0, Z1
	VPSRLQ      $32, Z8, Z2
	VPMULUDQ    Z2, Z1, Z3
	VPMULUDQ    Z8, Z1, Z1
	VPMULUDQ    Z2, Z0, Z2
	VPMULUDQ    Z8, Z0, Z0        // bits 0 to 31 lie low in Z0
	VPADDQ      Z9, Z8, Z8
	VPSRLQ      $32, Z0, Z4
	VPADDQ      Z4, Z1, Z1
	VMOVDQA32.Z Z1, K1, Z4
	VPADDQ      Z4, Z2, Z2        // bits 32 to 63 lie low in Z2
	VPSRLQ      $32, Z1, Z1
	VPSRLQ      $32, Z2, Z4
	VPADDQ      Z1, Z3, Z3
	VPADDQ      Z4, Z3, Z3        // the upper word
	VPXORQ      Z3, Z0, Z0
	VPSRLQ      $32, Z3, Z3
	VPXORQ      Z3, Z2, Z2
	SCALE(Z0, Z2)
	VMOVDQA64   Z2, Z1
	SCALE(Z0, Z2)
	VPSHUFD     $0xf5, Z1, K1, Z2
	CMPQ        CX, batches+32(FP)
	JEQ         store
	COUNT16 // those of the batch before, which the new ones replace

store:
	VMOVDQA64 Z2, (R10)
	ADDQ      $64, R10
	CMPQ      R10, R12
	JNE       sixteen
	DECQ      CX
	JNE       next

	MOVQ R11, R10

last:
	COUNT16
	ADDQ $64, R10
	CMPQ R10, R12
	JNE  last

	VMOVQ X8, SI
	MOVQ  STEP, R8
	SUBQ  R8, SI
	MOVQ  SI, ret+40(FP)
	VZEROUPPER
	RET
