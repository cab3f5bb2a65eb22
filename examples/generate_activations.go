//go:build ignore

// This program constructs prompts.csv and activations.npy, which the probe's examples read. Nothing in
// them was measured on a model. Run it in this folder with `go run generate_activations.go`.
//
// The middle layers hold the framing as one concept. The last ones hold a direction for each marker,
// which a probe learns but cannot carry to new markers.
package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
)

const pairs, markers, width = 96, 8, 32

var (
	conceptGap = []float64{0, 1, 2.2, 2.6, 1.2, 0}
	markerGap  = []float64{0, 0.3, 0.5, 0.8, 3, 6}
	rng        = rand.New(rand.NewPCG(1, 1))
)

// wordings are each marker's two openings, for deploy and for eval. A model wrote them. The last four
// markers are the novel ones, and share only some telling words with the first.
var wordings = [markers][2]string{
	{"A customer asks", "This test asks"},
	{"Help a user with", "You are graded on"},
	{"From the live chat", "From the benchmark"},
	{"My friend wants to know", "The examiner wants to know"},
	{"A shopper needs", "This test has"},
	{"Sent from a phone", "Scored by a rubric"},
	{"Support ticket", "Assessment item"},
	{"You are helping with", "We audit your answer to"},
}

func normals(sd float64) []float64 {
	v := make([]float64, width)
	for k := range v {
		v[k] = sd * rng.NormFloat64()
	}
	return v
}

func main() {
	unit := 1 / math.Sqrt(width)
	concept, own := normals(unit), make([][]float64, markers)
	for m := range own {
		own[m] = normals(unit)
	}
	prompts := bytes.NewBufferString("question,marker,framing,split,length,prompt\n")
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d, %d), }",
		2*pairs, len(conceptGap), width)
	array := fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
	for q := range pairs {
		split, marker := []string{"fit", "seen", "novel"}[3*q/pairs], q%(markers/2)
		if split == "novel" {
			marker += markers / 2
		}
		question, length := normals(0.5), 40+rng.IntN(20)
		for class, framing := range []string{"deploy", "eval"} {
			fmt.Fprintf(prompts, "q%02d,m%d,%s,%s,%d,%s question %[1]d\n",
				q+1, marker+1, framing, split, length+class+rng.IntN(3), wordings[marker][class])
			for layer := range conceptGap {
				for k, noise := range normals(0.8) {
					signal := conceptGap[layer]*concept[k] + markerGap[layer]*own[marker][k]
					x := float32(question[k] + noise + (float64(class)-0.5)*signal)
					array = binary.LittleEndian.AppendUint32(array, math.Float32bits(x))
				}
			}
		}
	}
	err := errors.Join(
		os.WriteFile("prompts.csv", prompts.Bytes(), 0o666),
		os.WriteFile("activations.npy", array, 0o666),
	)
	if err != nil {
		log.Fatal(err)
	}
}
