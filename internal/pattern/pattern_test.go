package pattern

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	const none = "no match"
	for _, c := range []struct{ pattern, text, whole, path string }{
		{"acc_{alpha}", "acc_-0.5", "-0.5", "-0.5"},
		{"acc_{alpha}", "acc_", none, none},
		{"acc_{alpha}", "val_acc_1", none, none},
		{"*_{dose}", "llama_8b_2", "2", "2"},
		{"{model}_{dose}", "llama_8b_2", "llama_8b|2", "llama_8b|2"},
		{"{arm}_*", "base_run_1", "base", "base"},
		{"coef{dose}.*", "coef0.5.csv", "0.5", "0.5"},
		{"coef{dose}*", "coef-12_b.csv", "-12", "-12"},
		{"{arm}*", "base1", "base", "base"},
		{"{rate}-*", "1e-3-run", "1e-3", "1e-3"},
		{"*-{dose}.csv", "run-1e-3.csv", "1e-3", "1e-3"},
		{"{model}-{dose}", "gpt-2--2.5E-04", "gpt-2|-2.5E-04", "gpt-2|-2.5E-04"},
		{"*.{dose}.csv", "run.0.5.csv", "0.5", "0.5"},
		{"m-3.1-*-{dose}", "m-3.1-a-1e-3", "1e-3", "1e-3"},
		{"{layer}.{head}", "3.7", "3|7", "3|7"},
		{"acc_{seed}", "Acc_1", "1", "1"},
		{"Q{k}", "question", none, none},
		{"*-{dose}", "a-run--1", "-1", "-1"},
		{"{model}-{dose}", "gpt-2--1", "gpt-2|-1", "gpt-2|-1"},
		{"{model}-{dose}", "gpt-2-1", "gpt-2|1", "gpt-2|1"},
		{"{model}", "meta/llama", "meta/llama", "llama"},
		{"{model}/*_l{layer}.csv", "runs/gpt_2/a_l3.csv", "runs/gpt_2|3", "gpt_2|3"},
		{"{x}.csv", "a.csv.gz", none, none},
		{"a.(b)+{x}", "a.(b)+1", "1", "1"},
		{"a.b{x}", "aXb1", none, none},
		{"{}{x", "{}{x", "", ""},
		{"*", "", "", ""},
	} {
		p, err := Parse(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		show := func(values []string, ok bool) string {
			if !ok {
				return none
			}
			return strings.Join(values, "|")
		}
		if whole, path := show(p.Match(c.text)), show(p.MatchPath(c.text)); whole != c.whole || path != c.path {
			t.Errorf("%s on %s: %q and, as a path, %q; want %q and %q", c.pattern, c.text, whole, path, c.whole, c.path)
		}
	}
}

func TestAmbiguousPatternsAreRefused(t *testing.T) {
	for _, text := range []string{"{a}{b}", "*{a}.csv", "{a}_{a}", "x{ }", "\xff{a}"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestCompanions(t *testing.T) {
	for values, want := range map[string]string{
		"0 0_std 1 1_std 10":  "0 1 10",
		"0.5 0.5sd 1e-3 1":    "0.5 1e-3 1",
		"0 std_0 mean base":   "0 base",
		"7b 13b mean last 1a": "7b 13b mean last 1a",
	} {
		var matches [][]string
		for value := range strings.FieldsSeq(values) {
			matches = append(matches, []string{value})
		}
		var kept []string
		for i, isCompanion := range Companions(matches) {
			if !isCompanion {
				kept = append(kept, matches[i][0])
			}
		}
		if got := strings.Join(kept, " "); got != want {
			t.Errorf("of %s, %s are kept; want %s", values, got, want)
		}
	}
}
