package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/report"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/internal/wording"
)

// pipeline runs sbstat commands joined by pipes, and returns what the last one prints.
func pipeline(t *testing.T, line string) string {
	t.Helper()
	piped := &bytes.Buffer{}
	for command := range strings.SplitSeq(line, " | ") {
		var stdout, stderr bytes.Buffer
		words := kit.Must(splitCommand("", command))
		if code := sbstat(words[1:], console{piped, &stdout, &stderr}); code != 0 || words[0] != "sbstat" {
			t.Fatalf("%s: exit code %d: %s", command, code, &stderr)
		}
		piped = &stdout
	}
	return piped.String()
}

// checkCommands runs each finding's command in the study's folder. It must print the finding's rows to the last digit.
func checkCommands(t *testing.T, dir string, r *wording.Account) {
	t.Helper()
	t.Chdir(dir)
	_ = os.Mkdir("tables", 0o777)
	for name, table := range r.Tables { // as a report writes them, but without the time that its figures take
		var text bytes.Buffer
		err := render.Table(&text, table, render.Options{Format: "csv"})
		if err := errors.Join(err, os.WriteFile(dossier.TablePath(name), text.Bytes(), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Mkdir("directions", 0o777)
	for _, row := range r.Grid {
		var saved bytes.Buffer
		err := report.WriteDirection(&saved, r.Design, row.Direction)
		if err := errors.Join(err, os.WriteFile(dossier.DirectionPath(row.Name), saved.Bytes(), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for _, f := range r.Findings {
		var by []string
		if f.Rows[0].Group != nil {
			by = []string{"layer"}
		}
		var want strings.Builder
		if err := render.Estimates(&want, by, f.Rows, render.Options{Format: "csv"}); err != nil {
			t.Fatal(err)
		}
		got := "\n" + pipeline(t, f.Command)
		for line := range strings.Lines(want.String()) {
			if strings.HasPrefix(f.Name, "opposite_tail") { // the study leaves out this row's notes
				line = strings.TrimSuffix(line, ",\n")
			}
			if !strings.Contains(got, "\n"+line) {
				t.Errorf("%s: %s\ndoes not print\n%sbut%s", f.Name, f.Command, line, got)
				break
			}
		}
	}
}

func TestEachFindingsCommandReproducesIt(t *testing.T) {
	usual, odd := studytest.Causal(), studytest.Causal()
	odd.Spec.Seed, odd.Spec.Criteria.Level, odd.Spec.Criteria.Power, odd.Spec.Criteria.Margin = 7, 0.9, 0.9, 0.08
	odd.Spec.Detect.NullKind, odd.Spec.Noise.Sigmas = "shuffle", []float64{}
	odd.Spec.Steering.Layers, odd.Spec.Steering.SecondaryNulls = []int{3, 2, 1}, true
	odd.KL = func(t studytest.Trial) float64 { return t.Alpha * float64(t.Layer) / 50 } // coherent to 1 at layer 3 and to 2 below
	locked := studytest.Locked(studytest.Lock{
		ByMarker: 0.9, Swapped: func(t studytest.Trial) float64 { return float64(t.Layer) / 9 }, Steered: func(studytest.Trial) float64 { return 0.1 },
	})
	locked.Spec.Grid.Ask = true
	names := map[string]bool{}
	for _, w := range []*studytest.World{usual, odd, locked} {
		dir, r := w.Build(t)
		checkCommands(t, dir, r)
		for _, f := range r.Findings {
			names[f.Name] = true
		}
	}
	if len(names) != 52 {
		t.Errorf("the three studies have %d kinds of finding: %v", len(names), names)
	}
}

func TestEachFindingsCommandReproducesItInAStudyOfOnesOwn(t *testing.T) {
	given := studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Markers)
	given.Give(t, 0.01, 64, "")
	for _, w := range []*studytest.World{
		studytest.Tone(studytest.ByPattern, studytest.TwoArms, studytest.Markers),
		studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Files),
		given,
	} {
		dir, r := w.Build(t)
		checkCommands(t, dir, r)
	}
}

func TestSplitCommand(t *testing.T) {
	for command, want := range map[string]string{
		"":                                   "[]",
		`judge --x="a b" --y='' "" $HOME #1`: `["judge" "--x=a b" "--y=" "" "$HOME" "#1"]`,
		`C:\tools\python.exe \\server\share\ "D:\a b\"`: `["C:\\tools\\python.exe" "\\\\server\\share\\" "D:\\a b\\"]`,
		`sh -c 'a | b > c'`:                             `["sh" "-c" "a | b > c"]`,
		"torchrun  --nproc-per-node 8 -m sbcapture":     `["torchrun" "--nproc-per-node" "8" "-m" "sbcapture"]`,
		`"C:\My Tools\python" -m 'sb capture'`:          `["C:\\My Tools\\python" "-m" "sb capture"]`,
	} {
		if got := fmt.Sprintf("%q", kit.Must(splitCommand("--capture", command))); got != want {
			t.Errorf("%s: got %s", command, got)
		}
	}
	for _, command := range []string{`judge "unclosed`, "judge | tee log", "judge > log"} {
		if words, err := splitCommand("--judge", command); fault.Code(err) != fault.CodeUsage {
			t.Errorf("%s: got %q, %v", command, words, err)
		}
	}
}
