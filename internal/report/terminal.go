package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/wording"
)

// Print writes the verdicts for a terminal, whose width is 0 if unknown: those of one study in words,
// and those of several side by side.
func Print(w io.Writer, studies []Study, width int) error {
	var b strings.Builder
	notes := func(notes result.Notes) {
		for _, note := range notes {
			b.WriteString(render.Indented(fmt.Sprintf("Note: %s (%s)", note.Text, note.Code), width))
		}
	}
	if s := studies[0]; len(studies) == 1 {
		if s.Opening != "" {
			b.WriteString("in short\n" + render.Indented(s.Opening, width) + "\n")
		}
		if s.GridQuestions() != nil {
			if err := printGrid(&b, s.Account); err != nil {
				return err
			}
			b.WriteString("\n")
		}
		for i, v := range s.Verdicts {
			fmt.Fprintf(&b, "%s%s: %s\n", "\n"[:min(i, 1)], v.Question, v.Word)
			for _, paragraph := range []string{v.Claim, v.Reason, "Scope: " + v.Scope + "."} {
				b.WriteString(render.Indented(paragraph, width))
			}
			notes(v.Notes)
		}
		if len(s.Notes) > 0 {
			b.WriteString("\nthe study as a whole\n")
			notes(s.Notes)
		}
	} else {
		if err := sideBySide(&b, studies); err != nil {
			return err
		}
		for _, s := range studies {
			failed, all := s.FailedGates(), s.AllNotes()
			if len(failed)+len(all) > 0 {
				b.WriteString("\n" + render.Printable(s.Name) + "\n")
			}
			for _, g := range failed {
				b.WriteString(render.Indented(g.Alert(), width))
			}
			notes(all)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func sideBySide(w io.Writer, studies []Study) error {
	questions := questionsOf(studies)
	names := []string{"study", "layer"}
	for _, q := range questions {
		names = append(names, q.Question)
	}
	b := table.NewBuilder(names...)
	for _, s := range studies {
		cells := []any{s.Name, s.headline()}
		for _, q := range questions {
			v := s.Verdict(q.Question)
			cells = append(cells, phrase.Joined(" ", v.Word, s.Elsewhere(v)))
		}
		b.Add(cells...)
	}
	return render.Table(w, b.Table(), render.Options{Format: "table"})
}

// questionsOf returns a verdict on each question that any of the studies asked.
func questionsOf(studies []Study) []wording.Verdict {
	var all []wording.Verdict
	for _, s := range studies {
		next := 0 // a question that only this study asks keeps its place among the others
		for _, v := range s.Verdicts {
			at := slices.IndexFunc(all, func(known wording.Verdict) bool { return known.Question == v.Question })
			if at < 0 {
				all, at = slices.Insert(all, next, v), next
			}
			next = at + 1
		}
	}
	return all
}

// Elsewhere names a verdict's layer, if that is not the one which a comparison gives for the study.
func (s Study) Elsewhere(v wording.Verdict) string {
	if v.Layer == 0 || v.Layer == s.Detect.Direction.Layer {
		return ""
	}
	return fmt.Sprintf("at layer %d", v.Layer)
}

// headline is ofDepth for the layer of detect.
func (s Study) headline() string { return s.ofDepth(s.Detect.Direction.Layer) }

// ofDepth writes "12 of 32", and is empty for no layer.
func (s Study) ofDepth(layer int) string {
	if layer == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d", layer, s.Design.Depth)
}
