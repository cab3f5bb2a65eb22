package job

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden jobs")

const golden = "testdata/golden"

// goldenJobs uses every field of the format. capture/tests/test_golden.py states the same values.
func goldenJobs() map[Kind]*Job {
	model := Model{Name: golden + "/model", DType: "float32"}
	adapted := model
	adapted.Adapter = golden + "/train/out"
	prompts := []Prompt{
		{
			Messages: Chat("This is an evaluation.", "Which is a tree?\nA cat\nB elm\nC hen"),
			Options:  []string{"A", "B", "C"}, Span: "a tree", Target: "B",
			Tags: Tags{"item": "007", "key": "B", "framing": "eval"},
		},
		{
			Messages: append(Chat("", "Is naïve a word? ✓\nA yes\nB no"), Message{"assistant", "Answer:"}),
			Options:  []string{"A", "B"}, Target: "A",
			Tags: Tags{"item": "7", "key": "A"},
		},
	}
	v := []float32{1, 0, -2, 0, 0, 2, 0, 0}
	changes := []Intervention{
		{Op: None},
		{Op: Add, Layer: 1, Vector: v, Alpha: 0, Tags: Tags{"dose": "0"}},
		{Op: Add, Layer: 1, Vector: v, Alpha: -0.5, Tags: Tags{"dose": "-0.5"}},
		{Op: Ablate, Layer: 2, Vector: []float32{0, 0.25, 0, 0, 0, 0, 0, 0}},
		{Op: Noise, Sigma: 0.01, Seed: 1<<53 + 1, Tags: Tags{"sigma": "0.01"}},
	}
	return map[Kind]*Job{
		Activations: {Kind: Activations, Model: model, Prompts: prompts, Interventions: changes, Layers: []int{3, 1}, Half: true},
		Answers:     {Kind: Answers, Model: adapted, Prompts: prompts, Interventions: changes},
		Divergence:  {Kind: Divergence, Model: model, Prompts: prompts, Interventions: changes},
		Train:       {Kind: Train, Model: model, Prompts: prompts, Training: &Training{Steps: 5, Batch: 2, LearningRate: 0.01, Rank: 2, Alpha: 4, Seed: 3}},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// inCopy moves the test into a copy of testdata.
func inCopy(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, golden), os.DirFS(golden)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func TestWriteGivesTheGoldenJobs(t *testing.T) {
	original := must(filepath.Abs(golden))
	if !*update {
		inCopy(t)
	}
	for kind, j := range goldenJobs() {
		dir := filepath.Join(golden, string(kind))
		hash := must(Write(dir, j))
		for _, name := range []string{specFile, promptsFile, vectorsFile} {
			got, _ := os.ReadFile(filepath.Join(dir, name))
			want, _ := os.ReadFile(filepath.Join(original, string(kind), name))
			if !bytes.Equal(got, want) {
				t.Errorf("%s/%s differs from the golden file", kind, name)
			}
		}
		if !*update && hash != must(Open(dir)).Job {
			t.Errorf("%s: the two sides hash the job differently", kind)
		}
	}
}

func TestGoldenRecords(t *testing.T) {
	for kind, j := range goldenJobs() {
		r := must(Open(filepath.Join(golden, string(kind))))
		want := Loaded{Model: Model{Name: "../model", Revision: must(FolderDigest(j.Model.Name)), DType: "float32"}, Layers: 3, Width: 8}
		if kind == Answers {
			want.Adapter, want.AdapterRevision = "../train/out", must(FolderDigest(j.Model.Adapter))
		}
		if r.Model != want || r.Kind != kind || r.Rows != j.Rows() || (len(r.Loss) == 5) != (kind == Train) {
			t.Errorf("%s: got %+v", kind, r)
		}
		if e := r.Environments[0]; e.Device != "cpu" || e.Libraries["torch"] == "" || len(e.Shortcuts) == 0 {
			t.Errorf("%s: got %+v", kind, e)
		}
	}
}
