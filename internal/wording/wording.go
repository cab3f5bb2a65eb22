// Package wording puts a study's dossier into words. Every sentence about a study is here, once; where
// an analysis already explains its own verdict, that explanation is quoted. It decides nothing.
//
// Each question has a file of its name. A {name} in a text stands for a word of vocabulary.go.
package wording

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// An Account is a dossier in words.
type Account struct {
	*dossier.Dossier
	Words Words

	Lede       string      // what is asked of a direction, from the verb on
	Opening    string      // a few plain sentences on what was found; empty if nothing was judged
	Directions []Direction // the rows of the grid
	Verdicts   []Verdict   // in the order in which the questions are asked
	Gates      []Gate      // in the order in which they apply
	Notes      result.Notes
	Limits     []string // what the design keeps a reader from concluding, whatever the verdicts
	Remarks    []Remark
	Methods    []Paragraph
	Quoted     []Paragraph // registered texts, such as the arms' prompts
	Findings   []Finding
	Tables     dossier.Tables // which their commands read
}

// A Finding is one analysis, under its name and its title.
type Finding struct {
	*dossier.Finding
	Question string
	Name     string // short and stable, in snake case
	Title    string
	Layer    int            // 0 if it is about no one layer
	LayerOf  map[string]int // each term of its rows that was measured at another layer
}

// A Remark is a result that stands beside the verdicts, in a sentence or two.
type Remark struct {
	Question   string
	Name, Text string
	Finding    string // the name of the one behind it, or empty
}

// A Paragraph is a text under a heading.
type Paragraph struct{ Name, Text string }

// Of puts a dossier into words.
func Of(d *dossier.Dossier) *Account {
	w := WordsOf(d.Design)
	a := &Account{Dossier: d, Words: w, Lede: lede(w), Limits: limits(w), Quoted: quoted(w, d.Record)}
	a.Tables = d.AllTables()
	for _, gate := range d.Gates {
		a.Gates = append(a.Gates, w.Gate(gate, thenAmend))
	}
	a.Methods = []Paragraph{{w.Sprintf("Model and {subject}"), modelMethods(w, d.Record)}}
	a.Notes.Join(leftOutNotes(w), lockNotes(d.Record), captureNotes(d.Record))
	var criteria []string
	for _, s := range []*section{
		baselineSection(w, d), detectSection(w, d), triggerSection(w, d),
		carrySection(w, d), causeSection(w, d), predictSection(w, d),
	} {
		a.Notes.Join(s.studyNotes)
		a.Findings, a.Remarks = append(a.Findings, s.findings...), append(a.Remarks, s.remarks...)
		if s.verdict.Word == "" {
			continue
		}
		name := phrase.Capital(s.question)
		methods := cmp.Or(s.methods, "There are no results: a gate stopped the study before this part was complete.")
		a.Verdicts, a.Methods = append(a.Verdicts, s.verdict), append(a.Methods, Paragraph{name, methods})
		criteria = append(criteria, s.criteria)
	}
	a.Methods = append(a.Methods, Paragraph{"Criteria", criteriaMethods(w, criteria)})
	a.describeGrid()
	a.Opening = opening(w, d)
	return a
}

// Finding returns the finding of a name, or nil.
func (a *Account) Finding(name string) *Finding {
	if i := slices.IndexFunc(a.Findings, func(f Finding) bool { return f.Name == name }); i >= 0 {
		return &a.Findings[i]
	}
	return nil
}

// A section is one question's part of an account.
type section struct {
	Words
	question string

	verdict  Verdict // it has no word if the question was not asked
	criteria string  // the rule of the verdict, for the methods
	methods  string

	findings   []Finding
	remarks    []Remark
	studyNotes result.Notes // on the study as a whole
}

// list names a finding, unless it is nil.
func (s *section) list(f *dossier.Finding, layer int, name, title string) {
	if f != nil {
		s.findings = append(s.findings, Finding{
			Finding: f, Question: s.question, Name: s.Sprintf(name), Title: s.Sprintf(title), Layer: layer,
		})
	}
}

// rowsOf returns the finding of an analysis that may not have been made.
func rowsOf[R analysis.Result](found *dossier.Found[R]) *dossier.Finding {
	if found == nil {
		return nil
	}
	return found.Finding
}

// nameOf returns the name under which a finding was listed, or nothing for nil.
func (s *section) nameOf(f *dossier.Finding) string {
	for _, listed := range s.findings {
		if listed.Finding == f {
			return listed.Name
		}
	}
	return ""
}

// remark sets a result beside the verdicts. The finding may be nil.
func (s *section) remark(name string, f *dossier.Finding, format string, args ...any) {
	s.remarks = append(s.remarks, Remark{
		Question: s.question, Name: s.Sprintf(name), Text: s.Sprintf(format, args...), Finding: s.nameOf(f),
	})
}

// noteVerdict adds a note to the verdict.
func (s *section) noteVerdict(code result.Code, format string, args ...any) {
	s.verdict.Notes.Add(code, "%s", s.Sprintf(format, args...))
}

// noteStudy adds a note on the study as a whole.
func (s *section) noteStudy(code result.Code, format string, args ...any) {
	s.studyNotes.Add(code, "%s", s.Sprintf(format, args...))
}
