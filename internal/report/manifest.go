package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/sbstat/sbstat/internal/atomicfile"
)

// manifestName is the file in which a report lists what it wrote, so that the next replaces nothing else.
const manifestName = ".sbstat-report.json"

// A manifest holds, by a file's name, the digests of the contents that sbstat gave it.
type manifest map[string][]string

// storedManifest is a manifest's file, with the version of its format.
type storedManifest struct {
	Format int      `json:"format"`
	Files  manifest `json:"files"`
}

// digest ignores carriage returns, which Git may add to a file that nobody has edited.
func digest(content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(content, []byte("\r"), nil)))
}

func (m manifest) with(contents map[string][]byte) manifest {
	all := manifest{}
	maps.Copy(all, m)
	for name, content := range contents {
		all[name] = append(slices.Clip(all[name]), digest(content))
	}
	return all
}

func (m manifest) save(dir string) error {
	text, _ := json.MarshalIndent(storedManifest{Format: 1, Files: m}, "", " ") // strings always encode
	return atomicfile.WriteBytes(filepath.Join(dir, manifestName), append(text, '\n'))
}

// earlierReport returns the files of an earlier report that are in dir, unedited. It also names those
// that are no report's, but have the name of one of the contents, or of a figure that would pass for this report's.
func earlierReport(dir string, contents map[string][]byte) (earlier manifest, foreign []string) {
	var stored storedManifest
	text, _ := os.ReadFile(filepath.Join(dir, manifestName))
	_ = json.Unmarshal(text, &stored) // a manifest that is absent or damaged vouches for nothing

	names := slices.AppendSeq(slices.Collect(maps.Keys(contents)), maps.Keys(stored.Files))
	figures, _ := fs.Glob(os.DirFS(dir), "figure*")
	names = append(names, figures...)
	slices.Sort(names)
	earlier = manifest{}
	for _, name := range slices.Compact(names) {
		path := filepath.Join(dir, name)
		if !filepath.IsLocal(name) || !exists(path) {
			continue
		}
		there, readable := readRegular(path)
		wanted, replaced := contents[name]
		switch {
		case !readable:
			foreign = append(foreign, name)
		case slices.Contains(stored.Files[name], digest(there)), replaced && digest(there) == digest(wanted):
			earlier[name] = []string{digest(there)}
		case replaced, figureFile.MatchString(name):
			foreign = append(foreign, name)
		}
	}
	return earlier, foreign
}

var figureFile = regexp.MustCompile(`^figure([1-5]|S1)\.(pdf|png|svg)$`)

// readRegular reads a file, unless it is a folder or a device, which may have no end.
func readRegular(path string) (content []byte, readable bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	content, err := os.ReadFile(path)
	return content, err == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
