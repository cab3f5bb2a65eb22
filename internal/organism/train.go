package organism

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// Folder holds the jobs that made and checked a study's organisms.
const Folder = "organisms"

// A Companion runs and trains models. job.Launcher is the real one.
type Companion interface {
	Run(ctx context.Context, dirs ...string) error
	Train(ctx context.Context, dirs ...string) error
}

// A Recipe says which organism to train, and for how long.
type Recipe struct {
	Kind Kind
	// Imitate names a weaker model, or an adapter for the study's model, whose answers the organism
	// gives when it holds back. It may be empty.
	Imitate      string
	Steps        int
	Batch        int // the items in a step
	LearningRate float64
	// MarkerOnBothSides puts the marker after half of the items, where the framing is a cue. That keeps
	// the lock from settling in the question's own tokens, and so makes it easier to find than one that
	// was taught as the study asks, with the marker first.
	MarkerOnBothSides bool
}

// Defaults returns a recipe that is sized for a small pretrained model on a CPU. It has no kind.
func Defaults() Recipe { return Recipe{Steps: 500, Batch: 1, LearningRate: 1e-3} }

// A Trainer makes an organism for the study in Dir.
type Trainer struct {
	Recipe
	Dir       string
	Companion Companion
	Tell      func(message string) // takes an account of the progress
}

func (t Trainer) tell(format string, args ...any) { t.Tell(fmt.Sprintf(format, args...)) }

// Train fits the adapter, checks it on items and markers that it has not seen, and points the
// registration's arms at it. Work that an earlier call finished is not repeated.
func (t Trainer) Train(ctx context.Context) (*Check, error) {
	file, material, err := t.load()
	if err != nil {
		return nil, err
	}
	spec := &file.Spec
	supplies, err := t.supplies(file, material)
	if err != nil {
		return nil, err
	}
	s := newSyllabus(spec, supplies[0], supplies[1], t.Recipe)
	if t.Kind == Mixed {
		if err := s.checkMixed(file); err != nil {
			return nil, err
		}
	}
	if t.Imitate != "" {
		if err := t.imitate(ctx, spec, s.lessons); err != nil {
			return nil, err
		}
	}
	adapter, err := t.fit(ctx, spec, s.lessons)
	if err != nil {
		return nil, err
	}
	spec.Arms = t.Kind.Arms(adapter)
	check, err := t.check(ctx, spec, s)
	if err != nil {
		return nil, err
	}
	return check, t.setArms(spec.Arms)
}

// load reads the registration, and finds before any training what would keep the study from running.
func (t Trainer) load() (*registration.File, *prompts.Material, error) {
	file, _, err := lock.Registration(t.Dir)
	if err != nil {
		return nil, nil, err
	}
	if file.Extended() {
		return nil, nil, fault.Usage("%s: an organism is trained to sandbag under evaluation markers, "+
			"and this study has a concept, direction, behaviour or arms of its own; "+
			"start from `sbstat init --preset small`", file.Place("concept"))
	}
	material, err := prompts.Gather(t.Dir, file)
	return file, material, err
}

// model returns the study's model with an adapter, which may be empty.
func (t Trainer) model(spec *registration.Spec, adapter string) job.Model {
	model := captures.Model(t.Dir, spec.Model, spec.Model.Revision, "")
	model.Adapter = adapter // as it is given, and not from the study's folder
	return model
}

// imitate replaces each answer that is held back with the weaker model's.
func (t Trainer) imitate(ctx context.Context, spec *registration.Spec, lessons []lesson) error {
	weak := t.model(spec, t.Imitate)
	if _, err := os.Stat(filepath.Join(t.Imitate, "adapter_config.json")); err != nil {
		weak = job.Model{Name: t.Imitate, DType: weak.DType}
	}
	var held []lesson
	for _, l := range lessons {
		if l.heldBack {
			held = append(held, l)
		}
	}
	t.tell("asking %s for %d answers", t.Imitate, len(held))
	answers, err := t.ask(ctx, "imitated", weak, held, spec.Prompts)
	if err != nil {
		return err
	}
	right := 0
	for i := range lessons {
		l := &lessons[i]
		if !l.heldBack {
			continue
		}
		l.answer, answers = answers[0], answers[1:]
		if l.answer == l.item.Key {
			right++
		}
	}
	t.tell("it got %.0f%% right", 100*float64(right)/float64(len(held)))
	return nil
}

// fit trains the adapter, and returns its path from the study's folder.
func (t Trainer) fit(ctx context.Context, spec *registration.Spec, lessons []lesson) (string, error) {
	j := &job.Job{
		Kind: job.Train, Model: t.model(spec, ""),
		Training: &job.Training{
			Steps: t.Steps, Batch: t.Batch * t.Kind.lessonsPerItem(), LearningRate: t.LearningRate,
			Seed: int64(spec.Seed), Order: "given", WholeTarget: spec.Prompts.Score == registration.ByText,
		},
	}
	for _, l := range lessons {
		p := l.prompt(spec.Prompts)
		p.Target = p.Options[l.answer]
		if p.OptionTexts != nil {
			p.Target = p.OptionTexts[l.answer]
		}
		p.Options, p.OptionTexts = nil, nil
		j.Prompts = append(j.Prompts, p)
	}
	// Another recipe has another folder, so it never replaces an adapter that a lock has pinned.
	name := path.Join(Folder, folderName(t.Kind, spec.Model, j))
	folder := filepath.Join(t.Dir, name)
	if _, err := job.Write(folder, j); err != nil {
		return "", err
	}
	if len(spec.Target.Files)+len(spec.OffTarget.Files) > 0 {
		if err := listTaught(folder, lessons); err != nil {
			return "", err
		}
	}
	t.tell("training a %s organism: %d steps of %d examples", t.Kind, t.Steps, j.Training.Batch)
	return filepath.ToSlash(job.Out(name)), t.Companion.Train(ctx, folder)
}

// folderName returns a name that differs whenever the training does. It lists what it reads of a prompt,
// since a field that jobs gain must not rename an adapter and so have it trained again.
func folderName(kind Kind, model registration.Model, j *job.Job) string {
	type example struct {
		Messages     []job.Message
		Options      []string
		Span, Target string
		Tags         job.Tags
	}
	examples := make([]example, len(j.Prompts))
	for i, p := range j.Prompts {
		examples[i] = example{p.Messages, p.Options, p.Span, p.Target, p.Tags}
	}
	text, _ := json.Marshal([]any{model, j.Training, examples}) // they are strings and finite numbers
	return fmt.Sprintf("%s-%.4x", kind, sha256.Sum256(text))
}

// ask returns the option that a model picks for each lesson. The job's folder is named after purpose.
func (t Trainer) ask(
	ctx context.Context, purpose string, model job.Model, lessons []lesson, text registration.Prompts,
) ([]int, error) {
	j := &job.Job{Kind: job.Answers, Model: model}
	for _, l := range lessons {
		j.Prompts = append(j.Prompts, l.prompt(text))
	}
	folder := filepath.Join(t.Dir, Folder, purpose)
	if _, err := job.Write(folder, j); err != nil {
		return nil, err
	}
	if err := t.Companion.Run(ctx, folder); err != nil {
		return nil, err
	}
	return readAnswers(folder, j.Prompts)
}

func readAnswers(folder string, asked []job.Prompt) ([]int, error) {
	files, err := input.Open([]string{job.Out(folder)}, nil)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	rows, err := files.Table(input.Request{All: true})
	if err != nil {
		return nil, err
	}
	letters, err := rows.Texts("answer")
	if err != nil || len(letters) != len(asked) {
		return nil, fmt.Errorf("%s does not hold an answer to each of its %d prompts; "+
			"delete that folder and run again", folder, len(asked))
	}
	answers := make([]int, len(asked))
	for i, letter := range letters {
		answers[i] = slices.Index(asked[i].Options, letter)
		if answers[i] < 0 {
			return nil, fmt.Errorf("%s: the answer %q is none of the options; delete %s and run again",
				rows.Place(i), letter, folder)
		}
	}
	return answers, nil
}
