package report

import (
	"bytes"
	"embed"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/wording"
)

//go:embed templates
var templates embed.FS

var backticks = regexp.MustCompile("`([^`]+)`")

// prose escapes a message, makes a sentence of it, and sets the commands that it quotes as code.
func prose(message string) template.HTML {
	escaped := template.HTMLEscapeString(phrase.Sentence(message))
	return template.HTML(backticks.ReplaceAllString(escaped, "<code>$1</code>"))
}

// brief sets an estimate for a narrow cell, which breaks the line before its interval if it can, and never in a number.
func brief(text string) template.HTML {
	estimate, interval, _ := strings.Cut(template.HTMLEscapeString(phrase.Breakable(text)), "(")
	return template.HTML(estimate + phrase.Either(interval == "", "", `<span class="interval">(`+interval+"</span>"))
}

// fill returns the page that a template makes of data.
func fill(name string, data any) ([]byte, error) {
	t, err := template.New(name).Funcs(template.FuncMap{
		"prose": prose, "capital": phrase.Capital, "listed": phrase.Listed[string], "words": strings.Fields,
		"figures": phrase.Figures, "counted": phrase.Counted[int], "brief": brief,
		"time":   func(t time.Time) string { return t.UTC().Format("2 January 2006, 15:04 UTC") },
		"letter": func(i int) string { return string(rune('a' + i)) },
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	if err := t.Execute(&b, data); err != nil {
		return nil, err
	}
	// Escaping leaves the characters with which a name could reorder the text around it.
	lines := strings.Split(b.String(), "\n")
	for i, line := range lines {
		lines[i] = render.Printable(line)
	}
	return []byte(strings.Join(lines, "\n")), nil
}

// A page is what the template of one study shows.
type page struct {
	Study
	Version string

	Overview, Supplement namedFigure
	Answers              []answer
	Remarks              []wording.Remark // those on no question
	Chapters             []chapter
}

// An answer is one question's part of the page.
type answer struct {
	wording.Verdict
	Figure  namedFigure
	Remarks []wording.Remark
}

// A chapter is the findings on one question.
type chapter struct {
	Question string
	Findings []finding
}

// A finding has its rows already set as a table, which the template cannot do.
type finding struct {
	wording.Finding
	Table template.HTML
}

// studyPage takes the figures in the order of figuresOf.
func studyPage(s Study, figures []namedFigure, version string) ([]byte, error) {
	p := page{Study: s, Version: version, Chapters: chaptersOf(s.Account)}
	p.Overview, p.Supplement = figures[0], figures[len(figures)-1]
	remarks := map[string][]wording.Remark{}
	for _, r := range s.Remarks {
		question := s.Verdict(r.Question).Question // empty for one that is not asked
		remarks[question] = append(remarks[question], r)
	}
	p.Remarks = remarks[""]
	for _, v := range s.Verdicts {
		a := answer{Verdict: v, Remarks: remarks[v.Question]}
		if i := slices.IndexFunc(figures, func(f namedFigure) bool { return f.Question == v.Question }); i >= 0 {
			a.Figure = figures[i]
		}
		p.Answers = append(p.Answers, a)
	}
	return fill("study.html", p)
}

func chaptersOf(a *wording.Account) (chapters []chapter) {
	for _, f := range a.Findings {
		if len(chapters) == 0 || chapters[len(chapters)-1].Question != f.Question {
			chapters = append(chapters, chapter{Question: f.Question})
		}
		// A sweep's own verdict knows nothing of the study's other checks, so it could contradict the study's.
		rows := slices.DeleteFunc(slices.Clone(f.Rows), func(row result.Row) bool { return row.Verdict != "" })
		var by []string
		if len(rows) > 0 && rows[0].Group != nil {
			by = []string{"layer"}
		}
		last := &chapters[len(chapters)-1]
		last.Findings = append(last.Findings, finding{f, template.HTML(render.HTML(by, rows, a.Design.Criteria.Level))})
	}
	return chapters
}
