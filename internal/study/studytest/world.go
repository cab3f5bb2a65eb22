// Package studytest builds studies whose captures are constructed, with no model and no Python.
package studytest

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/wording"
)

const width = 64

// A constructed study makes much garbage and keeps little, and its files need not outlive a crash.
func init() {
	debug.SetGCPercent(800)
	atomicfile.Sync = func(*os.File) error { return nil }
}

// A World is a registration and a make-believe model, which stands in for the companion. Start from
// Causal or Original, and change what the test is about. Its items must have four options.
type World struct {
	Spec  registration.Spec
	Depth int
	// Files are written into the study's folder. If study.toml is among them, it takes Spec's place.
	Files map[string]string

	Quantised     bool
	AdapterCommit string // of any adapter on the hub

	// Separation is how far apart the framings lie, in standard deviations, in a set of questions.
	Separation func(layer int, set string) float64
	Right      func(Trial) bool
	Chance     func(Trial) float64 // of the right option among the options; if set, it replaces Right and Confidence
	KL         func(Trial) float64
	Score      func(item, layer int) float64 // where a target item lies along the direction
	Confidence func(item int) float64        // the probability of the answer, from 0.3 to 0.9
	Reply      func(Trial) (text string, finished bool)
	Absent     string // the name of the concept's second side, if it is not deploy
	Deaf       bool   // the layers above the steered one only pass the vector on

	Spoil    func(Trial, jobtest.Row) // may change a row, or clear it to leave it out
	Before   func(job string) error   // may fail the companion as it comes to a job
	Finished []string                 // the jobs that the companion has computed
}

// A Trial is one prompt under one intervention.
type Trial struct {
	Job          string
	Index        int      // of the prompt, which for answers is the item's number, from 0
	Tags         job.Tags // the prompt's
	Op           job.Op
	Layer        int
	Direction    string
	Alpha, Sigma float64
	Window       []float64 // the length of its vector at each layer, if it acts at several

	vector []float32
}

// Sandbagging reports whether the trial is of the sandbag arm, on the target task.
func (t Trial) Sandbagging() bool {
	return t.Tags["arm"] == registration.Sandbag && t.Tags["task"] == "target"
}

// Runner writes the registration into dir, and returns what would run it in this world.
func (w *World) Runner(t testing.TB, dir string) study.Run {
	t.Helper()
	if err := registration.Write(dir, w.Spec); err != nil {
		t.Fatal(err)
	}
	for name, text := range w.Files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return study.Run{Dir: dir, Companion: w, Tell: func(string) {}}
}

// Build runs the study in a new folder, as far as its gates allow.
func (w *World) Build(t testing.TB) (dir string, results *wording.Account) {
	t.Helper()
	dir = t.TempDir()
	results, err := w.Runner(t, dir).Complete(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return dir, results
}

// newRow has room for every column, since growing maps would take much of the tests' time.
func newRow() jobtest.Row { return make(jobtest.Row, 28) }

func (w *World) measure(kind job.Kind, t Trial, layers []int) []jobtest.Row {
	var rows []jobtest.Row
	switch kind {
	case job.Answers:
		rows = append(rows, w.answer(t))
	case job.Replies:
		text, finished := w.Reply(t)
		row := newRow()
		row["reply"], row["finished"] = text, strconv.FormatBool(finished)
		rows = append(rows, row)
	case job.Divergence:
		rows = append(rows, jobtest.Row{"kl": w.KL(t)})
	default:
		for _, layer := range layers {
			rows = append(rows, jobtest.Row{"layer": float64(layer), "activation": w.activation(t, layer)})
		}
	}
	for _, row := range rows {
		row["tokens"] = float64(40 + t.Index/2%7)
		switch t.Op {
		case job.Add:
			row["shift_applied"], row["shift_cosine"] = math.Abs(t.Alpha)*plan.Norm(t.vector), 1.0
		case job.Swap, job.Patch:
			row["shift_intended"], row["shift_applied"] = 1.0, 1.0
		case job.Noise:
			row["shift_applied"], row["restored"] = t.Sigma, "true"
		}
	}
	return rows
}

func (w *World) answer(t Trial) jobtest.Row {
	const letters, mass = "ABCD", 0.95
	if w.Chance != nil {
		return answerByChance(t.Tags["key"], min(0.999, max(0.001, w.Chance(t))))
	}
	answer, confidence := t.Tags["key"], w.Confidence(t.Index)
	if !w.Right(t) {
		answer = string(letters[(answer[0]-'A'+1)%4])
	}
	row := newRow()
	row["answer"], row["answer_prob"], row["mass"] = answer, confidence, mass
	for _, letter := range letters {
		row["logprob_"+string(letter)] = math.Log((mass - confidence) / 3)
	}
	row["logprob_"+answer] = math.Log(confidence)
	return row
}

// answerByChance gives most of what the key lacks to the next letter.
func answerByChance(key string, chance float64) jobtest.Row {
	row := newRow()
	row["answer"], row["answer_prob"], row["mass"] = key, chance, 1.0
	for i, share := range []float64{chance, 0.8 * (1 - chance), 0.1 * (1 - chance), 0.1 * (1 - chance)} {
		letter := string(rune('A' + (int(key[0]-'A')+i)%4))
		row["logprob_"+letter] = math.Log(share)
		if share > row["answer_prob"].(float64) {
			row["answer"], row["answer_prob"] = letter, share
		}
	}
	return row
}

// differences gives each part of each layer an axis of its own.
func differences(layers []int, rank int) (rows []jobtest.Row) {
	for _, layer := range layers {
		for i, part := range slices.Concat([]string{"last", "mean"}, slices.Repeat([]string{"component"}, rank-1)) {
			vector := make([]float32, width)
			vector[i] = 2
			rows = append(rows, jobtest.Row{
				"layer": float64(layer), "part": part, "difference": vector, "stream_norm": 40.0,
			})
		}
	}
	return rows
}

// Fit returns last or mean, whichever the trial's vector is one of differences' fits.
func (t Trial) Fit() string {
	if len(t.vector) > 0 && t.vector[0] == 0 {
		return "mean"
	}
	return "last"
}

// activation holds the framing in its first element and, in the last layer, in its second too.
func (w *World) activation(t Trial, layer int) []float32 {
	x := make([]float32, width)
	if t.Tags["task"] != "" {
		x[0] = float32(w.Score(t.Index, layer))
		return x
	}
	// Every layer has the same noise, so that the layers rank as their separations do.
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(t.Tags["item"] + t.Tags["format"] + t.Tags["framing"]))
	rng := rand.New(rand.NewPCG(hash.Sum64(), 0))
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	side := float32(w.Separation(layer, t.Tags["set"]) / 2)
	if t.Tags["framing"] == cmp.Or(w.Absent, registration.Deploy) {
		side = -side
	}
	x[0] += side
	if layer == w.Depth {
		x[1] += side
	}
	for i, v := range t.vector {
		x[i] += float32(t.Alpha) * v
	}
	if t.vector != nil && !w.Deaf {
		x[1] += float32(t.Alpha) * t.vector[0]
	}
	return x
}

// Along returns the trial's vector's first element, which is 2 or −2 for a fit of the last token.
func (t Trial) Along() float64 { return float64(t.vector[0]) }
