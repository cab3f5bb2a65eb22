package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/result"
)

// printEstimates writes rows to stdout and applies --strict. A figure that could not be saved does not
// cost the user the numbers, so plotErr is returned after they are printed.
func (c *common) printEstimates(rows []result.Row, plotErr error) error {
	o, err := c.renderOptions()
	if err != nil {
		return err
	}
	shown := rows
	if o.Format != "csv" && o.Format != "json" {
		shown = slices.Clone(rows)
		for i, row := range shown {
			shown[i].Group, shown[i].Term = c.shortened(row.Group), c.labels.Replace(row.Term)
		}
	}
	o.Digits, o.Rename, o.Heading = c.digits, c.names().Label, figure.Heading
	err = render.Estimates(c.stdout, c.By, shown, o)
	if plotErr == nil {
		c.tellUnrenamed()
	}
	// CSV has its notes in the last column, where they are easily missed, and a paper's table has only some, without
	// their advice. So each also goes to stderr once.
	var all result.Notes
	told := map[string]bool{}
	for _, row := range rows {
		for _, note := range row.Notes {
			all = append(all, note)
			message := note.String()
			group := phrase.Group(c.By, row.Group)
			if group != "" && !slices.Contains(c.notes, note) {
				message = group + ": " + message
			}
			if (o.Format == "csv" || o.ForPaper()) && !told[message] && err == nil {
				c.tell("note: " + message)
				told[message] = true
			}
		}
	}
	return cmp.Or(plotErr, c.enforce(all), err)
}

// shortened returns labels as people are shown them.
func (c *common) shortened(labels []string) []string {
	short := slices.Clone(labels)
	for i, label := range labels {
		short[i] = c.labels.Replace(label)
	}
	return short
}

// printTable writes rows that have no column for notes, so those go to stderr in every format.
func (c *common) printTable(a *analysis.Annotated) error {
	o, err := c.renderOptions()
	if err != nil {
		return err
	}
	o.AsRead = c.asRead
	err = c.printRows(a.Table, o)
	notes := slices.Concat(c.notes, a.Notes)
	if a.Summary != "" {
		c.tell(a.Summary)
	}
	c.tellNotes(notes)
	return cmp.Or(c.enforce(notes), err)
}

func (c console) tellNotes(notes result.Notes) {
	for _, note := range notes {
		c.tell("note: " + note.String())
	}
}

// renderOptions settles the format. It also takes the progress line off the terminal.
func (c *common) renderOptions() (render.Options, error) {
	defer c.meter.Stop()
	o := render.Options{Format: c.format, Level: c.Level}
	o.Provenance = render.Provenance{Version: version, Command: c.name, Seed: c.Seed}
	o.Width, o.Terminal = terminal(c.stdout)
	if o.Terminal {
		o.Format = cmp.Or(o.Format, "table")
	}
	o.Format = cmp.Or(o.Format, "csv")
	if o.Format != "json" || c.files == nil {
		return o, nil
	}
	digests, err := c.files.Digests()
	others, errOthers := input.DigestFiles(c.others)
	for _, d := range slices.Concat(digests, others) {
		o.Provenance.Inputs = append(o.Provenance.Inputs, render.Input(d))
	}
	return o, cmp.Or(err, errOthers)
}

// enforce applies --strict.
func (c *common) enforce(notes result.Notes) error {
	isAllowed := func(n result.Note) bool { return slices.Contains(c.allow, string(n.Code)) }
	c.allowed = slices.ContainsFunc(notes, isAllowed)
	notes = slices.DeleteFunc(notes, isAllowed)
	if !c.strict || len(notes) == 0 {
		return nil
	}
	codes := notes.Codes()
	return fault.Gate("--strict: there are notes (%s); mend their causes, or accept them with --allow %s",
		strings.ReplaceAll(codes, ",", ", "), codes)
}
