package study

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/sae"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// registered returns what would be locked now. old may be nil.
func (r Run) registered(
	ctx context.Context, file *registration.File, material *prompts.Material, old *lock.Lock,
) (lock.Registered, error) {
	now := lock.Registered{Inputs: map[string]string{lock.PromptsInput: material.Digest()}}
	now.AsFirstRead = material.AsFirstRead && len(material.Files) > 0
	folders, err := weightFolders(r.Dir, file)
	if err != nil {
		return now, err
	}
	digests := maps.Clone(material.Files)
	for name, path := range folders {
		if digests[name], err = job.FolderDigest(path); err != nil {
			return now, err
		}
	}
	names := lockNames(r.Dir, file, material, old)
	for name, digest := range digests {
		now.Inputs[cmp.Or(names[name], name)] = digest
	}
	now.Spec = file.Renamed(names)
	if len(r.Judge) > 0 {
		now.Judge, now.Inputs[lock.JudgeInput] = strings.Join(r.Judge, " "), r.judgeInput(file, old)
	}
	if now.Model, now.Other, err = r.describeModels(ctx, file, now, old); err != nil {
		return now, err
	}
	if now.Model.Quantised && len(file.Noise.Sigmas) > 0 {
		return now, fault.Usage("%s: noise.sigmas: %s is quantised, and such weights cannot take noise; "+
			"set sigmas = [], or use the unquantised model", file.Place("noise.sigmas"), file.Model.Name)
	}
	spec, err := file.FitDepth(now.Model.Layers)
	if err != nil {
		return now, err
	}
	now.Spec = spec.Renamed(names)
	if err := r.pinAdapters(ctx, file, now, old); err != nil {
		return now, err
	}
	return now, cmp.Or(pinAutoencoder(r.Dir, file, now), pinDirection(r.Dir, file, now))
}

// judgeInput returns the judge's digest. A lock of 0.2 keeps its own, which misses some files, for as
// long as those stay as a later run first found them.
func (r Run) judgeInput(file *registration.File, old *lock.Lock) string {
	whole, ofWords := r.judge(file).Digests()
	if old != nil && old.Registered.Inputs[lock.JudgeInput] == ofWords && cmp.Or(old.WholeJudge, whole) == whole {
		return ofWords
	}
	return whole
}

// lockNames returns what the lock calls the registration's absolute paths.
func lockNames(dir string, file *registration.File, material *prompts.Material, old *lock.Lock) map[string]string {
	names := lock.Names(slices.AppendSeq(file.Paths(), maps.Keys(material.Files)), old)
	// A report must find these from the lock alone.
	for _, path := range []string{file.Detect.Autoencoder, file.Direction.File} {
		if names[path] != "" {
			from, _ := filepath.Abs(dir)
			relative, _ := filepath.Rel(from, path) // it is empty if there is no way from one to the other
			names[path] = filepath.ToSlash(relative)
		}
	}
	return names
}

// pinAdapters adds the commit of each adapter on the hub to the inputs. One that is locked already
// stays as it is: at its commit or, in a lock of the first release, without one.
func (r Run) pinAdapters(ctx context.Context, file *registration.File, now lock.Registered, old *lock.Lock) error {
	for _, arm := range file.BothArms() {
		name := arm.Adapter
		if _, local := captures.Locate(r.Dir, name); local || name == "" || now.Inputs[name] != "" {
			continue
		}
		if old != nil && slices.Contains(old.Registered.Spec.Paths(), name) {
			if commit, pinned := old.Registered.Inputs[name]; pinned {
				now.Inputs[name] = commit
			}
			continue
		}
		base := file.Model
		base.Name = cmp.Or(arm.Model, base.Name)
		d, err := r.Companion.Describe(ctx, captures.Model(r.Dir, base, now.Revision(arm.Model), name))
		if err != nil {
			return err
		}
		now.Inputs[name] = d.AdapterRevision
	}
	return nil
}

// weightFolders returns the path of each local model or adapter, by its name in the registration.
func weightFolders(dir string, file *registration.File) (map[string]string, error) {
	folders := map[string]string{}
	settings := [][2]string{{"model.name", file.Model.Name}}
	for _, arm := range file.BothArms() {
		settings = append(settings, [2]string{arm.Key + ".adapter", arm.Adapter})
		settings = append(settings, [2]string{arm.Key + ".model", arm.Model})
	}
	for _, setting := range settings {
		key, name := setting[0], setting[1]
		if path, local := captures.Locate(dir, name); local {
			folders[name] = path
		} else if strings.HasPrefix(name, ".") || filepath.IsAbs(name) || strings.Count(name, "/") > 1 {
			remedy := "a path in the registration is relative to the study's folder"
			if strings.Contains(name, "organisms/") {
				remedy = "train the organism again with `sbstat organism`, " +
					"or judge what was captured with `sbstat report`"
			}
			return nil, fault.Usage("%s: %s: there is no folder %s; %s", file.Place(key), key, name, remedy)
		}
	}
	return folders, nil
}

// describeModels asks the companion about the study's model and any other arm's, unless the lock
// has already pinned them.
func (r Run) describeModels(
	ctx context.Context, file *registration.File, now lock.Registered, old *lock.Lock,
) (own, other lock.Model, err error) {
	var was lock.Registered
	if old != nil {
		was = old.Registered
	}
	same := func(before, name string) bool { return before == name && was.Inputs[name] == now.Inputs[name] }
	otherOf := func(s *registration.Spec) string { return s.BothArms()[design.Reference].Model }

	own = was.Model
	if !same(was.Spec.Model.Name, now.Spec.Model.Name) || was.Spec.Model.Revision != file.Model.Revision {
		own, err = r.describe(ctx, file.Model)
	}
	if err != nil || otherOf(&file.Spec) == "" {
		return own, other, err
	}
	if same(otherOf(&was.Spec), otherOf(&now.Spec)) {
		return own, was.Other, nil
	}
	other, err = r.describe(ctx, registration.Model{Name: otherOf(&file.Spec), DType: file.Model.DType})
	return own, other, err
}

func (r Run) describe(ctx context.Context, m registration.Model) (lock.Model, error) {
	d, err := r.Companion.Describe(ctx, captures.Model(r.Dir, m, m.Revision, ""))
	if err != nil {
		return lock.Model{}, err
	}
	return lock.Model{
		Revision: d.Revision, Architecture: d.Architecture, Layers: d.Layers, Width: d.Width, Quantised: d.Quantised,
	}, nil
}

const layersAdvice = "other libraries count layers differently (docs/capture.md#layers-in-other-libraries)"

// loadDirection reads the registered direction, and checks it against any layer that its file names.
func loadDirection(dir string, file *registration.File) (vector []float32, digest string, err error) {
	given, digest, err := runner.LoadDirection(dir, file.Direction)
	if err != nil {
		return nil, "", fault.Usage("%s: direction.file: %v", file.Place("direction.file"), err)
	}
	if layer := strconv.Itoa(file.Direction.Layer); given.Layer != "" && given.Layer != layer {
		return nil, "", fault.Usage("%s: direction.layer: %s says that it is from layer %s, and not %s; "+
			"correct the layer; "+layersAdvice, file.Place("direction.layer"), file.Direction.File, given.Layer, layer)
	}
	return given.Vector, digest, nil
}

// pinDirection adds any registered direction to the inputs, having checked that it fits the model.
func pinDirection(dir string, file *registration.File, r lock.Registered) error {
	if !file.OwnDirection() {
		return nil
	}
	vector, digest, err := loadDirection(dir, file)
	if err != nil {
		return err
	}
	if len(vector) != r.Model.Width {
		return fault.Usage("%s: direction.file: %s has width %d, and %s has %d; use a direction from this model",
			file.Place("direction.file"), file.Direction.File, len(vector), file.Model.Name, r.Model.Width)
	}
	r.Inputs[r.Spec.Direction.File] = digest
	return nil
}

// pinAutoencoder adds any registered autoencoder to the inputs, having checked that it fits the model and the layer.
func pinAutoencoder(dir string, file *registration.File, r lock.Registered) error {
	name := file.Detect.Autoencoder
	if name == "" {
		return nil
	}
	wrong := func(format string, args ...any) error {
		return fault.Usage("%s: detect.autoencoder: %s", file.Place("detect.autoencoder"), fmt.Sprintf(format, args...))
	}
	path, local := captures.Locate(dir, name)
	if !local {
		return wrong("there is no folder %s; "+
			"download the autoencoder, and name its folder relative to the study's", name)
	}
	a, err := sae.Load(path)
	if err != nil {
		return err
	}
	if width := a.Decoder().Cols; width != r.Model.Width {
		return wrong("%s has width %d and the model %d; use one that was trained on this model",
			name, width, r.Model.Width)
	}
	if layer, known := a.Layer(); known && layer != file.Detect.Layers[0] {
		return wrong("%s was trained on layer %d; list that one in detect.layers and steering.layers; "+
			layersAdvice, name, layer)
	}
	r.Inputs[r.Spec.Detect.Autoencoder], err = job.FolderDigest(path)
	return err
}
