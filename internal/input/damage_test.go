package input

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/input/ndarray"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// forTinyFiles spares a test that reads thousands of them the waking of threads and most collections, which
// would take longer than the reading.
func forTinyFiles(t *testing.T) {
	cores, percent := runtime.GOMAXPROCS(1), debug.SetGCPercent(400)
	t.Cleanup(func() {
		runtime.GOMAXPROCS(cores)
		debug.SetGCPercent(percent)
	})
}

// eachDamage gives read every cut of data, and data with each byte changed in two ways, or in
// all 255 under -every-value. A cut must fail. A change must fail or give the sound file's
// summary, and an error must name the file.
func eachDamage(t *testing.T, data []byte, name string, read func([]byte) (summary string, err error)) {
	want, err := read(data)
	if err != nil {
		t.Fatal(err)
	}
	forTinyFiles(t)
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	try := func(damaged []byte, mustFail bool, format string, args ...any) {
		before := allocated[0].Value.Uint64()
		got, err := read(damaged)
		metrics.Read(allocated)
		switch used := allocated[0].Value.Uint64() - before; {
		case used > 512<<20:
			t.Fatalf("%s: allocated %d MiB", fmt.Sprintf(format, args...), used>>20)
		case err != nil && !strings.Contains(err.Error(), name):
			t.Fatalf("%s: the error does not name the file: %v", fmt.Sprintf(format, args...), err)
		case err == nil && (mustFail || got != want):
			t.Fatalf("%s: read %s, where the sound file has %s", fmt.Sprintf(format, args...), got, want)
		}
	}
	for size := range data {
		// The start of a magic number is also a header of text, with no rows.
		if size >= len("ARROW1") || kit.Err(read(data[:size])) != nil {
			try(data[:size], true, "cut to %d bytes", size)
		}
	}
	var every []byte
	for mask := range 255 {
		every = append(every, byte(mask+1))
	}
	random := rand.New(rand.NewPCG(1, 2))
	damaged := slices.Clone(data)
	for i, sound := range data {
		masks := []byte{[]byte{0x01, 0x10}[random.IntN(2)], []byte{0x80, 0xff}[random.IntN(2)]} // by a little, and a lot
		if *everyValue {
			masks = every
		}
		for _, mask := range masks {
			damaged[i] = sound ^ mask
			try(damaged, false, "byte %d changed to %#x", i, damaged[i])
		}
		damaged[i] = sound
	}
}

// These formats have no checksum, so a changed value can go unnoticed, but a changed number of rows must not.
func TestDamagedColumnarFilesEndCleanly(t *testing.T) {
	for _, file := range []string{"small.arrow", "small.arrows", "small.lz4.arrow", "small.parquet", "small.polars.parquet"} {
		t.Run(file, func(t *testing.T) {
			eachDamage(t, columnarFile(t, file), "stdin", func(data []byte) (string, error) {
				files, err := Open(nil, bytes.NewReader(data))
				if err != nil {
					return "", err
				}
				defer func() { _ = files.Close() }()
				_, vectorErr := readVectors(files, "activation")
				got, err := files.Table(Request{All: true})
				if err != nil {
					return "", err
				}
				if vectorErr != nil && !strings.Contains(vectorErr.Error(), "stdin") {
					return "", vectorErr
				}
				return fmt.Sprint(got.Len(), " rows"), nil
			})
		})
	}
}

func TestDamagedArrayFilesEndCleanly(t *testing.T) {
	for file, name := range map[string]string{
		"stored.npz": "x", "deflated.npz": "x", "plain.npy": "", "every.safetensors": "f16", "cuda.pt": "",
	} {
		t.Run(file, func(t *testing.T) {
			sound, err := os.ReadFile("ndarray/testdata/" + file)
			if err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), file)
			handle := kit.Must(os.Create(path))
			defer func() { _ = handle.Close() }()
			size := 0
			eachDamage(t, sound, path, func(data []byte) (string, error) {
				_, err := handle.WriteAt(data, 0)
				if err == nil && len(data) < size {
					err = handle.Truncate(int64(len(data)))
				}
				if size = len(data); err != nil {
					t.Fatal(err)
				}
				values, err := readArray(path, name)
				if strings.HasSuffix(file, ".npz") || strings.HasSuffix(file, ".pt") { // a checksum guards the values too
					return fmt.Sprint(values), err
				}
				return fmt.Sprint(len(values), " values"), err
			})
		})
	}
}

func readArray(path, name string) ([]float32, error) {
	f, err := ndarray.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	a, err := f.Array(name)
	if err != nil {
		return nil, err
	}
	return a.ReadAll()
}
