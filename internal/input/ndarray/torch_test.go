package ndarray

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
)

// torchArchive lays a pickle out as torch.save does, beside a storage "0" of the float32 values 1 to 4.
func torchArchive(pickled []byte, order binary.ByteOrder) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	add := func(name string, content []byte) {
		must(must(w.CreateHeader(&zip.FileHeader{Name: "x/" + name})).Write(content))
	}
	add("data.pkl", pickled)
	add("data/0", must(binary.Append(nil, order, []float32{1, 2, 3, 4})))
	if order == binary.BigEndian {
		add("byteorder", []byte("big"))
	}
	must(0, w.Close())
	return archive.Bytes()
}

// pickledVector returns the operations that make a view of that storage.
func pickledVector(offset, length, stride int32) string {
	number := func(n int32) string { return string(binary.LittleEndian.AppendUint32([]byte("J"), uint32(n))) }
	return "ctorch._utils\n_rebuild_tensor_v2\n((\x8c\x07storagectorch\nFloatStorage\n\x8c\x010\x8c\x03cpuK\x04tQ" +
		number(offset) + number(length) + "\x85" + number(stride) + "\x85\x89}tR"
}

func TestBigEndianTensor(t *testing.T) {
	arrays := must(readEverything(torchArchive([]byte(pickledVector(1, 2, 2)+"."), binary.BigEndian)))
	if !slices.Equal(arrays[""], []float32{2, 4}) {
		t.Errorf("read %v", arrays)
	}
}

func TestPicklesThatAreRefused(t *testing.T) {
	defer func(most int) { mostVisited = most }(mostVisited)
	mostVisited = 10_000
	// Each list holds the one before it twice, so 30 of them describe a billion values.
	doubling := "]q\x00" + strings.Repeat("](h\x00h\x00eq\x00", 30)
	for pickled, want := range map[string]string{
		"cbuiltins\nprint\n\x8c\x02hi\x85R":   `"builtins.print"`,
		"\x8c\x08builtins\x8c\x05print\x93)R": `"builtins.print"`,
		"ctorch\nSize\n)\x81":                 "NEWOBJ",
		"(ibuiltins\nprint\n":                 "INST",
		"\x82\x01":                            "EXT1",
		pickledVector(0, 4, 1) + "}b":         "BUILD",
		pickledVector(1, 4, 1):                "does not fit",
		pickledVector(0, 3, 2):                "does not fit",
		pickledVector(3, 2, -1):               "does not fit",
		pickledVector(0, 1<<30, 0):            "does not fit",
		"]q\x00h\x00a":                        "beyond the limits",
		doubling:                              "beyond the limits",
		strings.Repeat("N", 4_000_000):        "over 4000000 operations",
		"X\xff\xff\xff\xff":                   "damaged",
		"h\x07":                               "damaged",
		"N(\x85":                              "damaged",
		"}(Nu":                                "damaged",
	} {
		_, err := readEverything(torchArchive([]byte("\x80\x02"+pickled+"."), binary.LittleEndian))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v, want %q", pickled, err, want)
		}
	}
}

func TestNamesAndSlices(t *testing.T) {
	for spec, want := range map[string][]float32{
		"every.pt:types.1[1][2]":       cube()[20:24],
		"every.pt:types[-1, 1, 2]":     cube()[20:24],
		"every.pt:views[1][1,:,3]":     {cube()[15], cube()[19], cube()[23]},
		"every.pt:orders.2,0,1[4, -1]": cube()[56:],
		"every.pt:-1.0.5[0,0]":         cube()[:4],
		"every.npz:big_8_F[1,2]":       cube()[20:24],
		"plain.npy[1,2]":               cube()[20:24],
		"plain.npy:[1][2]":             cube()[20:24],
		"control.gguf:direction.2":     cube()[4:8],
		"odd.pt:repeated":              {1, 2, 1, 2},
		"odd.pt:far":                   {7, 607},
		"odd.pt:state.weight":          {1, 1},
		"odd.pt:w[0]":                  {1, 2},
		"odd.pt:w[0][1]":               {2},
		"odd.pt:scalar":                {2.5},
	} {
		path, name := SplitName("testdata/" + spec)
		a, err := open(t, path).Array(name)
		if err != nil {
			t.Errorf("%s: %v", spec, err)
		} else if got := must(a.ReadAll()); !slices.Equal(got, want) {
			t.Errorf("%s = %v, want %v", spec, got, want)
		}
	}
}

func FuzzTorch(f *testing.F) { fuzz(f, "cuda.pt", "unsummed.pt") }
func FuzzGGUF(f *testing.F)  { fuzz(f, "control.gguf", "every.gguf") }

// FuzzPickle changes the pickle alone, since a checksum keeps most changes to an archive from reaching it.
func FuzzPickle(f *testing.F) {
	f.Add([]byte("}\x8c\x01a](" + pickledVector(0, 2, 2) + "q\x00h\x00es."))
	for _, name := range []string{"every", "protocol5", "odd", "numpy"} {
		archive := must(zip.OpenReader("testdata/" + name + ".pt"))
		f.Add(must(io.ReadAll(must(archive.Open(name + "/data.pkl")))))
		must(0, archive.Close())
	}
	f.Fuzz(func(_ *testing.T, pickled []byte) { _, _ = readEverything(torchArchive(pickled, binary.LittleEndian)) })
}
