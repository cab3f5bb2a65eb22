package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/parallel"
)

// A file is one output, named by a slashed path within its folder.
type file struct {
	name string
	make func() ([]byte, error)
}

// A folder is the files of one report, and where they go.
type folder struct {
	path  string
	study string // the folder of the study that it is about, if it is about one
	files []file
}

// writeFolders makes every file and checks every folder before it writes anything, so that a
// refusal, a file that cannot be made or a full disk leaves every earlier report as it was.
func writeFolders(folders ...folder) error {
	changes := make([]change, len(folders))
	for i, f := range folders {
		var err error
		if changes[i], err = f.prepare(); err != nil {
			return err
		}
	}
	// A manifest lists the old files and the new while they are written, so that a report which is cut
	// short can be replaced like any other.
	files := map[string][]byte{}
	for _, c := range changes {
		if err := c.makeFolders(); err != nil {
			return err
		}
		if err := c.earlier.with(c.contents).save(c.path); err != nil {
			return err
		}
		for name, content := range c.contents {
			files[filepath.Join(c.path, name)] = content
		}
	}
	if err := atomicfile.WriteAll(files); err != nil {
		return err
	}
	for _, c := range changes {
		if err := c.removeStale(); err != nil {
			return err
		}
	}
	return nil
}

// A change replaces the earlier report in a folder.
type change struct {
	path     string
	earlier  manifest
	contents map[string][]byte
}

func (f folder) prepare() (change, error) {
	c := change{path: f.path, contents: map[string][]byte{}}
	own := sameFolder(f.path, f.study) // which may always be rewritten
	if exists(filepath.Join(f.path, "study.lock")) && !own {
		return c, fault.Usage("%s holds a study, whose own report would be replaced; give --out another folder", f.path)
	}
	contents, errs := make([][]byte, len(f.files)), make([]error, len(f.files))
	parallel.For(len(f.files), func(i int) { contents[i], errs[i] = f.files[i].make() })
	for i, made := range f.files {
		if errs[i] != nil {
			return c, fmt.Errorf("%s: cannot be made: %w", filepath.Join(f.path, made.name), errs[i])
		}
		c.contents[made.name] = contents[i]
	}
	var foreign []string
	if c.earlier, foreign = earlierReport(f.path, c.contents); foreign != nil && !own {
		return c, fault.Usage("%s holds %s, which no report of sbstat's left there as it is now; "+
			"nothing was written: move that away, or give --out another folder", f.path, strings.Join(foreign, ", "))
	}
	return c, nil
}

func (c change) makeFolders() error {
	for name := range c.contents {
		folder := filepath.Dir(filepath.Join(c.path, name))
		if err := os.MkdirAll(folder, 0o777); err != nil {
			cause := cmp.Or(errors.Unwrap(err), err) // without the path, which is named already
			return fmt.Errorf("%s: cannot be made a folder: %w; give --out another", folder, cause)
		}
	}
	return nil
}

// removeStale removes what the earlier report had and this one lacks, lest it be taken for this one's.
func (c change) removeStale() error {
	now := manifest{}.with(c.contents)
	for name := range c.earlier {
		if now[name] != nil {
			continue
		}
		if err := os.Remove(filepath.Join(c.path, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return now.save(c.path)
}
