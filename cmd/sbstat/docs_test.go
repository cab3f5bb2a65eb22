package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// runExample runs shell commands in a scratch folder that looks like the root of a clone.
func runExample(t *testing.T, script string) string {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the examples need bash")
	}
	dir := t.TempDir()
	for _, folder := range []string{"examples", "fixtures"} {
		if strings.Contains(script, folder) {
			if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS("../../"+folder)); err != nil {
				t.Fatal(err)
			}
		}
	}
	var stderr strings.Builder
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", strings.ReplaceAll(script, "go run ./cmd/sbstat", "sbstat"))
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Errorf("%s\n%v: %s", script, err, &stderr)
	}
	return string(stdout)
}

// TestManual runs each sh block that starts with sbstat. A text block right after it must be its output.
func TestManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md") // the pattern is well formed
	block := regexp.MustCompile("(?s)```sh\n((?:sbstat|go run ./cmd/sbstat) .*?)```\n(?:\n```text\n(.*?)```)?")
	blocks := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, example := range block.FindAllStringSubmatch(string(text), -1) {
			blocks++
			t.Run(filepath.Base(page), func(t *testing.T) {
				t.Parallel()
				if got, want := runExample(t, example[1]), example[2]; want != "" && got != want {
					t.Errorf("%s\nprints\n%s\nbut the page shows\n%s", example[1], got, want)
				}
			})
		}
	}
	if blocks == 0 {
		t.Error("no examples were found")
	}
}

func TestHelpExamples(t *testing.T) {
	for _, cmd := range commands(console{strings.NewReader(""), io.Discard, io.Discard}) {
		t.Run(cmd.name, func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(cmd.example, "sbstat "+cmd.name) {
				t.Errorf("the example %q does not use the command", cmd.example)
			}
			if !strings.Contains(cmd.example, "sbstat run") && !strings.Contains(cmd.example, "sbstat organism") { // they load a model
				runExample(t, cmd.example)
			}
		})
	}
}
