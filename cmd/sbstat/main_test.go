package main

import (
	"encoding/csv"
	"errors"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sbstat": main})
}

func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "row": row},
	})
}

// exits is the script command `exits CODE PROGRAM ARG...`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
	if strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("it panicked")
	}
}

// row is the script command `row COL=VALUE... : COL=WANT...`. Exactly one row of the CSV on stdout has the
// values before the colon, and it has those after: each a number, a range LOW..HIGH, a ~pattern or text.
// A number must match to its last digit. Negated, no row has the values.
func row(ts *testscript.TestScript, negated bool, args []string) {
	records, err := csv.NewReader(strings.NewReader(ts.ReadFile("stdout"))).ReadAll()
	if err != nil || len(records) == 0 {
		ts.Fatalf("stdout is not CSV: %v", err)
	}
	keys, wants := args, []string(nil)
	if i := slices.Index(args, ":"); i >= 0 {
		keys, wants = args[:i], args[i+1:]
	}
	cell := func(record []string, pair string) (got, want string) {
		name, want, _ := strings.Cut(pair, "=")
		if !slices.Contains(records[0], name) {
			ts.Fatalf("no column %q", name)
		}
		return record[slices.Index(records[0], name)], want
	}
	found := slices.DeleteFunc(slices.Clone(records[1:]), func(record []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { got, want := cell(record, key); return got != want })
	})
	if negated && len(found) > 0 || !negated && len(found) != 1 {
		ts.Fatalf("%d rows have %v", len(found), keys)
	}
	for _, pair := range wants {
		if got, want := cell(found[0], pair); !matches(got, want) {
			ts.Fatalf("got %q, want %s", got, pair)
		}
	}
}

func matches(got, want string) bool {
	if pattern, ok := strings.CutPrefix(want, "~"); ok {
		return regexp.MustCompile(pattern).MatchString(got)
	}
	number := func(text string) float64 {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return math.NaN()
		}
		return x
	}
	if low, high, ok := strings.Cut(want, ".."); ok {
		return number(low) <= number(got) && number(got) <= number(high)
	}
	// Short numbers are exact, and long ones are rounded.
	mantissa, exponent, _ := strings.Cut(want, "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent)
	tolerance := 1e-9 * math.Pow10(power)
	if len(decimals) >= 4 {
		tolerance = math.Pow10(power - len(decimals))
	}
	return got == want || math.Abs(number(got)-number(want)) <= tolerance
}
