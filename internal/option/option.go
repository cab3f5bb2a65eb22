// Package option binds a flag to the field that it sets, in both directions: from what a user typed to
// the field, and from the field back to the words that would set it.
package option

import (
	"errors"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// A Flag is one option of a command. It implements urfave/cli's Flag.
type Flag struct {
	Name     string
	Operand  string // what the help calls its value; empty for a switch
	Help     string
	Choices  []string
	Category string // its heading in the help
	Hidden   bool   // the command accepts it and has no use for it

	Type    reflect.Type // of one value
	Repeats bool         // each time that it is given adds an element

	needed, always, quoted bool

	Use     table.Use              // how the columns that it names are read
	Columns func() []string        // the columns that its field names
	Rename  func(columns []string) // has the field name others in their place; nil if it cannot
	Single  bool                   // the field holds one name, so commas have not been split

	store func(typed []string) error
	spell func() []string // the values that would give the field what it holds
	usual []string        // what spell gave when the flag was bound
	typed []string
	idle  []idleness
}

// ErrForm is the error of a Kind for a value that does not look like the flag's operand.
var ErrForm = errors.New("wrong form")

// New binds a flag to dest, whose present value is the default. Its usage is its name and operand, as
// in "margin X". A switch has no operand, and a choice makes its own.
func New[T any](dest *T, usage, help string, kind Kind[T]) *Flag {
	f := declare(usage, help, kind)
	f.Columns = func() []string { return kind.columns(*dest) }
	f.spell = func() []string { return []string{kind.Format(*dest)} }
	f.store = func(typed []string) (err error) {
		if len(typed) > 1 && !kind.Joins {
			return fmt.Errorf("--%s is given twice; keep one", f.Name)
		}
		text := strings.Join(typed, ",")
		*dest, err = kind.Parse(text)
		return f.refuse(text, err)
	}
	f.usual = f.spell()
	f.Rename, f.Single = renamer(dest)
	if kind.Name != nil {
		f.Rename, f.Single = renamer(kind.Name(dest))
	}
	return f
}

// renamer returns the function that has a field name other columns, if the field is of a type that can.
func renamer(dest any) (rename func([]string), single bool) {
	switch dest := dest.(type) {
	case *string:
		return func(names []string) { *dest = names[0] }, true
	case *table.Factor:
		return func(names []string) { dest.Column = names[0] }, true
	case *[]string:
		return func(names []string) { *dest = names }, false
	}
	return nil, false
}

// Repeated binds a flag that adds an element to dest each time that it is given.
func Repeated[T any](dest *[]T, usage, help string, kind Kind[T]) *Flag {
	f := declare(usage, help, kind)
	f.Repeats = true
	f.Columns = func() []string { return nil }
	f.spell = func() (texts []string) {
		for _, value := range *dest {
			texts = append(texts, kind.Format(value))
		}
		return texts
	}
	f.store = func(typed []string) error {
		for _, text := range typed {
			value, err := kind.Parse(text)
			if err != nil {
				return f.refuse(text, err)
			}
			*dest = append(*dest, value)
		}
		return nil
	}
	return f
}

func declare[T any](usage, help string, kind Kind[T]) *Flag {
	name, operand, _ := strings.Cut(usage, " ")
	if kind.choices != nil {
		operand = strings.Join(kind.choices, "|")
	}
	return &Flag{
		Name: name, Operand: operand, Help: help, Choices: kind.choices, Use: kind.Use, quoted: kind.quoted,
		Type: reflect.TypeFor[T](),
	}
}

func (f *Flag) refuse(text string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrForm):
		return fmt.Errorf("--%s %q: write it as %s", f.Name, text, f.Operand)
	}
	return fmt.Errorf("--%s %q: %w", f.Name, text, err)
}

// Required marks a flag that the command cannot run without.
func (f *Flag) Required() *Flag {
	f.needed = true
	return f
}

// Always has Set.Words spell the flag out even at its default.
func (f *Flag) Always() *Flag {
	f.always = true
	return f
}

// An idleness is a case in which a flag has no effect.
type idleness struct {
	reason string
	holds  func(Set) bool
}

// IdleIf says that the flag had no effect, for the reason given, if holds is true once the command has run.
func (f *Flag) IdleIf(reason string, holds func() bool) *Flag {
	f.idle = append(f.idle, idleness{reason, func(Set) bool { return holds() }})
	return f
}

// With says that the flag has no effect unless another is given too.
func (f *Flag) With(other string) *Flag {
	f.idle = append(f.idle, idleness{"it goes with --" + other, func(s Set) bool { return !s.Find(other).IsSet() }})
	return f
}

// Apply has the parser collect the flag's values. They are judged later, by Set.Store, since the
// parser would put an error into its own words.
func (f *Flag) Apply(parser *flag.FlagSet) error {
	collect := func(text string) error {
		f.typed = append(f.typed, text)
		return nil
	}
	if f.Operand == "" {
		parser.BoolFunc(f.Name, f.Help, collect)
	} else {
		parser.Func(f.Name, f.Help, collect)
	}
	return nil
}

// Names returns the flag's one name.
func (f *Flag) Names() []string { return []string{f.Name} }

// IsSet reports whether the flag was typed.
func (f *Flag) IsSet() bool { return f.typed != nil }

// Needed reports whether the command cannot run without the flag.
func (f *Flag) Needed() bool { return f.needed }

// IsVisible reports whether the help lists the flag.
func (f *Flag) IsVisible() bool { return !f.Hidden }

// String returns the flag's entry in the help.
func (f *Flag) String() string {
	const column = 26
	left := strings.TrimRight("  --"+f.Name+" "+f.Operand, " ")
	if len(left) > column-2 {
		left += "\n" + strings.Repeat(" ", column)
	}
	return fmt.Sprintf("%-*s%s", column, left, f.Help)
}

func (f *Flag) isDefault() bool { return slices.Equal(f.spell(), f.usual) }
