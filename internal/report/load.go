package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/wording"
)

// A Study is the account of the study in Dir, and what a report calls it.
type Study struct {
	*wording.Account
	Dir, Name string
}

// NewStudy names a study after its folder.
func NewStudy(dir string, a *wording.Account) Study { return Study{a, dir, nameOf(dir, 1)} }

// Load judges the study in each folder. Where folders have the same name, their parents' names tell them apart.
func Load(dirs []string, evaluate func(dir string) (*wording.Account, error)) ([]Study, error) {
	for i, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("there is no folder %s; "+
				"name the folder of a study, which holds its lock and its captures", dir)
		}
		same := func(earlier string) bool { return sameFolder(earlier, dir) }
		if j := slices.IndexFunc(dirs[:i], same); j >= 0 {
			return nil, fault.Usage("%s and %s are the same study; name each once", dirs[j], dir)
		}
	}
	studies, errs := make([]Study, len(dirs)), make([]error, len(dirs))
	names := distinctNames(dirs)
	parallel.For(len(dirs), func(i int) {
		studies[i] = Study{Dir: dirs[i], Name: names[i]}
		studies[i].Account, errs[i] = evaluate(dirs[i])
	})
	return studies, cmp.Or(errs...)
}

func sameFolder(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// nameOf joins the last parts of a folder's full path.
func nameOf(dir string, parts int) string {
	if full, err := filepath.Abs(dir); err == nil {
		dir = full[len(filepath.VolumeName(full)):]
	}
	names := strings.FieldsFunc(filepath.ToSlash(dir), func(r rune) bool { return r == '/' })
	return cmp.Or(strings.Join(names[max(0, len(names)-parts):], "-"), "study")
}

// distinctNames returns names that can also name folders side by side, on a disk that ignores case.
func distinctNames(dirs []string) []string {
	const mostParts = 3
	names := make([]string, len(dirs))
	for i, dir := range dirs {
		for parts := 1; parts <= mostParts; parts++ {
			names[i] = nameOf(dir, parts)
			alike := func(other string) bool {
				return other != dir && strings.EqualFold(nameOf(other, parts), names[i])
			}
			if !slices.ContainsFunc(dirs, alike) {
				break
			}
		}
		for slices.ContainsFunc(names[:i], func(taken string) bool { return strings.EqualFold(taken, names[i]) }) {
			names[i] += fmt.Sprint("-", i+1)
		}
	}
	return names
}

// Err returns the first failed gate of any study, as an error that earns exit code 3.
func Err(studies []Study) error {
	for _, s := range studies {
		if err := s.Err(); err != nil && len(studies) > 1 {
			return fmt.Errorf("%s: %w", s.Dir, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
