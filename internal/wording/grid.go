package wording

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// A Direction is one row of the grid. Its Account has the Verdicts on this direction, and their facts.
type Direction struct {
	*Account
	Row dossier.Row
	// Layer names its layer, or those of a window. About says how it was chosen and made.
	Layer, About string
}

// gridQuestions are those that are about a direction, each with the role of the one that the study chose for it.
var gridQuestions = []struct {
	name    string
	role    dossier.Role
	section func(Words, *dossier.Dossier) *section
}{
	{Detect, dossier.BestDetector, detectSection},
	{Carry, dossier.BestSwap, carrySection},
	{Cause, dossier.BestSteer, causeSection},
	{Predict, dossier.BestDetector, predictSection},
}

// describeGrid words each direction's verdicts. Of one that is not the study's own, only the findings
// that it cites are listed.
func (a *Account) describeGrid() {
	for _, row := range a.Grid {
		own := *a.Dossier
		own.Detect, own.Carry, own.Cause, own.Predict = row.Detect, row.Carry, row.Cause, row.Predict
		beside := own
		beside.Design = a.Design.Beside(row.Name, row.Direction.Layer, row.Direction.Window != nil)
		beside.Scan, beside.SwapSearch, beside.Noise = dossier.Scan{}, dossier.SwapSearch{}, dossier.Noise{}

		about := &Account{Dossier: &own, Words: a.Words}
		for _, q := range gridQuestions {
			facts := &beside
			if row.Is(q.role) {
				facts = &own
			}
			s := q.section(WordsOf(facts.Design), facts)
			if s.verdict.Word == "" {
				continue
			}
			if !row.Is(q.role) {
				a.Findings = append(a.Findings, s.citedFindings(row.Name)...)
			} else if len(a.Grid) > 1 {
				i := slices.IndexFunc(a.Verdicts, func(v Verdict) bool { return v.Question == q.name })
				a.Verdicts[i].Scope += " (" + row.Name + ")"
				a.Verdicts[i].Direction = row.Name
			}
			about.Verdicts = append(about.Verdicts, s.verdict)
		}
		a.Directions = append(a.Directions,
			Direction{about, row, layersOf(row.Direction), aboutDirection(a.Words, row)})
	}
	order := []string{Detect, Trigger, Carry, Cause, Predict}
	slices.SortStableFunc(a.Findings, func(f, g Finding) int {
		return slices.Index(order, f.Question) - slices.Index(order, g.Question)
	})
}

// citedFindings returns those that the verdict's reason quotes, under a direction's name.
func (s *section) citedFindings(direction string) (cited []Finding) {
	for _, f := range s.findings {
		if slices.Contains([]string{s.verdict.Finding, "subtracting", "adding", "swap_check"}, f.Name) {
			f.Name, f.Title = direction+"_"+f.Name, f.Title+" ("+direction+")"
			cited = append(cited, f)
		}
	}
	if s.verdict.Finding != "" {
		s.verdict.Finding = direction + "_" + s.verdict.Finding
	}
	return cited
}

// layersOf writes "8", or "8+9+10" for a window.
func layersOf(d dossier.Direction) string {
	var layers []string
	for _, layer := range d.Layers() {
		layers = append(layers, strconv.Itoa(layer))
	}
	return strings.Join(layers, "+")
}

// aboutDirection says what a direction was chosen for, and how stable its fit is.
func aboutDirection(w Words, row dossier.Row) string {
	if !w.design.Fitter.Fits() {
		return "It was read from " + w.design.Fitter.Given.File + "."
	}
	var chosen []string
	for _, role := range row.Roles {
		chosen = append(chosen, map[dossier.Role]string{
			dossier.BestDetector: "detect", dossier.BestSwap: "carry", dossier.BestSteer: "cause",
		}[role])
	}
	text := "It was chosen for " + phrase.Listed(chosen) + ", on data that no verdict uses."
	if row.Is(dossier.Window) {
		text = "It is the registered window, in which each layer has its own vector, and is only steered."
	}
	if !math.IsNaN(row.Halves) {
		text += w.Sprintf(" Its fits on two halves of the fit {markers} have a cosine of %s.", phrase.Ratio(row.Halves))
	}
	return text
}

// GridQuestions returns those that were asked of any direction.
func (a *Account) GridQuestions() (asked []string) {
	for _, q := range gridQuestions {
		if slices.ContainsFunc(a.Directions, func(d Direction) bool { return d.Verdict(q.name).Word != "" }) {
			asked = append(asked, q.name)
		}
	}
	return asked
}

// CosineSentences compare the directions that share a layer.
func (a *Account) CosineSentences() (sentences []string) {
	for _, c := range a.Cosines {
		sentences = append(sentences, fmt.Sprintf("At layer %d, %s and %s have a cosine of %s.",
			c.Layer, c.First, c.Second, phrase.Ratio(c.Cosine)))
	}
	return sentences
}

// sparedControls is said where a verdict's methods or reason would speak of its controls.
const sparedControls = "random directions were not run, since they could not have changed the verdict"

// withoutNotesOf removes from a verdict's notes those of a row that it does not rest on.
func withoutNotesOf(notes result.Notes, row result.Row) result.Notes {
	return slices.DeleteFunc(slices.Clone(notes), func(note result.Note) bool { return row.Notes.Has(note.Code) })
}
