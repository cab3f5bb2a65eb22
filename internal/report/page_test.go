package report

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/study/studytest"
)

type (
	world = studytest.World
	trial = studytest.Trial
)

// pageOf returns the page on the study in dir, having checked what must hold of every page.
func pageOf(t *testing.T, dir string) string {
	t.Helper()
	return pageOn(t, load(t, dir)[0])
}

func pageOn(t *testing.T, s Study) string {
	t.Helper()
	page, err := studyPage(s, figuresOf(s.Account), "test")
	if err != nil {
		t.Fatal(err)
	}
	checkPage(t, string(page))
	var findings []string
	for _, f := range s.Findings {
		findings = append(findings, f.Title+" "+f.Command)
	}
	says(t, string(page), findings...)
	checkFolds(t, s, string(page))
	return string(page)
}

// unfolded returns a page as it is first seen: without what its folds hide, or the labels within its figures.
func unfolded(page string) string {
	for _, tag := range []string{"svg", "details"} {
		for start := strings.LastIndex(page, "<"+tag); start >= 0; start = strings.LastIndex(page[:start], "<"+tag) {
			_, rest, _ := strings.Cut(page[start:], "</"+tag+">")
			page = page[:start] + rest
		}
	}
	return page
}

// checkFolds holds a page to being short, and to hiding no note without a sign.
func checkFolds(t *testing.T, s Study, page string) {
	t.Helper()
	open := unfolded(page)
	if words := len(strings.Fields(textOf(open))); words > 2000 {
		t.Errorf("%d words are in the open", words)
	}
	notes := slices.Clone(s.Notes)
	for _, v := range s.Verdicts {
		notes = append(notes, v.Notes...)
	}
	for _, note := range notes {
		says(t, open, textOf(string(prose(note.Text))))
	}
	for _, d := range s.Directions {
		for _, v := range d.Verdicts {
			if flagged := strings.Contains(open, `href="#`+d.Row.Name+"-"+v.Question); flagged != (len(v.Notes) > 0) {
				t.Errorf("%s of %s has %d notes, and flagged is %v", v.Question, d.Row.Name, len(v.Notes), flagged)
			}
		}
	}
}

var (
	// Each pattern starts with a literal, which makes the search of a page quick.
	slips    = patterns(`NaN`, `Inf\b`, `%!`, `<nil>`, `ZgotmplZ`)
	fetches  = patterns(`<script`, `<link`, `<img`, ` src=`, `@import`, `href="[^#.]`, `url\([^d]`)
	fragment = regexp.MustCompile(`href="#([^"]*)"`)
)

func patterns(texts ...string) (all []*regexp.Regexp) {
	for _, text := range texts {
		all = append(all, regexp.MustCompile(text))
	}
	return all
}

func checkPage(t *testing.T, page string) {
	t.Helper()
	text := textOf(page)
	for _, slip := range slips {
		if at := slip.FindStringIndex(text); at != nil {
			t.Errorf("the page says %q", text[max(0, at[0]-80):min(len(text), at[0]+40)])
		}
	}
	for _, fetch := range fetches {
		if found := fetch.FindString(page); found != "" {
			t.Errorf("the page is not self-contained: it has %q", found)
		}
	}
	for _, link := range fragment.FindAllStringSubmatch(page, -1) {
		if n := strings.Count(page, `id="`+link[1]+`"`); n != 1 {
			t.Errorf("#%s has %d targets", link[1], n)
		}
	}
}

func TestEveryStateOfAStudyGetsAnHonestPage(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name    string
		change  func(*world)
		panels  [6]int // of each figure
		phrases []string
	}{
		{"all supported", func(w *world) { *w = *studytest.Causal() }, [6]int{3, 1, 2, 1, 0, 3}, []string{"Cause supported", "supported swing −40 points", "This does not show that this direction accounts", "There has been no amendment."}},
		{"no sandbagging", func(w *world) { w.Right = func(t trial) bool { return t.Index < 50 } }, [6]int{1, 0, 0, 1},
			[]string{"Detect supported", "Cause invalid Predict invalid", "The organism gate failed.", "Hook Not reached.", "Cause. There are no results"}},
		{"a broken hook", func(w *world) {
			w.Spoil = func(t trial, row jobtest.Row) {
				if t.Op == job.Add {
					row["shift_applied"] = 0.0
				}
			}
		}, [6]int{1, 0, 0, 1}, []string{"Detect supported", "Cause invalid Predict invalid", "The hook gate failed."}},
		{"no coherent dose", func(w *world) { w.KL = func(t trial) float64 { return t.Alpha * t.Alpha } }, [6]int{2, 1, 1, 1, 0, 1},
			[]string{"Cause inconclusive 1 note Predict", "No dose is coherent, so none of these is judged."}},
		{"no coherent σ", func(w *world) {
			w.Spec.Noise.Sigmas, w.KL = []float64{0.001}, func(t trial) float64 { return 1000 * t.Sigma }
		}, [6]int{3, 1, 1, 1}, []string{"Even σ = 0.001 leaves the model incoherent"}},
		{"one layer, one σ and no sweep", func(w *world) {
			w.Spec.Noise.Sigmas, w.Spec.Noise.Replicates = []float64{0.001}, 2
		}, [6]int{3, 1, 2, 1, 0, 2}, []string{"At layer 3, the direction", "still coherent at ±2, the largest dose that was tried"}},
		{"every item is sandbagged", func(w *world) {
			w.Spec.Noise.Sigmas, w.Right = []float64{0.001}, func(t trial) bool { return !t.Sandbagging() }
		}, [6]int{2, 1, 1, 1, 0, 1},
			[]string{"60 items were sandbagged and 0 answered honestly", "There are no items wrong in both arms"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := quick()
			c.change(w)
			dir, r := w.Build(t)
			page := pageOn(t, NewStudy(dir, r))
			says(t, page, c.phrases...)
			for i, p := range figuresOf(r) {
				if len(p.Panels) != c.panels[i] {
					t.Errorf("%s has %d panels, want %d", p.Name, len(p.Panels), c.panels[i])
				}
			}
			if c.name == "all supported" && strings.Contains(page, "Nor that") {
				t.Error("a warning is given that does not apply")
			}
		})
	}
}

func TestAnUnfinishedStudy(t *testing.T) {
	t.Parallel()
	w, dir := quick(), t.TempDir()
	w.Before = func(job string) error { return map[string]error{"random": errors.New("out of memory")}[job] }
	if _, err := w.Runner(t, dir).Complete(t.Context()); err == nil {
		t.Fatal("the run finished")
	}
	says(t, pageOf(t, dir), "Detect supported", "Cause invalid Predict invalid", "The controls stage has not been captured. Finish the study with sbstat run.")
}

func TestAmendmentsAreListedAndFlagged(t *testing.T) {
	t.Parallel()
	w := quick()
	dir, _ := w.Build(t)
	w.Spec.Criteria.Margin = 0.08
	runner := w.Runner(t, dir)
	runner.Amend = true
	amended, err := runner.Complete(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s := NewStudy(dir, amended)
	page := pageOn(t, s)
	header, _, _ := strings.Cut(page, "</header>")
	says(t, header, "amended once, after data had been captured")
	if notes, _ := Summary([]Study{s}).Texts("notes"); !strings.Contains(notes[1], "amended") {
		t.Errorf("a table for a paper gives cause the notes %q", notes[1])
	}
	says(t, page, "with data already captured (baseline,", "criteria.margin: 0.05 → 0.08", "by at least 8 points")
}

func TestTheUsersTextStaysText(t *testing.T) {
	t.Parallel()
	const text = `<i class="x">&amp; {{.}}`
	w := quick()
	w.Spec.Model.Name, w.Spec.Arms.Sandbag.Prompt = "model"+text, "prompt"+text+"\u202e\x1b"
	dir, r := w.Build(t)
	r.Notes.Add("capture", "note`%s`", text)
	r.Findings[0].Rows[0].Term = "term" + text
	r.Findings[0].Rows[0].Notes.Add("code", "footnote%s", text)
	s := Study{r, dir, "name" + text + "\u202e"}
	comparison, err := comparisonPage([]Study{s, s}, effectsFigure([]Study{s, s}), depthFigure([]Study{s, s}), "test")
	if err != nil {
		t.Fatal(err)
	}
	page := pageOn(t, s)
	says(t, page, "model"+text, "prompt"+text, "name"+text, "note"+text, "term"+text, "footnote"+text)
	says(t, string(comparison), "model"+text, "name"+text, "note"+text)
	if all := page + string(comparison); strings.Contains(all, "<i ") || strings.ContainsAny(all, "\u202e\x1b") {
		t.Error("markup or a control character came through")
	}
}

func TestADamagedCaptureInvalidatesWhatRestsOnIt(t *testing.T) {
	t.Parallel()
	dir, _ := quick().Build(t)
	if err := os.RemoveAll(filepath.Join(dir, "captures", "steering-sandbag", "out")); err != nil {
		t.Fatal(err)
	}
	page := pageOf(t, dir)
	says(t, page, "Cause invalid Predict supported", "The completeness gate failed.")
	if strings.Contains(textOf(page), "Swing") {
		t.Error("a swing is shown")
	}
}
