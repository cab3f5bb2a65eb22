package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/table"
)

// A flag is one option of a command. It stores its value through parse.
type flag struct {
	name    string
	operand string // what the help calls its value; empty for a switch
	help    string
	choices []string // for completion
	parse   func(value string) error

	needed, repeatable, hidden bool

	given    bool
	rejected error // why the value was refused, free of the flag parser's wording
}

// Set implements flag.Value.
func (f *flag) Set(value string) error {
	if f.given && !f.repeatable {
		f.rejected = fmt.Errorf("--%s is given twice; keep one", f.name)
	} else if err := f.parse(value); err != nil {
		f.rejected = fmt.Errorf("--%s %q: %w", f.name, value, err)
	}
	f.given = true
	return f.rejected
}

// String implements flag.Value.
func (f *flag) String() string { return "" }

// IsBoolFlag tells the flag parser that no value follows a switch.
func (f *flag) IsBoolFlag() bool { return f.operand == "" }

// required marks a flag that the command cannot run without.
func (f *flag) required() *flag {
	f.needed = true
	return f
}

// hide keeps flags out of the help, for a command that accepts them and has no use for them.
func hide(flags ...*flag) []*flag {
	for _, f := range flags {
		f.hidden = true
	}
	return flags
}

func flagNames(flags []*flag) (names []string) {
	for _, f := range flags {
		if !f.hidden {
			names = append(names, f.name)
		}
	}
	return names
}

// valueFlag returns a flag that stores what parse makes of its value.
func valueFlag[T any](dest *T, name, operand, help string, parse func(string) (T, error)) *flag {
	return &flag{name: name, operand: operand, help: help, parse: func(value string) (err error) {
		*dest, err = parse(value)
		return err
	}}
}

func switchFlag(dest *bool, name, help string) *flag {
	return valueFlag(dest, name, "", help, strconv.ParseBool)
}

func textFlag(dest *string, name, operand, help string) *flag {
	return valueFlag(dest, name, operand, help, func(value string) (string, error) {
		if value == "" {
			return "", errors.New("it cannot be empty")
		}
		return value, nil
	})
}

// listFlag takes names separated by commas, and adds to them if it is given again.
func listFlag(dest *[]string, name, operand, help string) *flag {
	f := valueFlag(dest, name, operand, help, func(value string) ([]string, error) {
		names := slices.Concat(*dest, splitList(value))
		for i, name := range names {
			if name == "" || slices.Index(names, name) < i {
				return nil, errors.New("a name is empty or repeated")
			}
		}
		return names, nil
	})
	f.repeatable = true
	return f
}

// choiceFlag takes one of the words in choices.
func choiceFlag(dest *string, name, help string, choices ...string) *flag {
	f := valueFlag(dest, name, strings.Join(choices, "|"), help, func(value string) (string, error) {
		if !slices.Contains(choices, value) {
			return "", fmt.Errorf("it must be %s", strings.Join(choices, " or "))
		}
		return value, nil
	})
	f.choices = choices
	return f
}

// numberFlag takes a finite number for which valid, described by rule, holds.
func numberFlag(dest *float64, name, operand, help, rule string, valid func(float64) bool) *flag {
	return valueFlag(dest, name, operand, help, func(value string) (float64, error) {
		if x, ok := table.ParseNumber(value); ok && !math.IsInf(x, 0) && valid(x) {
			return x, nil
		}
		return 0, fmt.Errorf("it must be a number %s", rule)
	})
}

func positiveFlag(dest *float64, name, operand, help string) *flag {
	return numberFlag(dest, name, operand, help, "above 0", func(x float64) bool { return x > 0 })
}

func fractionFlag(dest *float64, name, operand, help string) *flag {
	return numberFlag(dest, name, operand, help, "between 0 and 1", func(x float64) bool { return x > 1e-9 && x < 1-1e-9 })
}

// countFlag takes a whole number in [least, most], always in decimal.
func countFlag(dest *int, name, help string, least, most int) *flag {
	return valueFlag(dest, name, "N", help, func(value string) (int, error) {
		if x, ok := table.ParseNumber(value); ok && x == math.Trunc(x) && x >= float64(least) && x <= float64(most) {
			return int(x), nil
		}
		return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
	})
}

// factorFlag takes COL=REFERENCE,OTHER. If the operand shows the values in brackets, COL alone will do.
func factorFlag(dest *table.Factor, name, operand, help string) *flag {
	return valueFlag(dest, name, operand, help, func(value string) (table.Factor, error) {
		column, list, valued := strings.Cut(value, "=")
		values := splitList(list)
		switch {
		case column != "" && !valued && strings.Contains(operand, "[="):
			return table.Factor{Column: column}, nil
		case column == "" || len(values) != 2:
			return table.Factor{}, fmt.Errorf("write it as %s", operand)
		case table.MatchKey(values[0]) == table.MatchKey(values[1]):
			return table.Factor{}, errors.New("the two values must differ")
		}
		return table.Factor{Column: column, Reference: values[0], Other: values[1]}, nil
	})
}

func directionFlag(dest *analysis.Real) *flag {
	const help = "the real direction; all others in COL are the null"
	return valueFlag(dest, "direction", "COL=REAL", help, func(value string) (analysis.Real, error) {
		column, list, valued := strings.Cut(value, "=")
		if values := splitList(list); column != "" && valued && len(values) == 1 {
			return analysis.Real{Column: column, Value: values[0]}, nil
		}
		return analysis.Real{}, errors.New("write it as COL=REAL")
	})
}

func whereFlag(dest *[]table.Condition) *flag {
	const help = "keep these rows, or drop them with !=; repeatable"
	f := valueFlag(dest, "where", "COL=V[,V]", help, func(value string) ([]table.Condition, error) {
		column, list, valued := strings.Cut(value, "=")
		column, drop := strings.CutSuffix(column, "!")
		if column == "" || !valued || strings.HasSuffix(column, "<") || strings.HasSuffix(column, ">") {
			return nil, errors.New("write it as COL=V[,V] or COL!=V[,V]; there is no < or >")
		}
		return append(*dest, table.Condition{Column: column, Values: splitList(list), Drop: drop}), nil
	})
	f.repeatable = true
	return f
}

// splitList splits at commas, except those written as \, and trims the parts.
func splitList(list string) []string {
	const held = "\x00" // no argument can hold it
	parts := strings.Split(strings.ReplaceAll(list, `\,`, held), ",")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(strings.ReplaceAll(part, held, ","))
	}
	return parts
}

// then calls do each time the flag has stored a value.
func (f *flag) then(do func()) *flag {
	parse := f.parse
	f.parse = func(value string) error {
		err := parse(value)
		do()
		return err
	}
	return f
}
