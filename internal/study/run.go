package study

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/judge"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/wording"
)

// A Run takes a study from its registration to its verdicts.
type Run struct {
	Dir       string
	Version   string // of sbstat, for the lock
	Companion captures.Companion
	Judge     []string             // the command that scores replies, if the outcome is a judge's
	Log       io.Writer            // takes the judge's messages; may be nil
	Amend     bool                 // accept a registration that has changed since it was locked
	Tell      func(message string) // takes an account of the progress
}

// Complete locks the registration and captures whatever is missing. A gate that fails after the lock
// ends the capturing but is no error: the account's Err reports it.
func (r Run) Complete(ctx context.Context) (*wording.Account, error) {
	file, material, err := r.prepare(ctx)
	if err != nil {
		return nil, err
	}
	release, err := r.claim(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	l, err := r.register(ctx, file, material)
	if err != nil {
		return nil, err
	}
	maker := r.maker(l, file, material)
	return account(runner.New(r.Dir, l, func(stage plan.Stage) error { return maker.Make(ctx, stage) }))
}

// prepare makes every check that needs no model.
func (r Run) prepare(ctx context.Context) (*registration.File, *prompts.Material, error) {
	file, material, _, err := gather(r.Dir)
	if err != nil {
		return nil, nil, err
	}
	return file, material, r.tryJudge(ctx, file)
}

// tryJudge checks that there is a judge which works, if and only if the study needs one.
func (r Run) tryJudge(ctx context.Context, file *registration.File) error {
	judged := file.Judged() != nil
	switch {
	case judged && len(r.Judge) == 0:
		return fault.Usage("%s: an outcome is a judge's, and a study never starts a program by itself; "+
			"name yours with --judge CMD", file.Place("behaviour.outcome"))
	case judged:
		return r.judge(file).Try(ctx)
	case len(r.Judge) > 0:
		return fault.Usage(`this study has no use for --judge; leave it out, or set behaviour.outcome = "judge"`)
	}
	return nil
}

// gather reads the registration, and all that it names but the weights. The lock is nil if there is none.
func gather(dir string) (*registration.File, *prompts.Material, *lock.Lock, error) {
	file, l, err := lock.Registration(dir)
	if err != nil {
		return nil, nil, nil, err
	}
	material := asLocked(dir, file, l)
	if material == nil {
		material, err = prompts.Gather(dir, file)
	}
	if err == nil {
		err = material.AvoidTaught(dir, file)
	}
	if err == nil && file.OwnDirection() {
		_, _, err = loadDirection(dir, file)
	}
	return file, material, l, err
}

// asLocked returns the material of a study that an earlier release locked, read as it was then. It is
// nil for any other study, and once a file of items has changed.
func asLocked(dir string, file *registration.File, l *lock.Lock) *prompts.Material {
	if l == nil || !l.Registered.AsFirstRead {
		return nil
	}
	material, err := prompts.GatherAsFirstRead(dir, file)
	if err != nil {
		return nil
	}
	pinned := slices.Collect(maps.Values(l.Registered.Inputs))
	for _, digest := range material.Files {
		if !slices.Contains(pinned, digest) {
			return nil
		}
	}
	return material
}

func (r Run) judge(file *registration.File) judge.Judge {
	j := judge.Judge{Command: r.Judge, Log: r.Log, Tell: r.Tell, Patience: time.Minute}
	if judged := file.Judged(); judged != nil {
		j.Lowest, j.Highest, j.Thinks = judged.Range[0], judged.Range[1], judged.Reads != ""
	}
	return j
}

func (r Run) maker(l *lock.Lock, file *registration.File, material *prompts.Material) *captures.Maker {
	return &captures.Maker{
		Dir: r.Dir, Home: r.Dir, Lock: l, Model: file.Model, Material: material,
		Companion: r.Companion, Judge: r.judge(file), Tell: r.Tell,
	}
}

// claim waits until no other run is using the study. The system releases the claim of a run that is killed.
func (r Run) claim(ctx context.Context) (release func(), err error) {
	folder := filepath.Join(r.Dir, captures.Folder)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	claimed := make(chan func())
	go func() {
		unlock, err := lockedfile.MutexAt(filepath.Join(folder, ".running")).Lock()
		if err != nil { // some shared file systems have no locks
			unlock = func() {}
		}
		select {
		case claimed <- unlock:
		case <-ctx.Done():
			unlock()
		}
	}()
	for slow := time.After(2 * time.Second); ; {
		select {
		case release = <-claimed:
			return release, nil
		case <-slow:
			r.Tell(fmt.Sprintf("waiting for another run of %s to end", r.Dir))
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
