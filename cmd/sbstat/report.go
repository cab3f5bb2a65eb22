package main

import (
	"cmp"
	"path/filepath"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/report"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
)

func reportCommand(con console) command {
	c := newCommon(con, "report")
	var out string
	return command{
		name:    c.name,
		summary: "give a study's verdicts, page and figures, or compare several studies",
		usage:   "DIR... [--out DIR]",
		about: `Judges each study again from its lock and captures, with no model. Prints the
verdicts, and writes report.html, results.csv, and the figures as PDF, SVG and
PNG. If a gate failed, the report says so and the exit code is 3.`,
		example: "sbstat report fixtures/framing-locked --out report",
		flags:   option.Set{option.New(&out, "out DIR", "where to write (one study's own folder)", option.Text)},
		common:  c.outputFlags(),
		run: func(args []string) error {
			if len(args) == 0 {
				return fault.Usage("report needs the folder of a study, or those of several; " +
					"see 'sbstat report --help'")
			}
			dirs := make([]string, len(args))
			for i := range args {
				var err error
				if dirs[i], err = studyFolder(c.name, args[i:i+1]); err != nil {
					return err
				}
			}
			studies, err := report.Load(dirs, study.Evaluate)
			if err != nil {
				return err
			}
			if len(dirs) == 1 {
				out = cmp.Or(out, dirs[0])
			}
			return c.report(studies, out)
		},
	}
}

// report writes the report into out, unless that is empty, and prints the verdicts. Files that could
// not be written do not cost the user the verdicts.
func (c *common) report(studies []report.Study, out string) error {
	var writeErr error
	if out != "" {
		writeErr = report.Write(out, studies, version)
	}
	printErr := c.printVerdicts(studies)
	if out == "" {
		c.tell("add --out DIR to write the comparison's page and figure")
	} else if writeErr == nil {
		c.tell("wrote the report; open " + filepath.Join(out, report.PageName))
	}
	return cmp.Or(writeErr, report.Err(studies), printErr)
}

func (c *common) printVerdicts(studies []report.Study) error {
	by, rows := report.VerdictRows(studies)
	c.By, c.Level, c.Seed = by, studies[0].Design.Criteria.Level, studies[0].Design.Seed
	locks := make([]string, len(studies))
	for i, s := range studies {
		locks[i] = s.Lock
	}
	var err error
	if c.files, err = input.Open(locks, nil); err != nil { // for JSON's inputs: a lock pins every capture
		return err
	}
	defer func() { _ = c.files.Close() }() // they were only read
	o, err := c.renderOptions()
	if err != nil {
		return err
	}
	if o.Format == "csv" || o.Format == "json" {
		return c.printEstimates(rows, nil)
	}
	var notes result.Notes
	for _, row := range rows {
		notes = append(notes, row.Notes...)
	}
	if o.Format != "table" {
		return c.printTable(&analysis.Annotated{Table: report.Summary(studies), Notes: notes})
	}
	err = report.Print(c.stdout, studies, o.Width)
	return cmp.Or(c.enforce(notes), err)
}
