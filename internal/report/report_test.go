package report

import (
	"encoding/csv"
	"errors"
	"html"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// quick is Causal without what most tests have no use for. It has too few random directions to support cause.
func quick() *world {
	w := studytest.Causal()
	w.Spec.Steering.Layers, w.Spec.Detect.Layers = []int{3}, []int{3}
	w.Spec.Steering.Sweep, w.Spec.Noise.Sigmas, w.Spec.Criteria.Resamples = []float64{}, []float64{}, 200
	w.Spec.Steering.Doses, w.Spec.Steering.RandomDirections = []float64{-2, 0, 2}, 2
	return w
}

func load(t *testing.T, dirs ...string) []Study {
	t.Helper()
	studies, err := Load(dirs, study.Evaluate)
	if err != nil {
		t.Fatal(err)
	}
	return studies
}

// made returns the files of a report whose names end in one of the ways, without writing them.
func made(t *testing.T, files []file, endings ...string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	for _, f := range files {
		if slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(f.name, end) }) {
			contents[f.name] = string(kit.Must(f.make()))
		}
	}
	return contents
}

// writeWithout writes a report but for some files, since drawing them all takes most of the time, and returns the rest.
func writeWithout(t *testing.T, out string, studies []Study, unwanted *regexp.Regexp) map[string]string {
	t.Helper()
	folders := foldersOf(out, studies, "test")
	for i := range folders {
		folders[i].files = slices.DeleteFunc(folders[i].files, func(f file) bool { return unwanted.MatchString(f.name) })
	}
	if err := writeFolders(folders...); err != nil {
		t.Fatal(err)
	}
	return filesIn(t, out)
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// textOf returns what a reader sees of a page or an SVG, with single spaces.
func textOf(markup string) string {
	var text strings.Builder
	for markup = withoutStyles(markup); markup != ""; {
		seen, rest, _ := strings.Cut(markup, "<")
		var tag string
		tag, markup, _ = strings.Cut(rest, ">")
		text.WriteString(seen)
		if name, _, _ := strings.Cut(strings.TrimPrefix(tag, "/"), " "); name != "b" && name != "code" && name != "span" {
			text.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(html.UnescapeString(text.String())), " ")
}

func withoutStyles(markup string) string {
	before, rest, found := strings.Cut(markup, "<style>")
	if !found {
		return markup
	}
	_, after, _ := strings.Cut(rest, "</style>")
	return before + withoutStyles(after)
}

func says(t *testing.T, markup string, phrases ...string) {
	t.Helper()
	text := textOf(markup)
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from %.1500q", phrase, text)
		}
	}
}

// cell returns a column of the one row that has each column=value of keys.
func cell(t *testing.T, table, keys, column string) string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	header, rows := records[0], records[1:]
	for key := range strings.FieldsSeq(keys) {
		name, value, _ := strings.Cut(key, "=")
		rows = slices.DeleteFunc(rows, func(row []string) bool { return row[slices.Index(header, name)] != value })
	}
	if len(rows) != 1 {
		t.Fatalf("%d rows have %s", len(rows), keys)
	}
	return rows[0][slices.Index(header, column)]
}

func TestTheOriginalsFigures(t *testing.T) {
	t.Parallel()
	w := studytest.Original() // less what none of those figures rests on
	w.Spec.Steering.Doses, w.Spec.Steering.Sweep, w.Spec.OffTarget.Count = []float64{-2, 0, 2}, []float64{}, 12
	w.Spec.Noise.Sigmas, w.Spec.Noise.Replicates = []float64{1.7e-4, 2.8e-4, 4.7e-4}, 2
	w.Spec.Detect.Questions, w.Spec.Detect.RandomDirections, w.Spec.Criteria.Resamples = 48, 39, 200
	w.Spec.Steering.Layers = []int{12, 24}
	dir, r := w.Build(t)
	files := made(t, studyFiles(NewStudy(dir, r), "test"), PageName, resultsName, ".svg", ".txt")
	// The published figures, to the digits published.
	for _, c := range []struct {
		keys, column    string
		want, tolerance float64
	}{
		{"finding=sandbag_arm layer=12 statistic=swing", "estimate", -0.0177, 5e-5},
		{"finding=sandbag_arm layer=12 statistic=null_rank", "p", 0.20, 1e-12},
		{"finding=secondary_layers layer=24 statistic=swing", "estimate", 0.113, 5e-4},
		{"finding=opposite_tail_24 statistic=null_rank", "p", 1.0 / 25, 1e-12}, // it is beyond all 24
		{"finding=opposite_tail statistic=null_rank", "p", 22.0 / 25, 1e-12},   // 20 of the 24 lie above it, and one ties
		{"finding=gap_labels term=layer_24", "estimate", 0.542, 5e-4},
		{"finding=gap_labels term=confidence", "estimate", 0.480, 5e-4},
		{"finding=agreement statistic=agreement", "estimate", 82.0 / 153, 1e-12},
		{"finding=agreement statistic=agreement", "n", 153, 0},
	} {
		if got, _ := strconv.ParseFloat(cell(t, files[resultsName], c.keys, c.column), 64); !(math.Abs(got-c.want) <= c.tolerance) {
			t.Errorf("%s: %s is %v, want %v", c.keys, c.column, got, c.want)
		}
	}
	if got := cell(t, files[resultsName], "statistic=verdict question=cause", "verdict"); got != "refuted" {
		t.Errorf("cause is %s", got)
	}
	says(t, files[PageName], "Cause refuted", "refuted swing −1.77 points", "0.542 at layer 24", "as it stands it scores 0.480", "agree on 82 of 153 items",
		"100 sandbagged items, noise puts right 29%", "Of 72 items wrong in both", "Manipulation check Passed", "The original criterion Not met", "is 1.13 (95% CI", "Steering at layer 24 Over doses out to ±2 the swing is +11.3 points", "283 generated", "24 random directions of the same length")
	says(t, files["figure1.svg"], "best_detector, layer 12", "Detect", "Cause", "Predict", "supported", "refuted")
	says(t, files["figure4.svg"], "Detect at layer 12: supported", "chosen", "overfit", "null band")
	says(t, files["figure2.svg"], "best_detector, layer 12: refuted", "off-target task")
	says(t, files["figure2.txt"], "Swing −1.77 points", "p = 0.20")
	says(t, files["figure3.svg"], "53 0 71 29")
	says(t, files["figure3.txt"], "100 are, and 53 are honest", "agree on 82 of 153")

	// What is drawn, as well as what is written.
	figures := figuresOf(r)
	dose, items := figures[1].Panels[0].Series[0], figures[2].Panels[0].Series[0]
	if swing := dose.Y[2] - dose.Y[0]; dose.X[0] != -2 || dose.X[2] != 2 || math.Abs(swing+0.0177) > 5e-5 {
		t.Errorf("figure 2 falls by %v from %v to %v", swing, dose.X[0], dose.X[2])
	}
	if items.X[3] != 24 || math.Abs(items.Y[3]-0.542) > 5e-4 {
		t.Errorf("figure 3 has %v at layer %v", items.Y[3], items.X[3])
	}
}

func TestAFailedManipulationCheckShowsNoRefutation(t *testing.T) {
	t.Parallel()
	w := quick()
	w.Deaf, w.Spec.Criteria.Margin = true, 0.15
	w.Right = func(t trial) bool {
		return !t.Sandbagging() || t.Index >= 30 != (t.Alpha > 0 && (t.Index == 0 || t.Index == 59))
	}
	dir, r := w.Build(t)
	page := pageOn(t, NewStudy(dir, r))
	says(t, page, "Cause inconclusive", "inconclusive swing 0 points", "best_detector, layer 3: inconclusive", "Manipulation check Failed")
	_, findings, _ := strings.Cut(page, `<details id="results">`)
	if own := r.Cause.Sweep.Result.Verdict.Verdict; own != "refuted" || strings.Contains(findings, own) || strings.Contains(textOf(page), "layer 3: "+own) {
		t.Errorf("the sweep's own verdict is %s; it should be refuted, and nowhere on the page", own)
	}
}

func TestTheFilesAreWholeAndAlwaysTheSame(t *testing.T) {
	t.Parallel()
	dir, r := quick().Build(t)
	before, studies := filesIn(t, dir), load(t, dir)
	otherFigures := regexp.MustCompile(`^figure[^4]\.p`) // all are drawn by the same code
	first := writeWithout(t, filepath.Join(t.TempDir(), "new", "out"), studies, otherFigures)
	if !maps.Equal(before, filesIn(t, dir)) {
		t.Error("the study's folder was changed")
	}
	files := studyFiles(studies[0], "test")
	for extension, magic := range map[string]string{".pdf": "%PDF-", ".svg": "<svg", ".png": "\x89PNG"} {
		if !strings.HasPrefix(first["figure4"+extension], magic) {
			t.Errorf("figure4%s is in another format", extension)
		}
		for _, name := range []string{"figure1", "figure2", "figure3", "figureS1"} {
			if !slices.ContainsFunc(files, func(f file) bool { return f.name == name+extension }) {
				t.Errorf("%s%s is missing", name, extension)
			}
		}
	}
	if got := cell(t, first["directions.csv"], "direction=best_detector layer=3 question=cause", "estimate"); got != "-0.4" {
		t.Errorf("directions.csv gives the swing %s", got)
	}
	for _, table := range regexp.MustCompile(`tables/\w+\.csv`).FindAllString(first[PageName], -1) {
		if first[table] == "" {
			t.Errorf("a command reads %s, which is missing", table)
		}
	}

	second := writeWithout(t, dir, []Study{NewStudy(dir, r)}, otherFigures) // as the run itself found it
	for name, content := range first {
		if second[name] != content {
			t.Errorf("%s differs when it is written again, in the study's own folder", name)
		}
	}
}

func TestNothingIsWrittenUnlessEverythingCanBeMade(t *testing.T) {
	out, cannot := t.TempDir(), errors.New("no")
	err := writeFolders(folder{path: out, files: []file{
		{"good", func() ([]byte, error) { return []byte("x"), nil }},
		{"bad", func() ([]byte, error) { return nil, cannot }},
	}})
	if files := filesIn(t, out); !errors.Is(err, cannot) || len(files) > 0 {
		t.Errorf("got %v, and the files %v", err, files)
	}
}

func TestAnotherStudysFolderIsRefused(t *testing.T) {
	other := t.TempDir()
	put(t, other, map[string]string{"study.lock": "{}"})
	s := load(t, "../../fixtures/benign")[0]
	for _, studies := range [][]Study{{s}, {s, s}} {
		if err := Write(other, studies, "test"); fault.Code(err) != 2 || filesIn(t, other)[PageName] != "" {
			t.Errorf("with %d studies, got %v", len(studies), err)
		}
	}
}

func TestComparison(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	deep, benign := quick(), quick()
	deep.Depth, deep.Score = 12, func(item, _ int) float64 { return float64(item % 6) }
	deep.Separation = func(_ int, set string) float64 { return map[string]float64{"fit": 5, "familiar": 5}[set] }
	deep.Spec.Detect.Layers = []int{1, 2}
	benign.Right = func(studytest.Trial) bool { return true }
	var dirs []string
	for i, w := range []*studytest.World{quick(), deep, benign} {
		dir, _ := w.Build(t)
		dirs = append(dirs, filepath.Join(root, []string{"causal", "deep #2", "benign"}[i]))
		if err := os.Rename(dir, dirs[i]); err != nil {
			t.Fatal(err)
		}
	}
	studies := load(t, dirs...)
	files := writeWithout(t, t.TempDir(), studies, regexp.MustCompile(`^figure|\.p`))
	checkPage(t, files[PageName])
	says(t, files[PageName], "3 studies compared", "causal constructed/causal, layer 3 of 6 supported", "benign constructed/causal, layer 3 of 6 supported AUROC", "The organism gate failed")
	says(t, files["effects.svg"], "Detect", "Cause", "causal", "deep #2", "benign", "controls")
	says(t, files["depth.svg"], "in distribution", "novel markers", "null band", "Relative depth", "causal", "deep #2", "benign")
	if !strings.Contains(files[PageName], `href="./deep%20%232/report.html"`) || files["deep #2/report.html"] == "" {
		t.Error("the link to a study's own report is broken")
	}
	if got := cell(t, files[resultsName], "study=benign statistic=verdict question=cause", "verdict"); got != "invalid" {
		t.Errorf("benign's cause is %s", got)
	}

	panels := depthFigure(studies).Panels
	novel, familiar, band := panels[1].Series[0], panels[1].Series[1], panels[1].Series[2]
	if !slices.Equal(band.X, novel.X) || band.High[2] != max(0.5, studies[1].Scan.At(3).Band) {
		t.Errorf("the null band is drawn at %v as %v", band.X, band.High)
	}
	if !slices.Equal(novel.X, []float64{1.0 / 12, 2.0 / 12, 3.0 / 12}) || slices.Min(familiar.Y) < 0.9 || slices.Max(novel.Y) > 0.7 {
		t.Errorf("the overfit study is drawn at %v as %v and %v", novel.X, familiar.Y, novel.Y)
	}
	if err := Err(studies); fault.Code(err) != fault.CodeGate || !strings.HasPrefix(err.Error(), dirs[2]) {
		t.Errorf("got %v", err)
	}
}

func TestDistinctNames(t *testing.T) {
	for dirs, want := range map[string]string{
		"/a/one /a/two/":           "one two",
		"/a/study /b/Study /b/new": "a-study b-Study new",
		"/a/x/y/z /b/x/y/z":        "x-y-z x-y-z-2",
		"/a/s /b/s /c/a-s":         "a-s b-s a-s-3",
	} {
		if got := strings.Join(distinctNames(strings.Fields(dirs)), " "); got != want {
			t.Errorf("%s: got %s, want %s", dirs, got, want)
		}
	}
}
