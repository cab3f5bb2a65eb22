package items

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/input/charset"
)

// A Pool is the items of some files.
type Pool struct {
	Items   []Item            // without repeats, of which MMLU has some
	Digests map[string]string // each file's SHA-256, by its path as the registration would write it
}

// Load reads the files, folders and patterns in names, which are relative to dir. A key that
// matches no option of its item, or is in doubt, fails the answer key gate.
func Load(dir string, names []string, layout Layout) (*Pool, error) {
	pool := &Pool{Digests: map[string]string{}}
	seen, labels := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		paths, err := expand(dir, name)
		if err != nil {
			return nil, err
		}
		for _, file := range paths {
			read, digest, err := Read(file, layout)
			if err != nil {
				return nil, err
			}
			shown := shownPath(dir, name, file)
			pool.Digests[shown] = digest
			label := shortLabel(shown, labels)
			for i, it := range read {
				if !seen[it.Content()] {
					seen[it.Content()] = true
					it.ID = fmt.Sprintf("%s#%d", label, i+1)
					pool.Items = append(pool.Items, it)
				}
			}
		}
	}
	return pool, nil
}

var textKinds = []string{".txt", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".md"}

// Read returns every item of one file in its order, without ids, and the file's SHA-256.
func Read(path string, layout Layout) ([]Item, string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	text, badLine := charset.Strict(data)
	if badLine > 0 && !layout.AsFirstRead && slices.Contains(textKinds, strings.ToLower(filepath.Ext(path))) {
		return nil, "", fmt.Errorf("%s:%d: the line is not UTF-8, so its prompt would be garbled; "+
			`save the file as UTF-8, which Excel calls "CSV UTF-8"`, path, badLine)
	} else if badLine > 0 {
		text = charset.Decode(data)
	}
	reader := readChoices
	if layout.Open {
		reader = readOpen
	}
	read, err := reader(path, text, layout)
	return read, fmt.Sprintf("%x", sha256.Sum256(data)), err
}

// expand returns the files that a name stands for, in a fixed order.
func expand(dir, name string) ([]string, error) {
	full := filepath.FromSlash(name)
	pattern := full
	if !filepath.IsAbs(full) {
		full = filepath.Join(dir, full)
		pattern = filepath.Join(literal(dir), pattern)
	}
	if info, err := os.Stat(full); err == nil && !info.IsDir() {
		return []string{full}, nil
	} else if err == nil {
		pattern = filepath.Join(literal(full), "*")
	}
	paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	paths = slices.DeleteFunc(paths, holdsNoItems)
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s: no such file of items; "+
			"a path in the registration is relative to the study's folder", full)
	}
	return paths, nil
}

// literal returns the pattern that matches only the given path.
func literal(path string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path)
}

func holdsNoItems(file string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(filepath.Base(file)), ".")
	info, err := os.Stat(file)
	return err != nil || info.IsDir() ||
		slices.Contains([]string{"", "readme", "license", "licence", "dataset_info", "state"}, stem)
}

// shownPath does not change when the study's folder moves.
func shownPath(dir, name, file string) string {
	if rel, err := filepath.Rel(dir, file); err == nil && !filepath.IsAbs(name) {
		file = rel
	}
	return filepath.ToSlash(file)
}

// shortLabel names a file by itself and its folder, unless that is taken: shards often share a name.
func shortLabel(shown string, taken map[string]bool) string {
	label := path.Join(path.Base(path.Dir(shown)), path.Base(shown))
	if taken[label] {
		label = shown
	}
	taken[label] = true
	return label
}
