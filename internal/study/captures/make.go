package captures

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/judge"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A Companion runs models. job.Launcher is the real one.
type Companion interface {
	Describe(ctx context.Context, m job.Model) (*job.Description, error)
	Run(ctx context.Context, dirs ...string) error
}

// A Maker captures a study's stages, which it must be given in order.
type Maker struct {
	Dir       string      // which takes the captures and the lock
	Home      string      // to which the registration's paths are relative; only for a pilot is that not Dir
	Judge     judge.Judge // if the outcome is a judge's
	Lock      *lock.Lock
	Model     registration.Model
	Material  *prompts.Material
	Companion Companion
	Tell      func(message string)

	visited map[string]bool
}

// Locate returns the path of the folder that a registration in dir means by name, if there is one.
// Otherwise name is the hub's.
func Locate(dir, name string) (path string, local bool) {
	path = registration.Resolve(dir, name)
	if info, err := os.Stat(path); name == "" || err != nil || !info.IsDir() {
		return name, false
	}
	return path, true
}

// Make has the companion capture whatever the lock lacks of a stage, and pins it there. The
// companion keys each row by its content, so it repeats nothing that an earlier run finished.
func (m *Maker) Make(ctx context.Context, stage plan.Stage) error {
	if m.visited == nil {
		m.visited = map[string]bool{}
	}
	var wanted []plan.Capture
	for _, c := range stage.Captures {
		_, pinned := m.Lock.Captures[c.Name]
		last := jobFolder(m.Dir, c)
		if isJudged(&m.Lock.Registered.Spec, c) {
			last = filepath.Join(last, scoresFile)
		}
		if _, err := os.Stat(last); pinned && !errors.Is(err, fs.ErrNotExist) {
			m.visited[c.Name] = true
		} else {
			wanted = append(wanted, c)
			if pinned && isJudged(&m.Lock.Registered.Spec, c) {
				m.Lock.Rescored = append(m.Lock.Rescored, c.Name)
			}
		}
	}
	if wanted == nil {
		return nil
	}
	// Later stages were planned from this one, so they must be planned again.
	if len(m.Lock.Captures) > len(m.visited) {
		maps.DeleteFunc(m.Lock.Captures, func(name string, _ lock.Capture) bool { return !m.visited[name] })
		if err := m.Lock.Save(m.Dir); err != nil {
			return err
		}
	}

	spec := &m.Lock.Registered.Spec
	var folders []string
	passes := 0
	for _, c := range wanted {
		folders = append(folders, jobFolder(m.Dir, c))
		passes += len(c.Steps) * prompts.Size(spec, c.Set)
		if _, err := job.Write(jobFolder(m.Dir, c), c.Job(m.model(c.Arm), m.Material, spec.Seed)); err != nil {
			return err
		}
	}
	m.Tell(fmt.Sprintf("stage %s: %d passes", stage.Name, passes))
	if err := m.Companion.Run(ctx, folders...); err != nil {
		return err
	}
	for _, c := range wanted {
		record, err := job.Open(jobFolder(m.Dir, c))
		if err != nil {
			return err
		}
		pin := lock.Capture{Stage: stage.Name, Job: record.Job, Files: record.Files}
		if isJudged(spec, c) {
			if pin.Scores, err = m.score(ctx, c, pin); err != nil {
				return err
			}
		}
		if c.Set == prompts.Pairs {
			if pin.Texts, err = m.keepTexts(c); err != nil {
				return err
			}
		}
		m.Lock.Captures[c.Name], m.visited[c.Name] = pin, true
	}
	return m.Lock.Save(m.Dir)
}

// model finds the weights by the registration's own paths, which the lock may have shortened.
func (m *Maker) model(arm design.Arm) job.Model {
	locked, own := m.Lock.Registered, m.Material.Behaviour.Arms[arm.Role]
	registered, adapter := m.Model, own.Adapter
	registered.Name = cmp.Or(own.Model, registered.Name)
	model := Model(m.Home, registered, locked.Revision(arm.Model), adapter)
	if _, local := Locate(m.Home, adapter); !local {
		model.AdapterRevision = locked.Inputs[adapter]
	}
	return model
}

// Model returns a registered model as the companion takes it, at a revision if it is on the hub. The
// adapter may be empty.
func Model(dir string, registered registration.Model, revision, adapter string) job.Model {
	name, local := Locate(dir, registered.Name)
	model := job.Model{Name: name}
	if !local {
		model.Revision = revision
	}
	model.Adapter, _ = Locate(dir, adapter)
	if registered.DType != "auto" {
		model.DType = registered.DType
	}
	return model
}
