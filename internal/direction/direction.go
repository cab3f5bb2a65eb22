// Package direction saves fitted directions as safetensors, and loads those and other people's.
package direction

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/ndarray"
	"github.com/sbstat/sbstat/internal/probe"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/tensor"
)

const (
	format  = "sbstat-direction"
	version = "1"

	vectorName   = "direction"
	midpointName = "midpoint"
)

// A Saved is a direction and what is known about it. Any of the texts may be empty.
type Saved struct {
	probe.Direction
	Group  string // as in "layer=8"
	Layer  string // whose output it belongs to, counted from 1
	Label  string // as in "framing=deploy,eval"
	Method string // how it was fitted
}

// texts returns the fields by their keys in the file's metadata.
func (s *Saved) texts() map[string]*string {
	return map[string]*string{"group": &s.Group, "layer": &s.Layer, "label": &s.Label, "method": &s.Method}
}

// Save writes directions to one file. If there are several, each one's tensor names and metadata
// keys start with its Group and a slash.
func Save(path string, directions ...Saved) error {
	return atomicfile.Write(path, func(w io.Writer) error { return Write(w, directions...) })
}

// Write writes the contents of the file that Save makes.
func Write(w io.Writer, directions ...Saved) error {
	metadata := map[string]string{"format": format, "version": version}
	var arrays []tensor.Named
	for _, s := range directions {
		prefix := ""
		if len(directions) > 1 {
			prefix = s.Group + "/"
		}
		for key, text := range s.texts() {
			metadata[prefix+key] = *text
		}
		var seen []byte
		for _, fingerprint := range s.Seen {
			seen = binary.LittleEndian.AppendUint64(seen, fingerprint)
		}
		metadata[prefix+"seen"] = base64.StdEncoding.EncodeToString(seen)
		add := func(name string, vector []float32) {
			arrays = append(arrays, tensor.Named{Name: prefix + name, Shape: []int{len(vector)}, Data: vector})
		}
		add(vectorName, s.Vector)
		if s.Midpoint != nil {
			add(midpointName, s.Midpoint)
		}
	}
	return tensor.WriteSafetensors(w, metadata, arrays...)
}

// Load reads FILE[:NAME]. From a file that Save wrote it returns every direction, or the one whose
// group or tensor is NAME. From any other array file it returns the one vector, which may be a slice.
func Load(spec string) ([]Saved, error) {
	path, name := ndarray.SplitName(spec)
	f, err := ndarray.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if f.Metadata["format"] != format {
		vector, err := readDirection(f, name)
		if err != nil {
			return nil, err
		}
		return []Saved{{Direction: probe.Direction{Vector: vector}, Layer: controlLayer(f, path, name)}}, nil
	}
	if got := f.Metadata["version"]; got != version {
		return nil, fmt.Errorf("%s: the direction has format version %q, but this sbstat reads version %s; "+
			"install a newer sbstat", path, got, version)
	}
	var all []Saved
	for _, tensorName := range f.Names() {
		prefix, isDirection := strings.CutSuffix(tensorName, vectorName)
		if !isDirection {
			continue
		}
		s, err := readSaved(f, path, prefix)
		if err != nil {
			return nil, err
		}
		if name != "" && (name == tensorName || name == s.Group) {
			return []Saved{s}, nil
		}
		all = append(all, s)
	}
	switch {
	case len(all) == 0:
		return nil, fmt.Errorf("%s has no tensor %q; save the direction again", path, vectorName)
	case name != "":
		return nil, fault.Usage("%s has no direction %q; leave the name out, or use one of its groups: %s",
			path, name, groups(all))
	}
	return all, nil
}

// controlLayer returns the layer of a GGUF control vector, and nothing for any other file: its author may
// count from 0 or from 1, and a block's input or its output. llama.cpp adds direction.N to the output of
// block N, counted from 0.
func controlLayer(f *ndarray.File, path, name string) string {
	a, err := f.Array(name)
	if err != nil || !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".gguf") {
		return ""
	}
	number, isDirection := strings.CutPrefix(a.Name, "direction.")
	block, err := strconv.Atoi(number)
	if !isDirection || err != nil {
		return ""
	}
	return strconv.Itoa(block + 1)
}

// ForGroup returns the only direction, or else the one that was saved for the group.
func ForGroup(directions []Saved, group string) (Saved, error) {
	if len(directions) == 1 {
		return directions[0], nil
	}
	if i := slices.IndexFunc(directions, func(s Saved) bool { return s.Group == group }); i >= 0 {
		return directions[i], nil
	}
	return Saved{}, fmt.Errorf("the file of --apply has no direction for the group %q; "+
		"use the --by that it was saved with, or pick one as FILE:GROUP, from %s", group, groups(directions))
}

func groups(directions []Saved) string {
	names := make([]string, len(directions))
	for i, s := range directions {
		names[i] = s.Group
	}
	return table.List(names, 40)
}

func readSaved(f *ndarray.File, path, prefix string) (s Saved, err error) {
	for key, text := range s.texts() {
		*text = f.Metadata[prefix+key]
	}
	seen, err := base64.StdEncoding.DecodeString(f.Metadata[prefix+"seen"])
	if err != nil {
		return s, fmt.Errorf("%s: the metadata %q is damaged; save the direction again", path, prefix+"seen")
	}
	for ; len(seen) >= 8; seen = seen[8:] {
		s.Seen = append(s.Seen, binary.LittleEndian.Uint64(seen))
	}
	s.Vector, err = readDirection(f, prefix+vectorName)
	if err != nil || !f.Has(prefix+midpointName) {
		return s, err
	}
	s.Midpoint, _, err = readVector(f, prefix+midpointName)
	if err == nil && len(s.Midpoint) != len(s.Vector) {
		err = fmt.Errorf("%s: the direction has width %d but its midpoint %d; save it again",
			path, len(s.Vector), len(s.Midpoint))
	}
	return s, err
}

func readDirection(f *ndarray.File, name string) ([]float32, error) {
	vector, place, err := readVector(f, name)
	if err == nil && !slices.ContainsFunc(vector, func(x float32) bool { return x != 0 }) {
		err = fmt.Errorf("%s is all zeros, so it points nowhere; check how it was made", place)
	}
	return vector, err
}

// readVector reads an array in which at most one axis is longer than 1.
func readVector(f *ndarray.File, name string) (vector []float32, place string, err error) {
	a, err := f.Array(name)
	if err != nil {
		return nil, "", err
	}
	long := slices.DeleteFunc(slices.Clone(a.Shape), func(n int) bool { return n == 1 })
	if len(long) > 1 {
		return nil, "", errStack(a)
	}
	if vector, err = a.ReadAll(); err != nil {
		return nil, "", err
	}
	if i := tensor.FirstUnusable(vector); i >= 0 {
		return nil, "", fmt.Errorf("%s: value %d is %v; check how the direction was made", a, i, vector[i])
	}
	return vector, a.String(), nil
}

// errStack lists the slices of an array that holds a vector along its last axis for each index of the others.
func errStack(a *ndarray.Array) error {
	if slices.Contains(a.Shape, 0) {
		return fmt.Errorf("%s has shape %v, and so no values; check how it was made", a, a.Shape)
	}
	var first, last []string
	for _, length := range a.Shape[:len(a.Shape)-1] {
		first, last = append(first, "0"), append(last, strconv.Itoa(length-1))
	}
	return fault.Usage("%s has shape %v, but a direction is one vector; "+
		"pick one, from '%[1]s[%[3]s]' to '%[1]s[%[4]s]'",
		a, a.Shape, strings.Join(first, ","), strings.Join(last, ","))
}
