// Package report presents the results of studies: as verdicts on a terminal, as a page, and as the
// figures of a paper. It reads the dossier and its wording alone, and the same dossier
// gives the same bytes.
package report

import (
	"bytes"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/wording"
)

// PageName is the name of a report's page within its folder.
const PageName = "report.html"

const resultsName = "results.csv"

// Write puts the report on one study, or the comparison of several, into the folder out. A
// comparison holds each study's own report in a folder of that study's name. version is sbstat's.
func Write(out string, studies []Study, version string) error {
	return writeFolders(foldersOf(out, studies, version)...)
}

func foldersOf(out string, studies []Study, version string) []folder {
	if len(studies) == 1 {
		return []folder{{path: out, study: studies[0].Dir, files: studyFiles(studies[0], version)}}
	}
	effects, depth := effectsFigure(studies), depthFigure(studies)
	page := file{PageName, func() ([]byte, error) { return comparisonPage(studies, effects, depth, version) }}
	figures := slices.Concat(effects.files(), depth.files())
	folders := []folder{{path: out, files: append(figures, resultsFile(studies), page)}}
	for _, s := range studies {
		folders = append(folders, folder{path: filepath.Join(out, s.Name), study: s.Dir, files: studyFiles(s, version)})
	}
	return folders
}

func studyFiles(s Study, version string) []file {
	figures := figuresOf(s.Account)
	page := func() ([]byte, error) { return studyPage(s, figures, version) }
	files := []file{resultsFile([]Study{s}), {PageName, page}}
	for _, f := range figures {
		files = append(files, f.files()...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		files = append(files, tableFile(dossier.TablePath(name), s.Tables[name]))
	}
	return append(files, gridFiles(s.Account)...)
}

func tableFile(name string, t *table.Table) file {
	return csvFile(name, func(w io.Writer, o render.Options) error { return render.Table(w, t, o) })
}

func resultsFile(studies []Study) file {
	by, rows := stacked(studies, wording.RowColumns, (*wording.Account).Rows)
	return csvFile(resultsName, func(w io.Writer, o render.Options) error { return render.Estimates(w, by, rows, o) })
}

func csvFile(name string, write func(io.Writer, render.Options) error) file {
	return file{name, func() ([]byte, error) {
		var b bytes.Buffer
		err := write(&b, render.Options{Format: "csv"})
		return b.Bytes(), err
	}}
}

// VerdictRows returns the studies' verdicts, and the names of the columns that group them.
func VerdictRows(studies []Study) (by []string, rows []result.Row) {
	return stacked(studies, wording.VerdictColumns, (*wording.Account).VerdictRows)
}

// stacked lists each study's rows, under a first column with its name if there are several.
func stacked(
	studies []Study, columns []string, rowsOf func(*wording.Account) []result.Row,
) (by []string, rows []result.Row) {
	if len(studies) == 1 {
		return columns, rowsOf(studies[0].Account)
	}
	for _, s := range studies {
		for _, row := range rowsOf(s.Account) {
			row.Group = slices.Concat([]string{s.Name}, row.Group)
			rows = append(rows, row)
		}
	}
	return slices.Concat([]string{"study"}, columns), rows
}
