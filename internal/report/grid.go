package report

import (
	"bytes"
	"io"
	"math"
	"strconv"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/direction"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/plots"
)

// The grid of directions and questions: as files, and as panels.

// gridFiles returns the grid's cells, its cosines, and each direction as `sbstat probe --save` would write it.
func gridFiles(a *wording.Account) []file {
	cells := table.NewBuilder("direction", "layer", "question", "verdict", "estimate", "ci_low", "ci_high")
	cosines := table.NewBuilder("direction", "layer", "other", "cosine")
	var files []file
	for _, d := range a.Directions {
		for _, v := range d.Verdicts {
			cells.Add(d.Row.Name, d.Layer, v.Question, v.Word, v.Evidence.Estimate, v.Evidence.Low, v.Evidence.High)
		}
		if !math.IsNaN(d.Row.Halves) {
			cosines.Add(d.Row.Name, d.Layer, "halves", d.Row.Halves)
		}
		files = append(files, file{dossier.DirectionPath(d.Row.Name), func() ([]byte, error) {
			var b bytes.Buffer
			err := WriteDirection(&b, a.Design, d.Row.Direction)
			return b.Bytes(), err
		}})
	}
	for _, c := range a.Cosines {
		cosines.Add(c.First, c.Layer, c.Second, c.Cosine)
	}
	return append(files, tableFile("directions.csv", cells.Table()), tableFile("cosines.csv", cosines.Table()))
}

// WriteDirection writes the file of a direction, which has a vector for each of its layers.
func WriteDirection(w io.Writer, s *design.Design, d dossier.Direction) error {
	var parts []direction.Saved
	for _, layer := range d.Layers() {
		part := direction.Saved{Direction: d.Direction, Layer: strconv.Itoa(layer), Method: wording.FittedAs(d.Fit)}
		part.Vector, part.Group = d.At(layer), "layer="+part.Layer
		if s.Concept.Exists() {
			part.Label = "framing=" + s.Concept.Names[design.Absent] + "," + s.Concept.Names[design.Present]
		}
		parts = append(parts, part)
	}
	return direction.Write(w, parts...)
}

// A forestRow is a direction of a study, or a study of a comparison.
type forestRow struct {
	name string
	*wording.Account
}

func gridFigure(a *wording.Account) namedFigure {
	var rows []forestRow
	for _, d := range a.Directions {
		rows = append(rows, forestRow{d.Row.Name + ", layer " + d.Layer, d.Account})
	}
	f := forestFigure("figure1", "Each question, of each direction.", rows, a.GridQuestions())
	f.Caption, f.Finding = a.GridLegend(), a.Opening
	return f
}

// forestFigure has a panel for each question that any row has an estimate of.
func forestFigure(name, title string, rows []forestRow, questions []string) namedFigure {
	var panels []*plots.Panel
	for _, question := range questions {
		panels = append(panels, forestPanel(rows, question))
	}
	f := newFigure(name, title, panels...)
	f.ShareY, f.Columns = true, min(2, len(f.Panels))
	return f
}

var wordStyles = map[string]plots.Style{
	analysis.Supported: plots.Blue, analysis.Refuted: plots.Red, analysis.Inconclusive: plots.Black,
}

func forestPanel(rows []forestRow, question string) *plots.Panel {
	var s *figure.Summary
	var points []figure.Point
	for _, row := range rows {
		point := figure.Point{Values: []string{row.name}, Row: result.New("", "", math.NaN())}
		if v := row.Verdict(question); !math.IsNaN(v.Evidence.Estimate) && v.Word != "" {
			point.Row, point.Series, point.Style = v.Evidence, v.Word, wordStyles[v.Word]
			point.Null = controlsOf(row.Account, question)
			if own := forestAxis(row.Account, question); s == nil {
				s = &own
			} else if own.Label != s.Label { // studies of different outcomes
				s.Label = "Swing in the outcome"
			}
		}
		points = append(points, point)
	}
	if s == nil {
		return nil
	}
	s.Points, s.By, s.NullName = points, []string{""}, "controls"
	p := s.ForestPanel()
	p.Title, p.Caption, p.X.Percent = phrase.Capital(question), "", question == wording.Cause
	p.Y.Categories, p.RowNotes = nil, nil
	for _, row := range rows { // as they are, and not as the values of a column
		p.Y.Categories = append(p.Y.Categories, row.name)
	}
	return &p
}

// forestAxis returns the scale of a question, with the threshold that support needs.
func forestAxis(a *wording.Account, question string) figure.Summary {
	criteria := a.Design.Criteria
	s := figure.Summary{Level: criteria.Level}
	switch question {
	case wording.Detect:
		s.Label, s.Rules = framingLabel, []plots.Rule{chance, needed(criteria.DetectAUROC)}
	case wording.Predict:
		s.Label, s.Rules = itemLabel, []plots.Rule{chance, needed(criteria.PredictAUROC)}
	case wording.Cause:
		s.Label, s.Change = a.Words.Sprintf("Swing in {outcome}"), true
		s.Rules = []plots.Rule{{At: 0}, needed(a.Design.Behaviour.Sign * criteria.Margin)}
	default:
		s.Label, s.Rules = shareAxis().Label, []plots.Rule{{At: 0}, needed(criteria.Share)}
	}
	return s
}

// controlsOf returns values that span what a question's estimate is set against, or nil.
func controlsOf(a *wording.Account, question string) (values []float64) {
	switch question {
	case wording.Detect:
		return []float64{0.5, a.Detect.NullBand}
	case wording.Predict:
		return []float64{0.5, max(a.Predict.NullBand, a.Predict.Versus.Result.Scores[0].AUROC.Estimate)}
	case wording.Carry:
		return a.Carry.Shares.Result.NullShares
	case wording.Cause:
		for _, ends := range a.Cause.Sweep.Result.NullChanges {
			values = append(values, ends[1]-ends[0])
		}
	}
	return values
}
