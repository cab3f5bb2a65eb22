package ndarray

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/input/floats"
	"github.com/sbstat/sbstat/internal/input/ndarray/pickle"
	"github.com/sbstat/sbstat/internal/table"
)

// torch.save writes a zip archive with one folder. data.pkl there describes the saved value, in which each
// tensor is a view of a storage, and data/KEY holds each storage's raw values.
const torchPickle = "data.pkl"

// Limits on what a pickle may describe. Its containers can be shared, so its size does not bound them.
const (
	mostPickled = 256 << 20 // bytes
	longestName = 1000
	// mostRepeated is the size up to which a view may have more values than its storage, as expand makes.
	mostRepeated = 1 << 24
)

const convertTorch = "if you trust the file, load it in Python and save its tensors alone, as in " +
	`torch.save({"x": torch.as_tensor(x)}, "x.pt")`

// The functions that rebuild a tensor. The third version is for types that have no class of storage.
const (
	rebuildTensor    = "torch._utils._rebuild_tensor_v2"
	rebuildNewTensor = "torch._utils._rebuild_tensor_v3"
	rebuildParameter = "torch._utils._rebuild_parameter"
)

// torchNames are the only names that a pickle may use. Those of floating-point storages give their type.
var torchNames = map[pickle.Name]floats.Type{
	"torch.HalfStorage": floats.Float16, "torch.BFloat16Storage": floats.BFloat16,
	"torch.FloatStorage": floats.Float32, "torch.DoubleStorage": floats.Float64,
	rebuildTensor: 0, rebuildNewTensor: 0, rebuildParameter: 0,

	// These may lie beside the tensor that is wanted, and are passed over.
	"torch.LongStorage": 0, "torch.IntStorage": 0, "torch.ShortStorage": 0, "torch.CharStorage": 0,
	"torch.ByteStorage": 0, "torch.BoolStorage": 0, "torch.ComplexFloatStorage": 0, "torch.ComplexDoubleStorage": 0,
	"torch.storage.UntypedStorage": 0, "torch.float8_e4m3fn": 0, "torch.float8_e5m2": 0,
	"torch.float16": 0, "torch.bfloat16": 0, "torch.float32": 0, "torch.float64": 0, "torch.Size": 0, "torch.device": 0,
}

// A torchFile turns the pickle in an archive into the File's arrays.
type torchFile struct {
	*File
	members   map[string]torchMember // by name within the folder
	bigEndian bool
	visited   int
}

// A torchMember is opened once, however many tensors are views of it.
type torchMember struct {
	size uint64
	open func() (*io.SectionReader, error)
}

func (f *File) listTorch(data io.ReaderAt, archive *zip.Reader, folder string) error {
	t := &torchFile{File: f, members: map[string]torchMember{}}
	for _, member := range archive.File {
		if name, inside := strings.CutPrefix(member.Name, folder); inside {
			open := sync.OnceValues(func() (*io.SectionReader, error) { return f.openMember(data, member) })
			t.members[name] = torchMember{member.UncompressedSize64, open}
		}
	}
	order, errOrder := t.readMember("byteorder")
	pickled, errPickled := t.readMember(torchPickle)
	if err := cmp.Or(errOrder, errPickled); err != nil {
		return err
	}
	t.bigEndian = string(order) == "big"

	value, err := pickle.Load(pickled, func(name pickle.Name) bool { _, known := torchNames[name]; return known })
	var refusal *pickle.Refusal
	switch {
	case errors.As(err, &refusal):
		return fmt.Errorf("%w, which tensors do not need and sbstat never runs; %s", err, convertTorch)
	case err != nil:
		return damaged("%w", err)
	}
	f.lists = map[string]int{}
	return t.visit(value, nil)
}

// readMember returns nothing for a member that is absent.
func (t *torchFile) readMember(name string) ([]byte, error) {
	member, present := t.members[name]
	if !present {
		return nil, nil
	}
	if member.size > mostPickled {
		return nil, fmt.Errorf("its %s is over %d MiB; %s", name, mostPickled>>20, convertTorch)
	}
	r, err := member.open()
	if err != nil {
		return nil, err
	}
	content := make([]byte, r.Size())
	return content, floats.ReadAt(r, content, 0)
}

// mostVisited bounds the values that are looked through. Tests shrink it.
var mostVisited = 8_000_000

var errTooMuch = fmt.Errorf("it nests or repeats values beyond the limits of %d tensors, "+
	"%d levels and names of %d bytes; %s",
	mostArrays, mostDepth, longestName, convertTorch)

// visit lists the tensors in a value, which the keys lead to.
func (t *torchFile) visit(value any, keys []any) error {
	t.visited++
	if t.visited > mostVisited || len(keys) > mostDepth || max(len(t.arrays), len(t.lists)) > mostArrays {
		return errTooMuch
	}
	switch v := value.(type) {
	case *pickle.Dict:
		for k, item := range v.Values {
			if err := t.visit(item, append(keys, v.Keys[k])); err != nil {
				return err
			}
		}
	case *pickle.List:
		return t.visitList(v.Items, keys)
	case pickle.Tuple:
		return t.visitList(v, keys)
	case *pickle.Call:
		return t.visitCall(v, keys)
	}
	return nil
}

func (t *torchFile) visitList(items, keys []any) error {
	before := len(t.arrays)
	for i, item := range items {
		if err := t.visit(item, append(keys, int64(i))); err != nil {
			return err
		}
	}
	if len(t.arrays) > before {
		name, _ := keyPath(keys) // it is shorter than those of its tensors
		t.lists[name] = len(items)
	}
	return nil
}

func (t *torchFile) visitCall(call *pickle.Call, keys []any) error {
	if call.Name == rebuildParameter && len(call.Args) > 0 {
		call, _ = call.Args[0].(*pickle.Call)
	}
	if call == nil || call.Name != rebuildTensor && call.Name != rebuildNewTensor {
		return nil
	}
	name, fits := keyPath(keys)
	if !fits {
		return errTooMuch
	}
	a := &Array{Name: name, path: t.path, bigEndian: t.bigEndian}
	if !t.describe(a, call) {
		return damaged("tensor %.60q does not fit its storage", name)
	}
	t.arrays = append(t.arrays, a)
	return nil
}

// keyPath joins keys by dots, and the parts of a key that is a tuple by commas.
func keyPath(keys []any) (name string, fits bool) {
	for _, key := range keys {
		parts, isTuple := key.(pickle.Tuple)
		if !isTuple {
			parts = pickle.Tuple{key}
		}
		for k, part := range parts {
			text := keyText(part)
			if len(name)+len(text) >= longestName || k >= mostDepth {
				return "", false
			}
			if k == 0 {
				name = child(name, text)
			} else {
				name += "," + text
			}
		}
	}
	return name, true
}

func keyText(key any) string {
	switch k := key.(type) {
	case string:
		return k
	case int64:
		return strconv.FormatInt(k, 10)
	case float64:
		return table.FormatNumber(k)
	case bool:
		return map[bool]string{false: "False", true: "True"}[k]
	case nil:
		return "None"
	}
	return "?"
}

// describe fills in an array from the arguments that would rebuild it: its storage, offset, shape and
// strides, two that concern gradients, and perhaps flags. It reports whether they make sense.
func (t *torchFile) describe(a *Array, call *pickle.Call) bool {
	args := call.Args
	if len(args) < 6 {
		return false
	}
	class, member, found := t.storage(args[0])
	offset, isOffset := naturals(pickle.Tuple{args[1]})
	shape, isShape := naturals(args[2])
	strides, isStrides := naturals(args[3])
	if !found || !isOffset || !isShape || !isStrides || len(shape) != len(strides) {
		return false
	}
	a.typ, a.offset, a.Shape, a.strides = torchNames[class], offset[0], shape, strides
	switch {
	case call.Name == rebuildNewTensor:
		a.unreadable = "8-bit floats"
	case a.typ == 0:
		a.unreadable = fmt.Sprintf("values of a %s", class)
	case len(args) > 6:
		a.unreadable = "a view that is still to be negated, which clone() would do"
	}
	if a.unreadable != "" {
		return true
	}
	a.open = func() (io.ReaderAt, error) { return member.open() }
	return a.fits(int64(min(member.size, math.MaxInt)) / int64(a.typ.Size()))
}

// storage reads a reference of the form ("storage", class, key, device, size). The values are the same
// whatever device they were on.
func (t *torchFile) storage(value any) (class pickle.Name, member torchMember, found bool) {
	reference, _ := value.(*pickle.Reference)
	if reference == nil {
		return "", member, false
	}
	id, _ := reference.ID.(pickle.Tuple)
	if len(id) < 5 {
		return "", member, false
	}
	class, _ = id[1].(pickle.Name)
	key, _ := id[2].(string)
	member, found = t.members[fmt.Sprintf("data/%.100s", key)]
	return class, member, found
}

// naturals reads a tuple of numbers that can be lengths or strides.
func naturals(value any) (numbers []int, ok bool) {
	tuple, isTuple := value.(pickle.Tuple)
	if !isTuple || len(tuple) > maxAxes {
		return nil, false
	}
	for _, item := range tuple {
		n, isInt := item.(int64)
		if !isInt || n < 0 || n > math.MaxInt {
			return nil, false
		}
		numbers = append(numbers, int(n))
	}
	return numbers, true
}

// fits reports whether a view stays within a storage of so many values, and is not vastly larger.
func (a *Array) fits(stored int64) bool {
	count := byteCount(a.Shape, 1)
	if count < 0 || count > max(stored, mostRepeated) {
		return false
	}
	if slices.Contains(a.Shape, 0) {
		return true
	}
	room := stored - 1 - int64(a.offset)
	for axis, length := range a.Shape {
		steps, stride := int64(length-1), int64(a.strides[axis])
		if room < 0 || steps > 0 && stride > room/steps {
			return false
		}
		room -= steps * stride
	}
	return room >= 0
}
