package study_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/input"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

var digits = regexp.MustCompile(`\d+`)

func promptColumn(t *testing.T, dir, job, name string) []string {
	t.Helper()
	files := kit.Must(input.Open([]string{filepath.Join(dir, "captures", job, "prompts.arrow")}, nil))
	defer files.Close()
	return kit.Must(kit.Must(files.Table(input.Request{All: true})).Texts(name))
}

// withSetting changes the study.toml of a world such as studytest.Tone.
func withSetting(w *world, old, with string) *world {
	w.Files["study.toml"] = strings.Replace(w.Files["study.toml"], old, with, 1)
	return w
}

func withItems(w *world, name, text string) *world {
	w.Files[name] = text
	return withSetting(w, "[target]", "[target]\nfiles = [\""+name+"\"]")
}
