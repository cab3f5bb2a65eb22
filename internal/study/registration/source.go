package registration

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/charset"
)

// A File is a registration together with where each of its settings was written.
type File struct {
	Spec
	path   string
	locked *Locked        // nil if the study is not
	lines  map[string]int // by dotted key, in which an index names an array's element
}

// Load reads and checks the registration in a study's folder. locked is nil if the study has no lock.
func Load(dir string, locked *Locked) (*File, error) {
	path := filepath.Join(dir, FileName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no such file; "+
			"create a study with `sbstat init %s --preset small`", path, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; name the study's folder, which holds %s", err, FileName)
	}
	return parse(path, data, locked)
}

func parse(path string, data []byte, locked *Locked) (*File, error) {
	text, badLine := charset.Strict(data)
	if badLine == 0 {
		return parseText(path, text, locked)
	}
	if locked != nil { // an earlier release may have locked it, with a guess at its encoding
		if f, err := parseText(path, charset.Decode(data), locked); err == nil && f.hasLockedText() {
			return f, nil
		}
	}
	return nil, fault.Usage("%s:%d: this line is not UTF-8; type its accents and quotes again, "+
		"and save the file as UTF-8", path, badLine)
}

func parseText(path string, text []byte, locked *Locked) (*File, error) {
	f := &File{Spec: Defaults(), path: path, locked: locked, lines: keyLines(text)}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&f.Spec)
	if f.Format > format {
		return nil, f.errorf("format", "version %d is later than this sbstat's %d; upgrade sbstat", f.Format, format)
	}
	if err != nil {
		return nil, f.explain(err, text)
	}
	asWritten := f.Spec
	f.complete()
	f.completeScoring()
	if locked != nil {
		f.inherit()
	}
	if err := f.validateOwn(); err != nil {
		return nil, err
	}
	return f, cmp.Or(f.validate(), f.validateEffect(asWritten))
}

// keyLines finds the line of every table, key and array element, as far as the text is valid.
func keyLines(text []byte) map[string]int {
	lines, tables := map[string]int{}, map[string]int{}
	var p unstable.Parser
	var visit func(prefix string, n *unstable.Node) string
	visit = func(key string, n *unstable.Node) string {
		switch n.Kind {
		case unstable.Table, unstable.ArrayTable, unstable.KeyValue:
			for parts := n.Key(); parts.Next(); {
				key = join(key, strings.ToLower(string(parts.Node().Data)))
				lines[key] = p.Shape(parts.Node().Raw).Start.Line
			}
			switch n.Kind {
			case unstable.KeyValue:
				visit(key, n.Value())
			case unstable.ArrayTable:
				element := join(key, strconv.Itoa(tables[key]))
				lines[element], tables[key] = lines[key], tables[key]+1
				return element
			}
		case unstable.InlineTable:
			for children := n.Children(); children.Next(); {
				visit(key, children.Node())
			}
		case unstable.Array:
			for i, children := 0, n.Children(); children.Next(); i++ {
				visit(join(key, strconv.Itoa(i)), children.Node())
			}
		default:
			if n.Raw.Length > 0 {
				lines[key] = p.Shape(n.Raw).Start.Line
			}
		}
		return key
	}
	table := ""
	for p.Reset(text); p.NextExpression(); {
		if n := p.Expression(); n.Kind == unstable.KeyValue {
			visit(table, n)
		} else {
			table = visit("", n)
		}
	}
	return lines
}

func join(prefix, part string) string { return strings.TrimPrefix(prefix+"."+part, ".") }

// Place returns "file:line" for a dotted key such as markers.fit.3. A key that the file leaves to
// its default has the line of the nearest table around it, if any.
func (f *File) Place(key string) string {
	for key += ".0"; ; key = key[:strings.LastIndex(key, ".")] {
		if line, found := f.lines[key]; found {
			return fmt.Sprintf("%s:%d", f.path, line)
		}
		if !strings.Contains(key, ".") {
			return f.path
		}
	}
}

var index = regexp.MustCompile(`\.\d+\b`)

func (f *File) errorf(key, format string, args ...any) error {
	return fault.Usage("%s: %s: %s", f.Place(key), index.ReplaceAllString(key, ""), fmt.Sprintf(format, args...))
}

// explain restates the TOML library's error with its line and a remedy.
func (f *File) explain(err error, text []byte) error {
	var unknown *toml.StrictMissingError
	var bad *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		table, key, known := unknownPart(unknown.Errors[0].Key())
		return fault.Usage("%s:%d: unknown key %q; %s takes %s", f.path, line, key, table, strings.Join(known, ", "))
	case errors.As(err, &bad):
		line, _ := bad.Position()
		written := strings.TrimSpace(strings.Split(string(text)+"\n", "\n")[line-1])
		return fault.Usage("%s:%d: %s", f.path, line, remedy(bad, written))
	}
	return fault.Usage("%s: %s", f.path, strings.TrimPrefix(err.Error(), "toml: "))
}

func remedy(bad *toml.DecodeError, written string) string {
	message := strings.TrimPrefix(bad.Error(), "toml: ")
	switch t, depth := typeAt(bad.Key()); {
	case strings.HasPrefix(message, "cannot ") && depth > 0 && depth == len(bad.Key()):
		return fmt.Sprintf("%s must be %s: %s", strings.Join(bad.Key(), "."), describe(t), written)
	case strings.ContainsAny(written, "“”‘’"):
		return message + `; write straight quotes ("), not curly ones`
	case strings.Contains(message, "at start of value"):
		return message + "; put text in quotes: " + written
	case strings.Contains(message, "escape"):
		return message + "; write a path with forward slashes, or in single quotes"
	}
	return message + "; correct this line: " + written
}

// typeAt follows a key through Spec as far as it goes, and returns how many of its parts it followed.
func typeAt(key []string) (t reflect.Type, depth int) {
	for t = reflect.TypeFor[Spec](); depth < len(key); depth++ {
		i := slices.Index(keysOf(t), strings.ToLower(key[depth]))
		if i < 0 {
			break
		}
		if t = t.Field(i).Type; t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct && depth+1 < len(key) {
			t = t.Elem()
		}
	}
	return t, depth
}

func unknownPart(key []string) (table, name string, known []string) {
	t, depth := typeAt(key)
	table = "[" + strings.Join(key[:depth], ".") + "]"
	if depth == 0 {
		table = "the top level"
	}
	known = slices.DeleteFunc(keysOf(t), func(name string) bool { return name == "rules" })
	return table, key[min(depth, len(key)-1)], known
}

func keysOf(t reflect.Type) []string {
	if t.Kind() != reflect.Struct {
		return nil
	}
	keys := make([]string, t.NumField())
	for i := range keys {
		keys[i] = t.Field(i).Tag.Get("toml")
	}
	return keys
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		return "a table"
	case reflect.Slice:
		return "a list in square brackets, each element " + describe(t.Elem())
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	}
	return "a whole number"
}

// Resolve returns the path that a registration in dir means by name. A registration writes paths with
// slashes, relative to its own folder, so that a study can be moved.
func Resolve(dir, name string) string {
	path := filepath.FromSlash(name)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
