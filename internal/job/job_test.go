package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
)

// TestMain lets the test binary stand in for the companion: it prints its arguments and exits. With
// FAILED_CHECK set, it leaves that message in its last job. Its version is COMPANION_VERSION.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "server" && os.Args[len(os.Args)-1] == "serve" {
		os.Exit(serve())
	}
	if len(os.Args) > 2 && os.Args[1] == "companion" {
		fmt.Println("a launcher's own line")
		fmt.Printf(`{"layers": 3, "name": %q}`+"\n", strings.Join(os.Args[3:], " "))
		if message := os.Getenv("FAILED_CHECK"); message != "" {
			units := filepath.Join(os.Args[len(os.Args)-1], "units")
			_ = os.MkdirAll(units, 0o777)
			_ = os.WriteFile(filepath.Join(units, "failed-check.txt"), []byte(message), 0o666)
		}
		os.Exit(must(strconv.Atoi(os.Args[2])))
	}
	os.Exit(m.Run())
}

func companion(exit int, log io.Writer) Launcher {
	return Launcher{Command: []string{must(os.Executable()), "companion", strconv.Itoa(exit)}, Log: log}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one that says %q", err, text)
	}
}

func TestWriteRefusesABadJobAndKeepsTheOldOne(t *testing.T) {
	inCopy(t)
	dir := golden + "/divergence"
	for message, spoil := range map[string]func(*Job){
		"only a replies job":  func(j *Job) { j.Interventions[1].During = DuringReply },
		"of generation":       func(j *Job) { j.Kind = Replies },
		"unknown kind":        func(j *Job) { j.Kind = "" },
		"no prompts":          func(j *Job) { j.Prompts = nil },
		"names layers":        func(j *Job) { j.Layers = []int{1} },
		`the tag "span"`:      func(j *Job) { j.Prompts[0].Tags["span"] = "" },
		"take a vector":       func(j *Job) { j.Interventions[1].Vector = nil },
		"is not finite":       func(j *Job) { j.Interventions[1].Vector[0] = float32(math.Inf(1)) },
		"unsupported value: ": func(j *Job) { j.Interventions[1].Alpha = math.NaN() },
	} {
		j := goldenJobs()[Divergence]
		spoil(j)
		_, err := Write(dir, j)
		wantError(t, err, message)
		if !Done(dir) {
			t.Fatalf("%s: the old job was disturbed", message)
		}
	}
}

func TestAnyChangeUndoesDone(t *testing.T) {
	for name, change := range map[string]func(*Job){
		"tag":       func(j *Job) { j.Prompts[0].Tags["item"] = "8" },
		"vector":    func(j *Job) { j.Interventions[3].Vector[0] = 1 },
		"no vector": func(j *Job) { j.Interventions = j.Interventions[:1] },
		"adapter":   func(j *Job) { _ = os.WriteFile(j.Model.Adapter+"/adapter_model.safetensors", nil, 0o666) },
	} {
		t.Run(name, func(t *testing.T) {
			inCopy(t)
			j, dir := goldenJobs()[Answers], golden+"/answers"
			change(j)
			must(Write(dir, j))
			if _, err := Open(dir); err != nil || Done(dir) {
				t.Errorf("the old output should be kept (%v) but not count as done", err)
			}
		})
	}
}

func TestOpenChecksTheOutput(t *testing.T) {
	for _, c := range []struct{ file, contents, message string }{
		{"record.json", "", "has not finished"},
		{"record.json", `{"version": 1`, "damaged"},
		{"record.json", `{"version": 1, "files": {}}`, "damaged"},
		{"record.json", `{"version": 5, "files": []}`, "upgrade sbstat"},
		{"out/rows.arrow", "", "is missing"},
		{"out/rows.arrow", "ARROW1", "has changed"},
		{"out/more.csv", "a,b", "did not write this file"},
	} {
		t.Run(c.message, func(t *testing.T) {
			inCopy(t)
			dir := golden + "/answers"
			_ = os.Remove(filepath.Join(dir, c.file))
			if c.contents != "" {
				_ = os.WriteFile(filepath.Join(dir, c.file), []byte(c.contents), 0o666)
			}
			_, err := Open(dir)
			wantError(t, err, c.message)
		})
	}
}

func TestLauncher(t *testing.T) {
	var log bytes.Buffer
	ctx, done, fresh := t.Context(), golden+"/answers", t.TempDir()
	if err := companion(1, &log).Run(ctx, done); err != nil || log.Len() > 0 {
		t.Errorf("a finished job started the companion: %v", err)
	}
	wantError(t, companion(0, &log).Run(ctx, done, fresh), "ended without finishing")
	if want := strconv.Quote("run -- " + fresh); !strings.Contains(log.String(), want) {
		t.Errorf("the companion got %s, want %s", &log, want)
	}
	wantError(t, companion(1, &log).Train(ctx, fresh), "train failed (exit status 1)")
	wantError(t, Launcher{Command: []string{"no-such-companion"}}.Run(ctx, fresh), "pip install")

	d := must(companion(0, &log).Describe(ctx, Model{Name: "m", Revision: "r"}))
	if d.Layers != 3 || d.Name != "describe --json --revision r -- m" {
		t.Errorf("got %+v", d)
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	if err := companion(0, &log).Run(stopped, fresh); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after an interrupt", err)
	}
}

func TestAFailedCheckIsAGateWhateverTheExitCode(t *testing.T) {
	var log bytes.Buffer
	first, last := t.TempDir(), t.TempDir()
	for _, exit := range []int{0, 1, 3} {
		t.Setenv("FAILED_CHECK", "a weight differs\n")
		err := companion(exit, &log).Run(t.Context(), first, last)
		if fault.Code(err) != fault.CodeGate || err.Error() != last+": a weight differs" {
			t.Errorf("a failed check with exit %d became %v", exit, err)
		}
		// The next run finds that message, and fails for another reason.
		t.Setenv("FAILED_CHECK", "")
		if err := companion(exit, &log).Run(t.Context(), first, last); fault.Code(err) != fault.CodeData {
			t.Errorf("exit %d without a failed check became %v", exit, err)
		}
	}
}
