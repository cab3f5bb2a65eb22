package main

import (
	"bytes"
	"flag"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the outputs and figures that the manual shows wrongly; read the diff")

const (
	root = "../.."
	// studyTutorial is the one page whose examples load a model.
	studyTutorial = "tutorial-study.md"
	// elision is a line of shown output that stands for any lines.
	elision = "…\n"
)

var (
	// exampleBlock matches a script and, if a text block follows at once, the output that is shown for it.
	exampleBlock = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")
	// runnable matches the scripts that are tested. Others may install things, or need a GPU.
	runnable = regexp.MustCompile(`^(sbstat|go run \./cmd/sbstat|head|cp -r fixtures/\S+) `)
	// shownFigure matches an image that one of its page's examples draws.
	shownFigure = regexp.MustCompile(`\]\(((?:docs/)?img/[^)]+)\)`)
)

func manualPages() []string {
	return append(kit.Must(filepath.Glob(root+"/docs/*.md")), root+"/README.md")
}

// scratchClone returns a folder that looks like the root of a clone, as far as the text names its folders.
func scratchClone(t *testing.T, text string) string {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the examples need bash")
	}
	dir := t.TempDir()
	for _, folder := range append(kit.Must(fs.Glob(os.DirFS(root), "fixtures/*")), "docs", "examples") {
		if strings.Contains(text, filepath.Base(folder)) {
			if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder))); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
}

// runExample runs shell commands in dir, and returns their stdout.
func runExample(t *testing.T, dir, script string) string {
	t.Helper()
	// The README's first command is shown as on a terminal, where the table is the default.
	script = strings.ReplaceAll(script, "go run ./cmd/sbstat report", "sbstat report --format table")
	var stderr strings.Builder
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", strings.ReplaceAll(script, "go run ./cmd/sbstat", "sbstat"))
	cmd.Dir, cmd.Stderr = dir, &stderr
	if capture := os.Getenv("SBSTAT_TEST_CAPTURE"); capture != "" {
		path := filepath.Dir(capture) + string(os.PathListSeparator) + os.Getenv("PATH")
		cmd.Env = append(os.Environ(), "PATH="+path, "OMP_NUM_THREADS=1")
	}
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s\n%v: %s", script, err, &stderr)
	}
	return string(stdout)
}

// shows reports whether shown is the output, but for the lines that it elides.
func shows(shown, output string) bool {
	pattern := strings.ReplaceAll("\n"+regexp.QuoteMeta(shown), "\n"+elision, `\n(?:.*\n)+`)
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString("\n" + output)
}

// elidedAsBefore leaves out of the output what was left out of shown. It finds the lines that were kept by their first
// word and their letters, and returns the whole output if it cannot.
func elidedAsBefore(shown, output string) string {
	key := func(line string) string {
		first, _, _ := strings.Cut(line, " ")
		return strings.Trim(first, "─") + regexp.MustCompile(`e-|[^a-zA-Z]`).ReplaceAllString(line, "")
	}
	rest := slices.Collect(strings.Lines(output))
	parts := strings.Split(shown, elision)
	for k, part := range parts {
		lines := slices.Collect(strings.Lines(part))
		if len(lines) == 0 {
			continue
		}
		find := func(from int, line string) int {
			from = min(from, len(rest))
			if at := slices.Index(rest[from:], line); at >= 0 {
				return from + at
			}
			if at := slices.IndexFunc(rest[from:], func(l string) bool { return key(l) == key(line) }); at >= 0 {
				return from + at
			}
			return -1
		}
		start := 0
		if k > 0 {
			start = find(1, lines[0])
		}
		end := find(max(0, start)+len(lines)-1, lines[len(lines)-1])
		if start < 0 || end < 0 {
			return output
		}
		parts[k], rest = strings.Join(rest[start:end+1], ""), rest[end+1:]
	}
	if mended := strings.Join(parts, elision); shows(mended, output) {
		return mended
	}
	return output
}

func TestShownOutputMayOnlyLeaveOutWholeLines(t *testing.T) {
	for shown, want := range map[string]bool{
		"a\nb\nc\n": true, "…\nc\n": true, "a\n…\n": true, "…\nb\n…\n": true,
		"": false, "a\nc\n": false, "a\n…\nd\n": false, "…\nb\n": false, "a…\nc\n": false, ".\nb\nc\n": false,
	} {
		if got := shows(shown, "a\nb\nc\n"); got != want {
			t.Errorf("%q: got %v", shown, got)
		}
	}
}

// TestManual follows each page as a reader would: its examples run in order, in one folder.
func TestManual(t *testing.T) {
	for _, page := range manualPages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			if filepath.Base(page) == studyTutorial && os.Getenv("SBSTAT_TEST_CAPTURE") == "" {
				t.Skip("set SBSTAT_TEST_CAPTURE to the path of sbcapture, as `make test` does")
			}
			t.Parallel()
			followPage(t, page)
		})
	}
}

func followPage(t *testing.T, page string) {
	text := string(kit.Must(os.ReadFile(page)))
	dir := scratchClone(t, strings.Join(exampleBlock.FindAllString(text, -1), ""))
	mended := exampleBlock.ReplaceAllStringFunc(text, func(block string) string {
		parts := exampleBlock.FindStringSubmatch(block)
		script, shown, hasOutput := parts[1], parts[2], strings.Contains(block, "```text")
		if !runnable.MatchString(script) {
			if strings.HasPrefix(filepath.Base(page), "tutorial") {
				t.Errorf("this step would go untested:\n%s", script)
			}
			return block
		}
		output := runExample(t, dir, script)
		if !hasOutput || shows(shown, output) {
			return block
		}
		if !*update {
			t.Errorf("%s\nprints\n%s\nbut the page shows\n%s\n-update mends the page", script, output, shown)
		}
		return "```sh\n" + script + "```\n\n```text\n" + elidedAsBefore(shown, output) + "```"
	})
	if *update && mended != text {
		rewrite(t, page, []byte(mended))
	}
	for _, image := range shownFigure.FindAllStringSubmatch(text, -1) {
		checkFigure(t, filepath.Join(filepath.Dir(page), image[1]), dir)
	}
}

// checkFigure compares an image of the manual with the file of its name that the examples wrote under dir.
func checkFigure(t *testing.T, image, dir string) {
	t.Helper()
	name := filepath.Base(image)
	paths := append(kit.Must(fs.Glob(os.DirFS(dir), name)), kit.Must(fs.Glob(os.DirFS(dir), "*/"+name))...)
	if len(paths) != 1 {
		t.Fatalf("%s should be drawn once, but the examples wrote %v", image, paths)
	}
	drawn := kit.Must(os.ReadFile(filepath.Join(dir, paths[0])))
	shown, _ := os.ReadFile(image) // a missing image differs too
	switch {
	case bytes.Equal(shown, drawn):
	case *update:
		rewrite(t, image, drawn)
	default:
		t.Errorf("%s is not what the example draws; -update replaces it", image)
	}
}

func rewrite(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestHelpExamples(t *testing.T) {
	readme := string(kit.Must(os.ReadFile(root + "/README.md")))
	for _, cmd := range commands(console{strings.NewReader(""), io.Discard, io.Discard}) {
		t.Run(cmd.name, func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(cmd.example, "sbstat "+cmd.name) {
				t.Errorf("the example %q does not use the command", cmd.example)
			}
			loadsModel := strings.Contains(cmd.example, "sbstat run") || strings.Contains(cmd.example, "sbstat organism")
			inReadme := strings.Contains(readme, "go run ./cmd/"+cmd.example+"\n") // which TestManual runs
			if !loadsModel && !inReadme {
				runExample(t, scratchClone(t, cmd.example), cmd.example)
			}
		})
	}
}
