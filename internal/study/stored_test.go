package study_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/studytest"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// testdata/version1 is a constructed study as format version 1 stores it. It is never made again: every
// release must open it whole and give it the verdicts that it got then.
func TestAStoredStudyOfVersion1(t *testing.T) {
	const dir = "testdata/version1"
	if _, err := registration.Load(dir, nil); err != nil {
		t.Error(err)
	}
	r := kit.Must(study.Evaluate(dir))
	if err := r.Err(); err != nil {
		t.Fatal(err)
	}
	for i, estimate := range []float64{0.9079861111111112, -0.4, 0.9833333333333333} {
		if v := r.Verdicts[i]; v.Word != "supported" {
			t.Errorf("%s is %s", v.Question, v.Word)
		}
		kit.Near(t, r.Verdicts[i].Question, r.Verdicts[i].Evidence.Estimate, estimate, kit.Exact)
	}
}

// testdata/version2 is a constructed study as 0.2 stores it, stopped before its last job. It has a pilot, a
// study.toml in Windows-1252 with settings that it never reads, and items with a column that 0.2 passed over.
func TestAnUnfinishedStudyOfVersion2Resumes(t *testing.T) {
	t.Parallel()
	const published = "5e0a588f27cec48d7624e1e886fc49f178786f5884498ebba2bdffaa49808db8"
	dir := copyOf(t, "testdata/version2")
	wantError(t, evaluate(t, dir).Err(), fault.CodeGate, "the controls stage has not been captured")
	w := studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Markers)
	again := study.Run{Dir: dir, Companion: w, Tell: func(string) {}}
	d := run(t, again)
	if d.Err() != nil || d.Digest != published || len(d.Pilots) != 1 || !slices.Equal(w.Finished, []string{"random"}) {
		t.Fatalf("got %v and the digest %s, after %v", d.Err(), d.Digest, w.Finished)
	}
	wantSwing(t, d, 0.5)

	// An amendment changes what was amended, and not how the items are read.
	toml := filepath.Join(dir, registration.FileName)
	write(t, toml, "criteria.margin = 0.1\n"+string(kit.Must(os.ReadFile(toml))))
	prompts := kit.Must(lock.Load(dir)).Registered.Inputs[lock.PromptsInput]
	again.Amend = true
	run(t, again)
	again.Amend = false
	if d := run(t, again); fmt.Sprint(d.Amendments[0].Changes) != "[criteria.margin: 0.05 → 0.1]" || kit.Must(lock.Load(dir)).Registered.Inputs[lock.PromptsInput] != prompts {
		t.Errorf("got %v, or other prompts", d.Amendments)
	}
}

func TestAnUnfinishedStudyOfVersion1Resumes(t *testing.T) {
	t.Parallel()
	dir, w := copyOf(t, "testdata/version1"), studytest.Causal()
	whole := evaluate(t, dir)
	if err := os.RemoveAll(filepath.Join(dir, "captures", "predict")); err != nil {
		t.Fatal(err)
	}
	d := run(t, study.Run{Dir: dir, Companion: w, Tell: func(string) {}})
	if d.Digest != whole.Digest || everything(d) != everything(whole) || !slices.Contains(w.Finished, "predict") || slices.Contains(w.Finished, "detect") {
		t.Errorf("got %s and %v, after %v", words(d), d.Err(), w.Finished)
	}
}

// Between them the shipped studies have both earlier formats of the lock, and files that leave out
// settings whose defaults have changed since.
func TestEveryShippedRegistrationMatchesItsLock(t *testing.T) {
	t.Parallel()
	for _, path := range kit.Must(filepath.Glob("../../fixtures/*/study.lock")) {
		file, l, err := lock.Registration(filepath.Dir(path))
		if err != nil {
			t.Fatal(err)
		}
		now := l.Registered
		now.Spec = kit.Must(file.FitDepth(now.Model.Layers))
		if changes := l.Changes(now); changes != nil {
			t.Errorf("%s: %v", path, changes)
		}
	}
	// Its adapter is shipped too, so a run finds nothing to capture and needs no companion.
	again := study.Run{Dir: copyOf(t, "../../fixtures/framing-locked"), Tell: func(string) {}}
	if d := run(t, again); d.Err() != nil {
		t.Error(d.Err())
	}
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	copied := filepath.Join(t.TempDir(), "study")
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return copied
}

func TestALockOfTheFirstReleaseKeepsItsDigestAndCanBeAmended(t *testing.T) {
	t.Parallel()
	const published = "a2873543d7491fdad5cc183579306c72a63c1a509cbf36ae4ae39d231666228f"
	dir := copyOf(t, "testdata/version1")
	path := filepath.Join(dir, lock.FileName)
	stored := kit.Must(os.ReadFile(path))
	// A run saves the lock, and this release has settings that the first lacked.
	again := study.Run{Dir: dir, Companion: studytest.Causal(), Tell: func(string) {}}
	if d := run(t, again); d.Digest != published || !bytes.Equal(kit.Must(os.ReadFile(path)), stored) {
		t.Errorf("a run changed the lock, whose digest is now %s", d.Digest)
	}

	toml := filepath.Join(dir, registration.FileName)
	write(t, toml, strings.Replace(string(kit.Must(os.ReadFile(toml))), "margin = 0.05", "margin = 0.9", 1))
	again.Amend = true
	d := run(t, again)
	a := kit.Must(lock.Load(dir)).Amendments[0]
	var replaced bytes.Buffer
	if err := json.Compact(&replaced, a.Replaced); err != nil {
		t.Fatal(err)
	}
	if a.Replaces != published || fmt.Sprintf("%x", sha256.Sum256(replaced.Bytes())) != published {
		t.Errorf("the amendment does not prove the published digest: %s", a.Replaces)
	}
	if got := fmt.Sprint(a.Changes); got != "[criteria.margin: 0.05 → 0.9]" || words(d) != "supported inconclusive supported" {
		t.Errorf("got %s after %s", words(d), got)
	}
}

// asOnWindows gives a study's text files CRLF, and leaves Explorer's files in each of its folders.
func asOnWindows(t *testing.T, dir string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			for _, name := range []string{"Thumbs.db", "desktop.ini", ".DS_Store", "rows.arrow.Zone.Identifier"} {
				write(t, filepath.Join(path, name), "x")
			}
		case slices.Contains([]string{".json", ".toml", ".lock"}, filepath.Ext(path)):
			write(t, path, strings.ReplaceAll(string(kit.Must(os.ReadFile(path))), "\n", "\r\n"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAStudyThatHasBeenOnWindowsStillReports(t *testing.T) {
	t.Parallel()
	w, dir := oneLayerWorld(), t.TempDir()
	w.Spec.Detect.Autoencoder, w.Spec.Detect.Features = "my sae", 3
	writeAutoencoder(t, dir, 64, 2)
	want := everything(run(t, w.Runner(t, dir)))
	asOnWindows(t, dir)
	if got := evaluate(t, dir); everything(got) != want {
		t.Errorf("got %s: %v", words(got), got.Err())
	}
	for _, stray := range []string{"captures/hook/out/mine.csv", "my sae/notes.txt"} {
		write(t, filepath.Join(dir, stray), "x")
		wantError(t, evaluate(t, dir).Err(), fault.CodeGate, filepath.Base(stray))
		_ = os.Remove(filepath.Join(dir, stray))
	}
}
