package report

import (
	"cmp"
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
	t := terminal{width: width}
	write := t.comparison
	if len(studies) == 1 {
		write = func(one []Study) error { return t.study(one[0].Account) }
	}
	if err := write(studies); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.TrimLeft(t.String(), "\n"))
	return err
}

// A terminal collects the text.
type terminal struct {
	strings.Builder
	width int
}

func (t *terminal) paragraph(text string) { t.WriteString(render.Indented(text, t.width)) }

func (t *terminal) notes(notes result.Notes) {
	for _, note := range notes {
		t.paragraph(fmt.Sprintf("Note: %s (%s)", note.Text, note.Code))
	}
}

// study starts with what was found and the grid, which together take about ten lines.
func (t *terminal) study(a *wording.Account) error {
	var alerts []string
	for _, g := range a.FailedGates() {
		alerts = append(alerts, g.Alert())
	}
	opening := render.Indented(phrase.Joined(" ", append(alerts, a.Opening)...), t.width)
	for line := range strings.Lines(opening) {
		t.WriteString(strings.TrimLeft(line, " "))
	}
	if err := t.grid(a); err != nil {
		return err
	}
	if len(a.Notes) > 0 {
		fmt.Fprintf(t, "The study as a whole has %s, at the end.\n", phrase.Counted(len(a.Notes), "note"))
	}
	for _, v := range a.Verdicts {
		fmt.Fprintf(t, "\n%s: %s%s\n", v.Question, v.Word, phrase.Either(v.Layer > 0, " ("+v.Site()+")", ""))
		t.paragraph(phrase.Joined(" ", v.Claim, v.Gist))
		t.notes(v.Notes)
	}
	if len(a.Notes) > 0 {
		t.WriteString("\nthe study as a whole\n")
		t.notes(a.Notes)
	}
	return nil
}

// grid gives the words alone, so that they fit a terminal, and marks those that have notes.
func (t *terminal) grid(a *wording.Account) error {
	questions, marked := a.GridQuestions(), false
	if questions == nil {
		return nil
	}
	b := table.NewBuilder(append([]string{"direction", "layer"}, questions...)...)
	for _, d := range a.Directions {
		cells := []any{d.Row.Name, d.Layer}
		for _, question := range questions {
			v := d.Verdict(question)
			marked = marked || len(v.Notes) > 0
			cells = append(cells, cmp.Or(v.Word, "not asked")+phrase.Either(len(v.Notes) > 0, "*", ""))
		}
		b.Add(cells...)
	}
	var text strings.Builder
	err := render.Table(&text, b.Table(), render.Options{Format: "table"})
	header, rest, _ := strings.Cut(text.String(), "\n")
	_, rows, _ := strings.Cut(rest, "\n") // without the rule, whose line a long opening needs
	t.WriteString("\n" + header + "\n" + rows)
	if marked {
		t.WriteString("* A note qualifies this verdict. " + PageName + " has every note.\n")
	}
	return err
}

func (t *terminal) comparison(studies []Study) error {
	err := sideBySide(t, studies)
	for _, s := range studies {
		failed, all := s.FailedGates(), s.AllNotes()
		if len(failed)+len(all) > 0 {
			t.WriteString("\n" + render.Printable(s.Name) + "\n")
		}
		for _, g := range failed {
			t.paragraph(g.Alert())
		}
		t.notes(all)
	}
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
