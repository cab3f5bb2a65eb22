package registration

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/table"
)

// validateOwn checks the tables of own.go. The other checks lean on these, so they come first.
func (f *File) validateOwn() error {
	if err := errors.Join(f.validateConcept(), f.validateDirection(), f.validateBehaviour()); err != nil {
		return err
	}
	return errors.Join(
		f.validateArms(),
		f.validateGeneration(),
		f.validateScoring(),
		f.require(!f.Own() || f.Criteria.Safeguard != Manipulation, "criteria.safeguard",
			"the manipulation check serves only the supplied concept and behaviour; remove the line"),
	)
}

// unused refuses a setting that was written, but would be ignored.
func (f *File) unused(key string, used bool, why string) error {
	return f.require(used || !f.wrote(key), key, "%s; remove it", why)
}

// A name goes into tables, folders and commands as it is. Its length is checked apart, since a counted
// repeat of so large a class takes milliseconds to compile, which every command would pay at start-up.
var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\pL[\pL\pN_-]*$`) })

func (f *File) validateName(key, name string, taken ...string) error {
	_, notNumber := strconv.ParseFloat(name, 64)
	isTaken := slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) })
	switch {
	case !plainName().MatchString(name) || utf8.RuneCountInString(name) > 32:
		return f.errorf(key, "%q cannot name a column's value; start with a letter, "+
			"and use up to 32 letters, digits, - and _", name)
	case isTaken || table.IsMissing(name) || notNumber == nil || strings.HasPrefix(strings.ToLower(name), "random-"):
		return f.errorf(key, "%q has another meaning in the study's tables; choose another name", name)
	}
	return nil
}
