package question

import (
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/table"
)

// compareWithWords sets the scan's direction's AUROC on the test set beside that of a fit to the prompts' words
// alone, which had the same fit set. It is nil if the study has not stored the prompts' texts.
func compareWithWords(s *design.Design, scan Scan, d Direction) (*dossier.Words, error) {
	if scan.pairs.Texts == nil {
		return nil, nil
	}
	read, err := scan.pairs.Layer(d.Layer)
	if err != nil {
		return nil, err
	}
	columns := []*table.Column{table.TextColumn("text", scan.pairs.Texts)}
	for _, name := range read.Table.Names() {
		cells, _ := read.Table.Texts(name)
		columns = append(columns, table.TextColumn(name, cells))
	}
	rows, spec := scan.pairsQuery(s.Options()), probeOn(s, scan.fitter, registration.Test, s.Detect.Stratify)
	rows.Table, spec.Text = table.New(nil, columns...), "text"
	finding := rows.ProbeCommand([]int{d.Layer}, spec, s.Fitter)
	finding.Command += " --join " + scan.pairs.TextsPath() + " --on prompt_index"
	found, err := rows.Probe(finding, d.Layer, read.Vectors, spec)
	if err != nil {
		return nil, err
	}
	finding.Keep("baseline", "auroc_diff")
	return &dossier.Words{Finding: finding, AUROC: *found.Words, Diff: *found.WordsDiff}, nil
}
