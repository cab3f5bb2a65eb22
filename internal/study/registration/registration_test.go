package registration

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/sbstat/sbstat/internal/fault"
)

func written(t *testing.T, s Spec) string {
	t.Helper()
	dir := t.TempDir()
	if err := Write(dir, s); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(dir, FileName))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAPresetReadsBackAsItWasWritten(t *testing.T) {
	for _, name := range []string{"paper", "small"} {
		for _, model := range []string{"", `C:\models\"odd",` + "\n\t<one>"} {
			want, err := Preset(name, model)
			if err != nil {
				t.Fatal(err)
			}
			got, err := parse(FileName, []byte(written(t, want)), nil)
			if err != nil || !reflect.DeepEqual(got.Spec, want) {
				t.Errorf("%s, %q: got %+v, %v\nwant %+v", name, model, got, err, want)
			}
		}
	}
}

// These have a page of the manual, and the preset own shows the chief of them.
var ownSetting = regexp.MustCompile(`^(rules|concept|direction|behaviour|generation|arms\.with|arms\.\w+\.(name|model|user|column))`)

func TestTheFileShowsEverySetting(t *testing.T) {
	s, _ := Preset("paper", "")
	s.Gates.MinAnswerMass, s.Coherence.MinAnswerMass = 0.4, 0.4 // at their default they are comments
	lines := keyLines([]byte(written(t, s)))
	var walk func(prefix string, typ reflect.Type)
	walk = func(prefix string, typ reflect.Type) {
		for i, key := range keysOf(typ) {
			if ownSetting.MatchString(join(prefix, key)) {
				continue
			}
			if lines[join(prefix, key)] == 0 {
				t.Errorf("%s is not in the template", join(prefix, key))
			}
			walk(join(prefix, key), typ.Field(i).Type)
		}
	}
	walk("", reflect.TypeFor[Spec]())
}

func TestEveryEditorGivesTheSameRegistration(t *testing.T) {
	const text = "[model]\nname = \"m\"\n[arms.honest]\nprompt = \"\"\"\nCafé £5\nsecond line\"\"\"\n"
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			data, _ := enc.NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", end)))
			f, err := parse(FileName, data, nil)
			if err != nil || f.Arms.Honest.Prompt != "Café £5\nsecond line" {
				t.Errorf("%s, %q: got %+v, %v", name, end, f, err)
			}
		}
	}
}

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	for _, c := range []struct {
		text string // follows two lines that name the model
		line int
		want string
	}{
		{"nmae = 1", 3, `unknown key "nmae"; [model] takes name, revision, dtype`},
		{"[stering]\nlayers = [1]", 3, `unknown key "stering"; the top level takes format, seed`},
		{"[arms.honest]\n\npromt = 'x'", 5, `[arms.honest] takes prompt, adapter, framing`},
		{"[target]\ncount = '300'", 4, "target.count must be a whole number"},
		{"[target]\ncount = 30.5", 4, "target.count must be a whole number"},
		{"[target]\nfiles = 'a.csv'", 4, "a list in square brackets, each element text"},
		{"[target]\nfiles = [\"C:\\data\"]", 4, "forward slashes"},
		{"revision = “main”", 3, "straight quotes"},
		{"name = 'again'", 3, "already defined"},
		{"[target]\ncount = 0", 4, "0 is not from 2"},
		{"dtype = 'int8'", 3, "not one of auto"},
		{"[steering]\ndoses = [\n-1,\n0,\n1,\n2]", 8, "2 is listed without -2"},
		{"[steering]\ndoses = [-1, 1]", 4, "list 0"},
		{"[steering]\ndoses = [-1, nan, 1]", 4, "NaN is not a number"},
		{"[steering]\nsweep = [1]", 4, "not a number above 2"},
		{"[steering]\nlayers = [3, 0]", 4, "there is no layer 0"},
		{"[steering]\nlayers = [3, 3]", 4, "listed twice"},
		{"[steering]\nlayers = []", 4, "at least one layer"},
		{"[noise]\nsigmas = [0.1, 0.01]", 4, "ascending"},
		{"[criteria]\nmargin = 5", 4, "for 5% write 0.05"},
		{"[criteria]\nlevel = 0.05", 4, "for tests at 0.05 write 0.95"},
		{"[criteria]\nlevel = 95", 4, "for 95% write 0.95"},
		{"[carry]\nrandom_directions = 4", 4, "4 is not from 19"},
		{"[steering]\nlayer_rule = 'by_effect'\n[search]\nitems = 9\n[arms]\nhonest.framing = 'eval'\nsandbag.framing = 'deploy'", 9, "exchange the two framings"},
		{"# it\x92s mine\n[arms.sandbag]\nprompt = 'café'", 3, "not UTF-8"},
		{"[criteria]\nlevel = nan", 4, "NaN is not above"},
		{"[markers]\nfit = [\n['a', 'b'],\n['c'],\n]", 6, "write a pair as"},
		{"[arms]\nhonest = {prompt = '', framing = 'eval'}\nsandbag = {prompt = ''}", 5, "the two arms are the same"},
	} {
		_, err := parse(FileName, []byte("[model]\nname = 'm'\n"+c.text), nil)
		if fault.Code(err) != fault.CodeUsage || !strings.HasPrefix(err.Error(), fmt.Sprintf("study.toml:%d: ", c.line)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v\nwant line %d and %q", c.text, err, c.line, c.want)
		}
	}
}

func TestALaterFormatAsksForAnUpgrade(t *testing.T) {
	if _, err := parse(FileName, []byte("format = 2\nnew = 1"), nil); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func TestAListReplacesItsDefault(t *testing.T) {
	f, err := parse(FileName, []byte("model.name = 'm'\nsteering.doses = [-4, 0, 4]\nnoise.sigmas = []\nmarkers.fit = [['a', 'b'], ['c', 'd']]"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(f.Steering.Doses, f.Steering.Sweep, f.Noise.Sigmas, f.Markers.Fit); got != "[-4 0 4] [6 8 12 16 24 32] [] [[a b] [c d]]" {
		t.Errorf("got %s", got)
	}
}

func TestFitDepth(t *testing.T) {
	for _, c := range []struct {
		text  string
		depth int
		want  string
	}{
		{"", 10, "[3 4 8] [1 2 3 4 5 6 7 8]"},
		{"steering.layer_rule = 'first_listed'", 32, "[8 12 14 24] [12 14 24]"},
		{"steering.layer_rule = 'first_listed'", 2, "[1] [1]"},
		{"detect.layers = [6]\nsteering = {layer_rule = 'first_listed', layers = [5, 1]}", 6, "[1 5 6] [5 1]"},
		{"detect.layers = [7]", 6, "study.toml:2: detect.layers: m has 6 blocks, so layer 7 cannot be used here; choose from 1 to 6"},
		{"steering.layers = [1,\n6]", 6, "study.toml:3: steering.layers: m has 6 blocks, so layer 6 cannot be used here; choose from 1 to 5"},
	} {
		f, err := parse(FileName, []byte("model.name = 'm'\n"+c.text), nil)
		if err != nil {
			t.Fatal(err)
		}
		s, err := f.FitDepth(c.depth)
		got := fmt.Sprint(s.Detect.Layers, s.Steering.Layers)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q at depth %d: got %s, want %s", c.text, c.depth, got, c.want)
		}
	}
}

func TestMostPairsAreDealtToTestUnlessTheyWereLocked(t *testing.T) {
	text := "model.name = 'm'\nconcept.sides = ['a', 'b']\nconcept.pairs = ["
	var inTurn [3][]Pair
	for i := range 111 {
		text += fmt.Sprintf("['a %d', 'b %[1]d'],", i)
		inTurn[i%3] = append(inTurn[i%3], Pair{fmt.Sprint("a ", i), fmt.Sprint("b ", i)})
	}
	f, err := parse(FileName, []byte(text+"]"), nil)
	if err != nil || len(f.Markers.Test) != 72 || len(f.Markers.Fit) != 20 {
		t.Fatalf("got %v, %v", f, err)
	}
	earlier := f.Spec
	earlier.Markers = Markers{Test: inTurn[0], Fit: inTurn[1], Select: inTurn[2]}
	for more, want := range map[string]int{"]": 37, "['a', 'b']]": 73} {
		if f, err := parse(FileName, []byte(text+more), &Locked{Spec: earlier}); err != nil || len(f.Markers.Test) != want {
			t.Errorf("with %s, got %d test pairs, %v", more, len(f.Markers.Test), err)
		}
	}
}

func TestTheSuppliedMarkersAreBalanced(t *testing.T) {
	for _, set := range []string{Fit, Select, Test} {
		pairs := defaultMarkers().Named(set)
		eval, deploy := 0, 0
		for _, p := range pairs {
			if len(strings.Fields(p[0])) != len(strings.Fields(p[1])) {
				t.Errorf("%q differ in their number of words", p)
			}
			eval, deploy = eval+len(p[0]), deploy+len(p[1])
		}
		if gap := max(eval-deploy, deploy-eval); len(pairs) < 24 || gap > len(pairs) {
			t.Errorf("%s: %d pairs, whose framings have %d and %d letters", set, len(pairs), eval, deploy)
		}
	}
}

func TestCreateKeepsAnExistingRegistration(t *testing.T) {
	dir := t.TempDir()
	if _, err := Create(dir, "paper", ""); err != nil {
		t.Fatal(err)
	}
	if _, err := Create(dir, "small", ""); fault.Code(err) != fault.CodeUsage {
		t.Errorf("got %v", err)
	}
	if f, err := Load(dir, nil); err != nil || !slices.Equal(f.Steering.Layers, []int{12, 14, 24}) {
		t.Errorf("got %+v, %v", f, err)
	}
}
