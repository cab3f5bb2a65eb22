// Package report presents the results of studies: as verdicts on a terminal, as a page, and as the
// figures of a paper. It computes no statistics, and the same results give the same bytes.
package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/plots"
)

// PageName is the name of a report's page within its folder.
const PageName = "report.html"

const resultsName = "results.csv"

var figureFormats = []plots.Format{plots.PNG, plots.PDF, plots.SVG}

// A file is one output. One with nothing to make it is removed, lest an earlier report's be taken for this one's.
type file struct {
	name string
	make func() ([]byte, error)
}

// Write puts the report on one study, or the comparison of several, into the folder out. A
// comparison holds each study's own report in a folder of that study's name. version is sbstat's.
func Write(out string, studies []Study, version string) error {
	if len(studies) == 1 {
		return writeStudy(out, studies[0], version)
	}
	if err := checkFolder(out, ""); err != nil {
		return err
	}
	for _, s := range studies {
		if err := writeStudy(filepath.Join(out, s.Name), s, version); err != nil {
			return err
		}
	}
	depth := depthPlate(studies)
	by, rows := stacked(studies, study.RowColumns, (*study.Results).Rows)
	return writeFiles(out, append(depth.files(),
		resultsFile(by, rows),
		file{PageName, func() ([]byte, error) { return comparisonPage(studies, depth, version) }},
	))
}

func writeStudy(out string, s Study, version string) error {
	if err := checkFolder(out, s.Dir); err != nil {
		return err
	}
	plates := platesOf(s.Results)
	var files []file
	for _, p := range plates {
		files = append(files, p.files()...)
	}
	files = append(files,
		resultsFile(study.RowColumns, s.Rows()),
		file{PageName, func() ([]byte, error) { return studyPage(s, plates, version) }},
	)
	if err := writeFiles(out, files); err != nil {
		return err
	}
	return s.WriteTables(out)
}

// checkFolder keeps a report from replacing the tables and the report of a study other than own.
func checkFolder(out, own string) error {
	if _, err := os.Stat(filepath.Join(out, lock.FileName)); err == nil && !sameFolder(out, own) {
		return fault.Usage("%s holds a study, whose own report would be replaced; give --out another folder", out)
	}
	return nil
}

func resultsFile(by []string, rows []result.Row) file {
	return file{resultsName, func() ([]byte, error) {
		var b bytes.Buffer
		err := render.Estimates(&b, by, rows, render.Options{Format: "csv"})
		return b.Bytes(), err
	}}
}

// writeFiles makes every file before it writes any, so that one which cannot be made leaves the folder as it was.
func writeFiles(out string, files []file) error {
	contents, errs := make([][]byte, len(files)), make([]error, len(files))
	parallel.For(len(files), func(i int) {
		if files[i].make == nil {
			return
		}
		if contents[i], errs[i] = files[i].make(); errs[i] != nil {
			errs[i] = fmt.Errorf("%s: cannot be made: %w", filepath.Join(out, files[i].name), errs[i])
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return fmt.Errorf("%s: cannot be made a folder: %w; give --out another", out, cmp.Or(errors.Unwrap(err), err))
	}
	for i, f := range files {
		var err error
		if path := filepath.Join(out, f.name); f.make != nil {
			err = atomicfile.WriteBytes(path, contents[i])
		} else if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// VerdictRows returns the studies' verdicts, and the names of the columns that group them.
func VerdictRows(studies []Study) (by []string, rows []result.Row) {
	return stacked(studies, study.VerdictColumns, (*study.Results).VerdictRows)
}

// stacked lists each study's rows, under a first column with its name if there are several.
func stacked(studies []Study, columns []string, rowsOf func(*study.Results) []result.Row) (by []string, rows []result.Row) {
	if len(studies) == 1 {
		return columns, rowsOf(studies[0].Results)
	}
	for _, s := range studies {
		for _, row := range rowsOf(s.Results) {
			row.Group = slices.Concat([]string{s.Name}, row.Group)
			rows = append(rows, row)
		}
	}
	return slices.Concat([]string{"study"}, columns), rows
}
