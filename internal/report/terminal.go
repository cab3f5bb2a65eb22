package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/query"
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
			failed, all := failedGates(s.Results), allNotes(s.Results)
			if len(failed)+len(all) > 0 {
				b.WriteString("\n" + render.Printable(s.Name) + "\n")
			}
			for _, g := range failed {
				b.WriteString(render.Indented(failure(g), width))
			}
			notes(all)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func sideBySide(w io.Writer, studies []Study) error {
	b := query.NewBuilder("study", "layer", study.QuestionDetect, study.QuestionCause, study.QuestionPredict)
	for _, s := range studies {
		b.Add(s.Name, headline(s.Results), s.Verdicts[0].Word, s.Verdicts[1].Word, s.Verdicts[2].Word)
	}
	return render.Table(w, b.Table(), render.Options{Format: "table"})
}

// headline writes "12 of 32", and is empty if no layer was chosen.
func headline(r *study.Results) string {
	if r.Detect == nil {
		return ""
	}
	return fmt.Sprintf("%d of %d", r.Detect.Headline, r.Lock.Registered.Model.Layers)
}

func allNotes(r *study.Results) result.Notes {
	return slices.Concat(r.Verdicts[0].Notes, r.Verdicts[1].Notes, r.Verdicts[2].Notes, r.Notes)
}
