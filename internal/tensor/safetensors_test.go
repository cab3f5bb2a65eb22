package tensor

import (
	"bytes"
	"testing"
)

// Python's safetensors loads these bytes as {"b": [[1], [-2]], "a": 0.5}.
func TestWriteSafetensors(t *testing.T) {
	const want = "\x88\x00\x00\x00\x00\x00\x00\x00" +
		`{"__metadata__":{"k":"v"},"a":{"data_offsets":[8,12],"dtype":"F32","shape":[]},` +
		`"b":{"data_offsets":[0,8],"dtype":"F32","shape":[2,1]}}  `
	var got bytes.Buffer
	err := WriteSafetensors(&got, map[string]string{"k": "v"},
		Named{"b", []int{2, 1}, []float32{1, -2}}, Named{"a", nil, []float32{0.5}})
	if err != nil || got.String() != want+"\x00\x00\x80\x3f\x00\x00\x00\xc0\x00\x00\x00\x3f" {
		t.Errorf("got %q, %v", got.String(), err)
	}
}

func TestWriteSafetensorsRefuses(t *testing.T) {
	one := Named{"a", []int{1}, []float32{1}}
	for name, arrays := range map[string][]Named{
		"a repeated name": {one, one},
		"a reserved name": {{"__metadata__", []int{1}, []float32{1}}},
		"a wrong shape":   {{"a", []int{2}, []float32{1}}},
	} {
		var got bytes.Buffer
		if err := WriteSafetensors(&got, nil, arrays...); err == nil || got.Len() > 0 {
			t.Errorf("%s: wrote %d bytes, error %v", name, got.Len(), err)
		}
	}
}
