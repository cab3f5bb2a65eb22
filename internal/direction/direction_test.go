package direction

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/probe"
	"github.com/sbstat/sbstat/internal/tensor"
)

var layer8 = Saved{
	Direction: probe.Direction{
		Vector: []float32{3, 0, -4}, Midpoint: []float32{1, 2, 0.5}, Seen: []uint64{probe.Fingerprint([]float32{1, 2, 3})},
	},
	Group: "layer=8", Layer: "8", Label: "framing=deploy,eval", Method: "difference of means",
}

// The committed file must stay readable for good: never write it again.
func TestVersion1StillOpens(t *testing.T) {
	got, err := Load("testdata/version1.safetensors")
	if err != nil || !reflect.DeepEqual(got, []Saved{layer8}) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if score := got[0].Score([]float32{2, 9, -1.5}); score != 2.2 {
		t.Errorf("score %v, want (3 + 8)/5", score)
	}
}

func TestSeveralGroupsInOneFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "d.safetensors")
	other := Saved{Direction: probe.Direction{Vector: []float32{1, 2}}, Group: "layer=9", Layer: "9"}
	if err := Save(path, layer8, other); err != nil {
		t.Fatal(err)
	}
	all, err := Load(path)
	if err != nil || !reflect.DeepEqual(all, []Saved{layer8, other}) {
		t.Fatalf("got %+v, %v", all, err)
	}
	if got, err := ForGroup(all, "layer=9"); err != nil || got.Layer != "9" {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := ForGroup(all, "layer=2"); err == nil || !strings.Contains(err.Error(), `"layer=8", "layer=9"`) {
		t.Errorf("a missing group: %v", err)
	}
	for _, name := range []string{":layer=9", ":layer=9/direction"} {
		if got, err := Load(path + name); err != nil || !reflect.DeepEqual(got, []Saved{other}) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if _, err := Load(path + ":layer=9/midpoint"); err == nil {
		t.Error("a midpoint was taken for a direction")
	}
}

func TestLoadForeignAndDamagedFiles(t *testing.T) {
	array := func(name string, data []float32, shape ...int) tensor.Named {
		return tensor.Named{Name: name, Shape: shape, Data: data}
	}
	pair, ours := []float32{1, 2}, map[string]string{"format": format, "version": version}
	for _, c := range []struct {
		metadata map[string]string
		arrays   []tensor.Named
		name     string
		want     string // in the error
	}{
		{arrays: []tensor.Named{array("v", pair, 2)}},
		{arrays: []tensor.Named{array("v", pair, 1, 2, 1)}},
		{arrays: []tensor.Named{array("u", []float32{5}, 1), array("v", pair, 2)}, name: ":v"},
		{arrays: []tensor.Named{array("u", pair, 2), array("v", pair, 2)}, want: "several arrays"},
		{arrays: []tensor.Named{array("v", []float32{1, 2, 3, 4}, 2, 2)}, want: "d.safetensors:v[0]' to '"},
		{arrays: []tensor.Named{array("v", []float32{3, 4, 1, 2}, 2, 2)}, name: ":v[1]"},
		{arrays: []tensor.Named{array("v", []float32{3, 1, 4, 2}, 2, 2)}, name: "[:, -1]"},
		{arrays: []tensor.Named{array("v", []float32{0, 0}, 2)}, want: "all zeros"},
		{arrays: []tensor.Named{array("v", []float32{0, float32(math.Inf(-1))}, 2)}, want: "value 1 is -Inf"},
		{metadata: map[string]string{"format": format, "version": "2"}, want: "newer sbstat"},
		{metadata: ours, arrays: []tensor.Named{array("v", pair, 2)}, want: `no tensor "direction"`},
		{metadata: ours, arrays: []tensor.Named{array("direction", pair, 2), array("midpoint", pair[:1], 1)}, want: "its midpoint 1"},
	} {
		var content bytes.Buffer
		path := filepath.Join(t.TempDir(), "d.safetensors")
		if err := tensor.WriteSafetensors(&content, c.metadata, c.arrays...); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, content.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
		got, err := Load(path + c.name)
		if c.want == "" && (err != nil || !reflect.DeepEqual(got[0].Vector, pair)) ||
			c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%v: got %v, %v; want the error %q", c.arrays, got, err, c.want)
		}
	}
}

func TestOnlyWhatAFormatFixesGivesTheLayer(t *testing.T) {
	// llama.cpp and repeng add direction.2 to the output of the third block.
	got, err := Load("../input/ndarray/testdata/control.gguf:direction.2")
	if err != nil || got[0].Layer != "3" {
		t.Errorf("a control vector: got %+v, %v", got, err)
	}
	var content bytes.Buffer
	path := filepath.Join(t.TempDir(), "d.safetensors")
	vector := tensor.Named{Name: "direction.2", Shape: []int{1}, Data: []float32{1}}
	if err := tensor.WriteSafetensors(&content, map[string]string{"layer": "2"}, vector); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(path); err != nil || got[0].Layer != "" {
		t.Errorf("another's metadata: got %+v, %v", got, err)
	}
}
