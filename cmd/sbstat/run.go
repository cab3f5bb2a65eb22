package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-shellwords"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/report"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
)

func runCommand(con console) command {
	c := newCommon(con, "run")
	var amend, dryRun, pilot bool
	var capture, judge, candidates, arm string
	return command{
		name:    c.name,
		summary: "lock a study's registration, run the model, and give the verdicts",
		usage:   "DIR [--dry-run | --pilot [--candidates FILE]] [--amend]\n[--capture CMD] [--judge CMD]",
		about: `Takes the study in DIR through its stages, cheapest first, and writes its report
there. A failed gate stops it with exit code 3 and says what to change. Stop it
at any time: the next run repeats only what is missing.`,
		example: "sbstat run my-study --dry-run",
		flags: option.Set{
			option.New(&dryRun, "dry-run", "check the study, and estimate its passes, memory and disk", option.Switch),
			option.New(&pilot, "pilot", "try the gates on a few spare items, and estimate the time", option.Switch).
				IdleIf("--dry-run starts no model", func() bool { return dryRun }),
			option.New(&candidates, "candidates FILE", "system prompts, whose gaps the pilot compares", option.Path).
				IdleIf("it goes with --pilot", func() bool { return !pilot }),
			option.New(&arm, "arm NAME", "the arm that gets the candidates (the one that is judged)", option.Text).
				IdleIf("it goes with --candidates", func() bool { return candidates == "" }),
			option.New(&amend, "amend", "accept a change since the lock; the report lists it", option.Switch).
				IdleIf("--pilot locks nothing", func() bool { return pilot && !dryRun }),
			option.New(&capture, "capture CMD", "what starts the companion (sbcapture)", option.Text),
			option.New(&judge, "judge CMD", "the program that scores replies, if the outcome is a judge's",
				option.Text),
		},
		common: c.outputFlags(),
		run: func(args []string) error {
			dir, err := studyFolder(c.name, args)
			if err != nil {
				return err
			}
			companion, errCapture := splitCommand("--capture", capture)
			scorer, errJudge := splitCommand("--judge", judge)
			if err := cmp.Or(errCapture, errJudge); err != nil {
				return err
			}
			ctx, stop := interruptible()
			defer stop()
			run := study.Run{Dir: dir, Version: version, Judge: scorer, Log: c.stderr, Amend: amend, Tell: c.tell}
			if dryRun { // it does without a companion that fails, so the reasons would only alarm
				run.Companion = job.Launcher{Command: companion}
				return c.printTrial(run.DryRun(ctx))
			}
			launcher := job.NewLauncher(companion, version, c.stderr)
			defer launcher.Close()
			run.Companion = launcher
			if pilot && candidates != "" {
				return c.printTrial(run.ComparePrompts(ctx, candidates, arm))
			}
			if pilot {
				return c.printTrial(run.Pilot(ctx))
			}
			return c.runStudy(ctx, run)
		},
	}
}

// printTrial prints what a dry run or a pilot found, even if it ended at a failed gate.
func (c *common) printTrial(rows []result.Row, err error) error {
	if errors.Is(err, context.Canceled) {
		return errors.New("stopped; nothing was locked or kept")
	}
	if rows == nil {
		return err
	}
	return cmp.Or(c.printEstimates(rows, nil), err)
}

func (c *common) runStudy(ctx context.Context, run study.Run) error {
	results, err := run.Complete(ctx)
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("stopped; finished work is kept, and 'sbstat run %s' goes on from there", run.Dir)
	}
	if err != nil {
		return err
	}
	return c.report([]report.Study{report.NewStudy(run.Dir, results)}, run.Dir)
}

// interruptible returns a context that the first signal cancels. A later one ends the program at once.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) }) // one Ctrl-C may arrive twice
	return ctx, stop
}

// splitCommand splits a flag's command into words as a shell would, except that a backslash is only
// itself, as in a path on Windows. A file's own name is one word as it is.
func splitCommand(flag, command string) ([]string, error) {
	if _, err := os.Stat(command); err == nil {
		return []string{command}, nil
	}
	const backslash = "\x00" // which no argument can hold
	parser := shellwords.NewParser()
	words, err := parser.Parse(strings.ReplaceAll(command, `\`, backslash))
	if err != nil || parser.Position >= 0 {
		return nil, fault.Usage("%s takes a program and its arguments, and runs no shell: "+
			"close each quote, and put quotes around any ; & | < > or bracket in: %s", flag, command)
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, backslash, `\`)
	}
	return words, nil
}
