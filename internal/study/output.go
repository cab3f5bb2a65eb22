package study

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/result"
)

const tablesFolder = "tables"

var tableNames = []string{"baseline", "coherence", "steering", "ablation", "readout", "noise_coherence", "noise", "per_item", "recovery"}

func tablePath(name string) string { return tablesFolder + "/" + name + ".csv" }

// WriteTables writes the tidy tables that the findings' commands read into dir's tables folder, and
// removes any that an earlier registration left there.
func (r *Results) WriteTables(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, tablesFolder), 0o777); err != nil {
		return err
	}
	for _, name := range tableNames {
		path := filepath.Join(dir, tablePath(name))
		var err error
		if t := r.tables[name]; t != nil {
			err = atomicfile.Write(path, func(w io.Writer) error { return render.Table(w, t, render.Options{Format: "csv"}) })
		} else if err = os.Remove(path); os.IsNotExist(err) {
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// VerdictColumns and RowColumns name the Group of each row of VerdictRows and of Rows.
var (
	VerdictColumns = []string{"question"}
	RowColumns     = []string{"question", "finding", "layer"}
)

// VerdictRows returns a row with the statistic verdict for each question. Its numbers are the
// verdict's Evidence, which its term names. The study's own notes go with the first.
func (r *Results) VerdictRows() []result.Row {
	rows := make([]result.Row, len(r.Verdicts))
	for i, v := range r.Verdicts {
		row := v.Evidence
		row.P = math.NaN() // it tests the estimate alone, and would pass for the p of the verdict
		row.Group, row.Statistic, row.Term, row.Verdict = []string{v.Question}, "verdict", v.Evidence.Statistic, v.Word
		row.Method, row.Notes = v.Claim+" "+v.Reason+" Scope: "+v.Scope+".", v.Notes
		rows[i] = row
	}
	for _, note := range r.Notes {
		rows[0].Notes.Add(note.Code, "%s", note.Text)
	}
	return rows
}

// Rows returns the verdicts and then the rows of every finding. Only the three verdicts have the
// statistic verdict: a sweep's own, which knows nothing of the manipulation check, is dose_verdict.
func (r *Results) Rows() []result.Row {
	layerName := func(layer int) string {
		if layer == 0 {
			return ""
		}
		return strconv.Itoa(layer)
	}
	rows := r.VerdictRows()
	for i, v := range r.Verdicts {
		rows[i].Group = []string{v.Question, "verdict", layerName(v.Layer)}
	}
	for _, f := range r.Findings {
		for _, row := range f.Rows {
			layer := layerName(f.Layer)
			if row.Group != nil {
				layer = row.Group[0]
			}
			if row.Group = []string{f.Question, f.Name, layer}; row.Statistic == "verdict" {
				row.Statistic = "dose_verdict"
			}
			rows = append(rows, row)
		}
	}
	return rows
}
