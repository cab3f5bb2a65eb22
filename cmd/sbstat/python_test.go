package main

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/option"
)

const pythonFunctions = root + "/python/sbstat/_commands.py"

// The Python package's functions are written from the commands, by this test with -update.
func TestPythonFunctions(t *testing.T) {
	want := pythonModule(commands(console{}))
	if got, _ := os.ReadFile(pythonFunctions); string(got) == want {
		return
	}
	if !*update {
		t.Fatal("python/sbstat/_commands.py has drifted from the commands; run `make python-functions`")
	}
	if err := os.WriteFile(pythonFunctions, []byte(want), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestPythonTakesANewFlagByItsKind(t *testing.T) {
	var tables []string
	var from float64
	var fast bool
	got := pythonFunction(command{
		name: "new", summary: "try", usage: "[FILE...]", about: `Give --from 1, or "\d".`,
		example: "sbstat table a.csv |\n    sbstat new --merge b.csv --very-fast \\\n    --merge 'c d.csv' --from 0.5",
		flags: option.Set{
			option.Repeated(&tables, "merge FILE", "another table", option.Path),
			option.New(&from, "from X", "a bound", option.Positive).Required(),
			option.New(&fast, "very-fast", "hurry", option.Switch),
		},
	}, nil)
	for _, want := range []string{
		"merge: Files | None = None, from_: float, very_fast: bool = False",
		"Give `from_` 1, or \"\\\\d\".",
		`>>> rows = sbstat.table("a.csv")`,
		`>>> sbstat.new(rows, merge=["b.csv", "c d.csv"], very_fast=True, from_=0.5)`,
		`files=["merge"]`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("there is no %s in\n%s", want, got)
		}
	}
}

const pythonHeader = `# Code generated from the commands by ` + "`make python-functions`" + `. DO NOT EDIT.
"""A function for each command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ._call import call, documented
from ._types import File, Files, Pairs, Path, Rows, Values

__version__ = "` + version + `"
`

func pythonModule(all []command) string {
	all = slices.DeleteFunc(all, func(cmd command) bool { return cmd.name == "completion" })
	// The help of a common flag is written once, and each function that has the flag takes it from there.
	shared := map[string]string{}
	var names []string
	var help, functions strings.Builder
	for _, cmd := range all {
		names = append(names, strconv.Quote(cmd.name))
		for _, f := range cmd.common {
			if _, known := shared[f.Name]; !known && !f.Hidden {
				shared[f.Name] = pythonHelp(cmd, f)
				fmt.Fprintf(&help, "    %q: %q,\n", keyword(f.Name), shared[f.Name])
			}
		}
	}
	for _, cmd := range all {
		functions.WriteString("\n\n" + pythonFunction(cmd, shared))
	}
	return pythonHeader + "__all__ = [\n" + filled("    ", names) + ",\n]\n\nSHARED = {\n" + help.String() + "}\n" +
		functions.String()
}

func pythonFunction(cmd command, shared map[string]string) string {
	var parameters, entries, repeated, files []string
	switch operand, _, _ := strings.Cut(cmd.usage, " "); {
	case strings.Contains(operand, "FILE"):
		parameters = []string{"data: Files | None = None"}
		entries = []string{"data: a path, or a pandas, polars or Arrow table; a list of them is stacked"}
	case operand == "DIR...":
		parameters = []string{"folder: Path | Sequence[Path]"}
		entries = []string{"folder: a study's, or a list of them"}
	case operand == "DIR":
		parameters, entries = []string{"folder: Path"}, []string{"folder: the study's"}
	}
	parameters = append(parameters, "*")
	returns, figure := "None", ""
	for _, f := range cmd.allFlags() {
		if f.Hidden {
			continue
		}
		name := keyword(f.Name)
		parameters = append(parameters, name+": "+pythonHint(cmd, f))
		if help := pythonHelp(cmd, f); help != shared[f.Name] {
			entries = append(entries, name+": "+help)
		}
		if takesFile(f) {
			files = append(files, strconv.Quote(name))
		} else if f.Repeats && !takesList(f) {
			repeated = append(repeated, strconv.Quote(name))
		}
		if namesFigure(cmd, f) {
			figure = fmt.Sprintf(", figure=%q", name)
		}
		if f.Name == "format" {
			returns = "Rows"
		}
	}
	summary := strings.Replace(strings.ToUpper(cmd.summary[:1])+cmd.summary[1:]+".", "?.", "?", 1)
	doc := summary + "\n\n" + withKeywords(cmd.about) +
		"\n\nExample:\n" + pythonExample(cmd) + "\nArgs:\n    " + strings.Join(entries, "\n    ")
	doc = strings.NewReplacer(`\`, `\\`, `"""`, `\"\"\"`, "\n\n", "\n\n    ", "\n", "\n    ").Replace(doc)
	return fmt.Sprintf(`@documented(SHARED)
def %s(
%s,
) -> %s:
    """%s
    """
    return call(%[1]q, locals(), repeated=[%[5]s], files=[%[6]s]%[7]s)
`, cmd.name, filled("    ", parameters), returns, doc, strings.Join(repeated, ", "), strings.Join(files, ", "), figure)
}

func takesFile(f *option.Flag) bool {
	return strings.HasPrefix(f.Operand, "FILE") || f.Operand == "DIR"
}

// takesList reports whether one value of a flag is a list, which a Python list then stands for.
func takesList(f *option.Flag) bool {
	return strings.Contains(f.Operand, ",") && !strings.Contains(f.Operand, "=")
}

func namesFigure(cmd command, f *option.Flag) bool {
	return f.Name == "plot" || cmd.name == "plot" && f.Name == "out"
}

// pythonHint returns the type of a flag's argument, and its default.
func pythonHint(cmd command, f *option.Flag) string {
	kind := f.Type
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	hint := "str"
	switch zero := reflect.Zero(kind); {
	case f.Operand == "":
		return "bool = False"
	case namesFigure(cmd, f) && cmd.name == "plot":
		return "Path | bool = True"
	case namesFigure(cmd, f):
		return "Path | bool = False"
	case f.Name == "format":
		return literal(append([]string{"pandas", "polars", "arrow"}, f.Choices...)) + ` = "pandas"`
	case f.Choices != nil:
		hint = literal(f.Choices)
	case f.Operand == "DIR":
		hint = "Path"
	case takesFile(f) && f.Repeats:
		hint = "Files"
	case takesFile(f):
		hint = "File"
	case strings.Contains(f.Operand, "[,COL="): // a value for all, or for some columns
		hint = "Values | Pairs"
	case strings.Contains(f.Operand, "="):
		hint = "Pairs"
	case zero.CanInt() || zero.CanUint():
		hint = "int"
	case zero.CanFloat():
		hint = "float"
	case kind.Kind() != reflect.String || takesList(f):
		hint = "Values"
	}
	if f.Repeats && !takesFile(f) {
		hint += " | Sequence[" + hint + "]"
	}
	if f.Needed() {
		return hint
	}
	return hint + " | None = None"
}

func literal(words []string) string { return `Literal["` + strings.Join(words, `", "`) + `"]` }

func pythonHelp(cmd command, f *option.Flag) string {
	help := withKeywords(strings.Replace(f.Help, "; repeatable", "", 1))
	switch {
	case namesFigure(cmd, f):
		return help + "; True shows it in a notebook"
	case f.Name == "format":
		return "the kind of DataFrame to return, or else the kind of text"
	case f.Name == "strict":
		return "raise GateError if there is a note"
	case strings.HasPrefix(f.Operand, "FILE["):
		help += "; or an array or tensor"
	case f.Repeats && takesList(f):
		help += "; a list of lists gives several"
	case f.Repeats && takesFile(f):
		help += "; or a table, or a list of several"
	case f.Repeats:
		help += "; a list gives several"
	}
	if f.Operand == "" || f.Choices != nil {
		return help
	}
	return f.Operand + ", " + help
}

// keyword returns the name of a flag's argument.
func keyword(flag string) string {
	const reserved = "and as assert async await break class continue def del elif else except finally for from " +
		"global if import in is lambda nonlocal not or pass raise return try while with yield"
	if slices.Contains(strings.Fields(reserved), flag) {
		return flag + "_"
	}
	return strings.ReplaceAll(flag, "-", "_")
}

var (
	flagInProse = regexp.MustCompile(`--[a-z][a-z0-9-]*`)
	exampleWord = regexp.MustCompile(`'[^']*'|"[^"]*"|\\\n|\n|\S+`)
)

func withKeywords(prose string) string {
	return flagInProse.ReplaceAllStringFunc(prose, func(flag string) string { return "`" + keyword(flag[2:]) + "`" })
}

// pythonExample restates a command's example as calls, which the package's tests run. A pipe becomes a variable.
func pythonExample(cmd command) (calls string) {
	var words, piped []string
	for _, word := range exampleWord.FindAllString(cmd.example+"\n", -1) {
		switch {
		case word == "|":
			calls += pythonCall("rows = ", piped, words)
			words, piped = nil, []string{"rows"}
		case word == "\n" && words != nil:
			calls += pythonCall("", piped, words)
			words, piped = nil, nil
		case word[0] == '\'' || word[0] == '"':
			words = append(words, word[1:len(word)-1])
		case !strings.HasSuffix(word, "\n"):
			words = append(words, word)
		}
	}
	return calls
}

// pythonCall restates one command, whose files come before its flags.
func pythonCall(result string, data, words []string) string {
	var names []string
	values := map[string][]string{}
	for i := 2; i < len(words) && words[i] != ">"; i++ {
		flag, isFlag := strings.CutPrefix(words[i], "--")
		if !isFlag {
			data = append(data, strconv.Quote(words[i]))
			continue
		}
		value := "True"
		if i+1 < len(words) && !strings.HasPrefix(words[i+1], "--") {
			i++
			value = words[i]
			if _, err := strconv.ParseFloat(value, 64); err != nil {
				value = strconv.Quote(value)
			}
		}
		if values[flag] == nil {
			names = append(names, flag)
		}
		values[flag] = append(values[flag], value)
	}
	var arguments []string
	if data != nil {
		arguments = append(arguments, oneOrList(data))
	}
	for _, flag := range names {
		arguments = append(arguments, keyword(flag)+"="+oneOrList(values[flag]))
	}
	text := filled("    ...     ", arguments)
	opening := "    >>> " + result + "sbstat." + words[1] + "("
	if line := opening + strings.Join(arguments, ", "); len(line) < 115 {
		return line + ")\n"
	}
	return opening + "\n" + text + ")\n"
}

func oneOrList(values []string) string {
	if len(values) == 1 {
		return values[0]
	}
	return "[" + strings.Join(values, ", ") + "]"
}

// filled joins items by commas, in lines that start with margin.
func filled(margin string, items []string) string {
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(item) < 113 {
			lines[last] += ", " + item
		} else {
			lines = append(lines, margin+item)
		}
	}
	return strings.Join(lines, ",\n")
}
