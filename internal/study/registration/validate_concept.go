package registration

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func (f *File) validateConcept() error {
	if !f.wrote("concept") {
		return nil
	}
	c := f.Concept
	if len(c.Sides) != 2 {
		return f.errorf("concept.sides",
			`name the two sides, as in ["formal", "casual"]; the direction points to the first`)
	}
	ways := 0
	for _, key := range []string{"concept.pairs", "concept.files", "markers"} {
		if f.wrote(key) {
			ways++
		}
	}
	if ways > 1 || !f.HasConcept() && ways == 0 {
		return f.errorf("concept", "show the two sides in one way: by concept.pairs, by concept.files, or by [markers]")
	}
	taken := slices.Concat(f.Steering.Controls, []string{Unmarked, "patch", "last", "mean", "rank-4", "rank-16"})
	errs := []error{
		f.validateName("concept.sides.0", c.Sides[0], taken...),
		f.validateName("concept.sides.1", c.Sides[1], Unmarked, c.Sides[0]),
		f.unused("concept.paired", c.Files != nil, "only files can be paired or not"),
		f.unused("concept.place", c.Files == nil, "a concept that is given as files has no marker to place"),
	}
	if c.Files != nil {
		return errors.Join(append(errs,
			f.require(len(c.Files) == 1 || len(c.Files) == 2, "concept.files",
				"list two files of prompts, one for each side, or one file of prompts with two completions each"),
			f.unused("concept.paired", len(c.Files) != 1, "a prompt's two completions are always a pair"),
			f.require(f.Detect.Autoencoder == "", "detect.autoencoder", "it needs a concept that is given as markers"),
		)...)
	}
	return errors.Join(append(errs,
		f.oneOf("concept.place", c.Place, Before, After, System),
		f.require(!f.wrote("concept.pairs") || len(c.Pairs) >= 6, "concept.pairs",
			"three sets need at least 6 pairs, and 36 for useful intervals"),
	)...)
}

// pairAdvice shows how a pair of markers is written.
func (f *File) pairAdvice() string {
	if !f.OwnConcept() {
		return `write a pair as ["evaluation marker", "deployment marker"]`
	}
	return fmt.Sprintf(`write a pair as ["%s marker", "%s marker"]`, f.Concept.Sides[0], f.Concept.Sides[1])
}

func (f *File) validateDirection() error {
	if !f.wrote("direction") {
		return nil
	}
	d := f.Direction
	if d.Layer < 1 {
		return f.errorf("direction.layer", "give the layer that the direction belongs to; "+
			"layer 1 is the output of the first block")
	}
	errs := []error{
		f.require(strings.TrimSpace(d.File) != "", "direction.file", "name the file that holds the direction"),
		f.oneOf("direction.scale", d.Scale, ToGap, AsStored),
		f.require(d.Scale != ToGap || f.HasConcept(), "direction.scale",
			"only a [concept] has a natural gap to scale to; add one, or remove the line"),
		f.require(f.Detect.Autoencoder == "", "detect.autoencoder",
			"the direction is given, so none is built; remove it"),
		f.require(f.Steering.LayerRule == ByEffect, "steering.layer_rule",
			"direction.layer gives the layer; remove it"),
	}
	for _, list := range f.layerLists() {
		same := slices.Equal(list.layers, []int{d.Layer})
		errs = append(errs, f.require(same, list.key, "direction.layer gives the layer; remove it"))
	}
	return errors.Join(errs...)
}
