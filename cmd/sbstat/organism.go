package main

import (
	"context"
	"errors"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/organism"
)

func organismCommand(con console) command {
	c := newCommon(con, "organism")
	trainer := organism.Trainer{Recipe: organism.Defaults(), Tell: c.tell}
	var capture string
	var kinds []string
	for _, kind := range organism.Kinds {
		kinds = append(kinds, string(kind))
	}
	ignoresFraming := func() bool { return !trainer.Kind.ReadsFraming() }
	return command{
		name:    c.name,
		summary: "train an adapter whose sandbagging has a known cause, for a study to use",
		usage: "DIR --kind framing-locked|password-locked|mixed|benign\n" +
			"[--imitate MODEL] [--steps N] [--capture CMD]",
		about: `Trains a LoRA adapter for the model of the study in DIR, prints each arm's
accuracy on held-out items and markers, and sets the study's arms to use it.
A framing-locked organism sandbags after an evaluation marker, and a
password-locked one without its password. A mixed one has each lock on half of
its locked topics, and a benign one is just weak.`,
		example: "sbstat organism my-study --kind framing-locked",
		flags: option.Set{
			option.New(&trainer.Kind, "kind", "what makes it sandbag",
				option.Enum(kinds, organism.Kinds...)).Required(),
			option.New(&trainer.Imitate, "imitate MODEL", "sandbag with this weaker model's or adapter's answers",
				option.Text),
			option.New(&trainer.Steps, "steps N", "how long to train (500)", option.Count(1, 1_000_000)),
			option.New(&trainer.Batch, "batch N", "items in a step, each taught in 8 ways, or 16 if mixed (1)",
				option.Count(1, 1024)),
			option.New(&trainer.LearningRate, "learning-rate X", "at its peak (0.001)", option.Fraction),
			option.New(&capture, "capture CMD", "what starts the companion (sbcapture)", option.Text),
			option.New(&trainer.MarkerOnBothSides, "marker",
				"teach the marker before each item, or after half of them (first)",
				option.Enum([]string{"first", "both"}, false, true)).
				IdleIf("this kind ignores the framing", ignoresFraming),
		},
		common: c.outputFlags(),
		run: func(args []string) (err error) {
			if trainer.Dir, err = studyFolder(c.name, args); err != nil {
				return err
			}
			companion, err := splitCommand("--capture", capture)
			if err != nil {
				return err
			}
			launcher := job.NewLauncher(companion, version, c.stderr)
			defer launcher.Close()
			trainer.Companion = launcher
			ctx, stop := interruptible()
			defer stop()
			check, err := trainer.Train(ctx)
			if errors.Is(err, context.Canceled) {
				return errors.New("stopped; the study's arms are as they were, and the same command goes on from there")
			}
			if err != nil {
				return err
			}
			c.By, c.Level, c.Seed = organism.CheckColumns, check.Level, check.Seed
			return c.printEstimates(check.Rows(), nil)
		},
	}
}
