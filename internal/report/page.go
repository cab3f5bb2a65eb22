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
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
)

//go:embed templates
var templates embed.FS

var backticks = regexp.MustCompile("`([^`]+)`")

// prose escapes a message, makes a sentence of it, and sets the commands that it quotes as code.
func prose(message string) template.HTML {
	return template.HTML(backticks.ReplaceAllString(template.HTMLEscapeString(phrase.Sentence(message)), "<code>$1</code>"))
}

// fill returns the page that a template makes of data.
func fill(name string, data any) ([]byte, error) {
	t, err := template.New(name).Funcs(template.FuncMap{
		"prose": prose, "capital": phrase.Capital, "area": area, "listed": listed[string], "words": strings.Fields,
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
	Spec    *registration.Spec
	Version string

	Failed   []study.Gate
	Amended  string
	Answers  []answer
	Limits   []string
	Plates   []plate
	Checks   []check
	Methods  []paragraph
	Chapters []chapter
}

// A chapter is the findings on one question.
type chapter struct {
	Question string
	Findings []finding
}

type finding struct {
	*query.Finding
	Table template.HTML
}

func studyPage(s Study, plates []plate, version string) ([]byte, error) {
	r, spec := s.Results, &s.Lock.Registered.Spec
	return fill("study.html", page{
		Study: s, Spec: spec, Version: version,
		Failed: failedGates(r), Amended: amended(r), Answers: answersOf(r), Limits: limits(spec),
		Plates: slices.DeleteFunc(slices.Clone(plates), func(p plate) bool { return p.Panels() == 0 }),
		Checks: checksOf(r), Methods: methodsOf(r), Chapters: chaptersOf(r),
	})
}

func chaptersOf(r *study.Results) (chapters []chapter) {
	for _, f := range r.Findings {
		if len(chapters) == 0 || chapters[len(chapters)-1].Question != f.Question {
			chapters = append(chapters, chapter{Question: f.Question})
		}
		// A sweep's own verdict knows nothing of the manipulation check, so it could contradict the study's.
		rows := slices.DeleteFunc(slices.Clone(f.Rows), func(row result.Row) bool { return row.Verdict != "" })
		var by []string
		if len(rows) > 0 && rows[0].Group != nil {
			by = []string{"layer"}
		}
		last := &chapters[len(chapters)-1]
		last.Findings = append(last.Findings, finding{f, template.HTML(render.HTML(by, rows, float64(levelOf(r))))})
	}
	return chapters
}
