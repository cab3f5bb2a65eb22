package study

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// register returns the study's lock, having made it, or checked or amended it.
func (r Run) register(ctx context.Context, file *registration.File, material *prompts.Material) (*lock.Lock, error) {
	l, err := lock.Load(r.Dir)
	if errors.Is(err, lock.ErrNone) {
		err = r.requireNoCaptures()
	}
	if err != nil {
		return nil, err
	}
	now, err := r.registered(ctx, file, material, l)
	if err != nil {
		return nil, err
	}
	if l == nil {
		l = lock.New(now)
		l.By = r.Version
		if err := r.save(l, material); err != nil {
			return nil, err
		}
		r.Tell(fmt.Sprintf("locked the registration, with SHA-256 %s", l.Digest))
		return l, nil
	}
	changes := l.Changes(now)
	if changes == nil {
		return l, r.pinWholeJudge(l, file)
	}
	if !r.Amend {
		return nil, refuse(changes)
	}
	l.Amend(now)
	r.Tell(fmt.Sprintf("amended the registration:%s", listed(changes)))
	return l, r.save(l, material)
}

// pinWholeJudge completes a digest of 0.2: see judgeInput.
func (r Run) pinWholeJudge(l *lock.Lock, file *registration.File) error {
	if len(r.Judge) == 0 {
		return nil
	}
	whole, _ := r.judge(file).Digests()
	if whole == l.Registered.Inputs[lock.JudgeInput] || whole == l.WholeJudge {
		return nil
	}
	l.WholeJudge = whole
	return l.Save(r.Dir)
}

// save writes a lock that is new or amended, with the pilots that have come before it.
func (r Run) save(l *lock.Lock, material *prompts.Material) error {
	pilots, err := lock.Pilots(r.Dir)
	if err != nil {
		return err
	}
	for _, p := range pilots {
		if !slices.ContainsFunc(l.Pilots, func(known lock.Pilot) bool { return known.Time.Equal(p.Time) }) {
			l.Pilots = append(l.Pilots, p)
		}
	}
	for i, p := range l.Pilots {
		l.Pilots[i].Reused = material.Among(p.Items)
	}
	return l.Save(r.Dir)
}

// requireNoCaptures keeps a study from being registered afresh once its data has been seen.
func (r Run) requireNoCaptures() error {
	folder := filepath.Join(r.Dir, captures.Folder)
	entries, _ := os.ReadDir(folder)
	if slices.ContainsFunc(entries, os.DirEntry.IsDir) {
		return fault.Gate("the completeness gate failed: %s holds captures, but %s is missing; "+
			"restore the lock, or start a new study in another folder",
			folder, lock.FileName)
	}
	return nil
}

func refuse(changes []lock.Change) error {
	const remedy = "undo that, or run with --amend, which the report will list"
	if slices.ContainsFunc(changes, func(c lock.Change) bool { return !c.Input }) {
		return fault.Usage("the registration has changed since it was locked:%s\n%s", listed(changes), remedy)
	}
	if slices.ContainsFunc(changes, func(c lock.Change) bool { return c.Key == lock.JudgeInput }) {
		return fault.Usage("the judge's command, or a file that it names, has changed since it was locked:%s\n%s",
			listed(changes), remedy)
	}
	return fault.Gate("the completeness gate failed: an input does not match the lock:%s\n%s", listed(changes), remedy)
}

func listed(changes []lock.Change) string {
	var text strings.Builder
	for _, c := range changes {
		text.WriteString("\n  " + c.String())
	}
	return text.String()
}
