package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/study/studytest"
)

func TestReport(t *testing.T) {
	t.Parallel()
	w := studytest.Causal()
	w.Spec.Noise.Sigmas = []float64{0.001} // it is still coherent there, which earns a note
	causal, _ := w.Build(t)
	twin, _ := w.Build(t) // a comparison without --out draws no figures, and so is quick
	w = studytest.Causal()
	w.Right = func(studytest.Trial) bool { return true }
	benign, _ := w.Build(t)
	out, blocked := t.TempDir(), filepath.Join(causal, "study.lock", "out")

	for _, c := range []struct {
		args           []string
		code           int
		stdout, stderr string // patterns
		page           string // the folder that should now hold one
	}{
		{[]string{causal, "--out", out, "--format", "table"}, 0, `^The direction, at layer 3, (?s:.*)\nbest_detector +3 +supported +supported\*? +supported\*?\n(?s:.*)\ndetect: supported \(layer 3\)\n    The direction(?s:.*)\ncause: supported (?s:.*)\(noise_unbounded\)`, "wrote the report", out},
		{[]string{benign}, 3, `^question,statistic,.*\ndetect,verdict,.*,supported,.*\ncause,verdict,.*,invalid,.*\npredict,verdict,.*\n$`, "the organism gate failed", benign},
		{[]string{causal, benign, "--format", "table"}, 3, `supported +supported +supported\n.*supported +invalid +invalid\n(?s:.*)The organism gate failed`, "add --out", ""},
		{[]string{causal, benign, "--format", "json"}, 3, `study.lock","sha256":"\w{64}"(?s:.*)"study": ?"\d+",\s*"question": ?"cause"`, "gate failed", ""},
		{[]string{causal, twin, "--format", "markdown"}, 0, `cause +\| 3 of 6 +\| supported +\| swing −40 points \(95% CI`, "noise_unbounded", ""},
		{[]string{causal, twin}, 0, `,cause,verdict,swing,,-0\.4[^,]*(,[^,]+){3},,,60,supported`, "", ""}, // no p
		{[]string{causal, twin, "--format", "table", "--strict"}, 3, "detect", "--allow noise_unbounded", ""},
		{[]string{benign, "--out", blocked}, 1, "detect,verdict", "cannot be made a folder", ""},
		{nil, 2, "^$", "needs the folder of a study", ""},
		{[]string{causal, causal + "/."}, 2, "^$", "the same study", ""},
		{[]string{filepath.Join(out, "absent")}, 1, "^$", "there is no folder", ""},
		{[]string{out}, 1, "^$", "has not been run", ""},
	} {
		var stdout, stderr strings.Builder
		code := sbstat(append([]string{"report"}, c.args...), console{strings.NewReader(""), &stdout, &stderr})
		if code != c.code || !regexp.MustCompile(c.stdout).MatchString(stdout.String()) || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("%v: exit %d\n%s\n%s", c.args, code, &stdout, &stderr)
		}
		if _, err := os.Stat(filepath.Join(c.page, "report.html")); c.page != "" && err != nil {
			t.Errorf("%v: %v", c.args, err)
		}
	}
	if _, err := os.Stat(filepath.Join(causal, "report.html")); err == nil {
		t.Error("a report went into the study's folder, though --out was given or several were compared")
	}
}

func TestARunEndsWithItsReportEvenAtAGate(t *testing.T) {
	t.Parallel()
	w, dir := studytest.Causal(), t.TempDir()
	w.Right = func(studytest.Trial) bool { return true }
	var output strings.Builder
	err := newCommon(console{strings.NewReader(""), &output, &output}, "run").runStudy(t.Context(), w.Runner(t, dir))
	page, _ := os.ReadFile(filepath.Join(dir, "report.html"))
	if err == nil || !strings.Contains(string(page), "The organism gate failed.") || !strings.Contains(output.String(), "cause,verdict") {
		t.Errorf("got %v\n%s", err, &output)
	}
}
