//go:build unix

// Command logistic times one fit for bench/logistic.py, and prints the times and the model as JSON.
// It reads float32 rows, whose classes alternate, from stdin.
package main

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"log"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/sbstat/sbstat/internal/tensor"
	"github.com/sbstat/sbstat/logistic"
)

func cpuSeconds() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func main() {
	rows, width := flag.Int("rows", 0, "an even number of rows"), flag.Int("width", 0, "values in a row")
	o := logistic.Options{Standardise: true}
	flag.Float64Var(&o.Tolerance, "tolerance", 0, "the largest slope at which to stop")
	flag.Parse()
	x := logistic.Dense(slices.Collect(slices.Chunk(tensor.NewMatrix(*rows, *width).Data, *width)))
	for _, row := range x {
		if err := binary.Read(os.Stdin, binary.NativeEndian, row); err != nil {
			log.Fatal(err)
		}
	}
	start, cpu := time.Now(), cpuSeconds()
	model, err := logistic.Fit(x, slices.Repeat([]bool{false, true}, *rows/2), o)
	if err != nil {
		log.Fatal(err)
	}
	report := map[string]any{"wall": time.Since(start).Seconds(), "cpu": cpuSeconds() - cpu, "model": model}
	if err := json.NewEncoder(os.Stdout).Encode(report); err != nil {
		log.Fatal(err)
	}
}
