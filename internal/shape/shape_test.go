package shape

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/table"
)

const small = `id,a,b,ok,reply,judge score,m.acc,answer,len,empty
007,1,2,True,refusal,80,0.5,1,3,
2,NA,3,False,Comply,0.45,0.1,10,4,
3,4,,,none,10,0.2,x,5,
4,0,0,true,None,99,0.9,9,6,
`

// read shapes a CSV text, and counts how often it was read.
func read(tb testing.TB, text string, spec Spec) (s *Shaped, readings int, err error) {
	files, err := input.Open(nil, strings.NewReader(text))
	if err != nil {
		tb.Fatal(err)
	}
	defer func() { _ = files.Close() }()
	s, err = Read(func(r input.Request) (*table.Table, error) {
		readings++
		return files.Table(r)
	}, spec)
	return s, readings, err
}

// evaluated returns the cells of an expression's column, joined by |.
func evaluated(tb testing.TB, text, expression string, all bool) (string, error) {
	let, err := ParseLet("y=" + expression)
	if err != nil {
		return "", fault.Usage("%w", err)
	}
	s, _, err := read(tb, text, Spec{Lets: []Let{let}, All: all})
	if err != nil {
		return "", err
	}
	cells, err := s.Table.Texts("y")
	return strings.Join(cells, "|"), err
}

// The expected values are worked by hand. An analysis reads only what it needs, and `table` everything as text.
func TestExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		`reply matches "\bnone\b|\d"`:                "false|false|true|",
		`string(id) + "-" + b`:                       "007-2|2-3||4-0",
		`a == nil ? "none" : id`:                     "007|none|3|4",
		`string(a * 1e6)`:                            "1000000||4000000|0",
		`a / b > 0.1`:                                "true|||",
		`a / b > 1 ? 1 : 0`:                          "0|||",
		`sqrt(a - 1) >= 0`:                           "true||true|",
		`ok == "true"`:                               "true|false||true",
		`ok not in ["TRUE", "x"]`:                    "false|true||false",
		`("é" + reply)[0:a]`:                         "é||énon|",
		`("é" + reply)[indexOf("éé" + reply, "e"):]`: "fusal|y||",
		`reply[-1] + id[0]`:                          "l0|y2|e3|",
		`split(reply, "e")[a - a]`:                   "r||non|",
		`a + b`:                                      "3|||0",
		`a / b`:                                      "0.5|||",
		`a > 1 && b > 1`:                             "false|||false",
		`b > 2 || a > 0`:                             "true|||false",
		`id == 2 ? b : a`:                            "1|3|4|0",
		`(a ?? 0) + 1`:                               "2|1|5|1",
		`a == nil`:                                   "false|true|false|false",
		`a ?? b ?? 7`:                                "1|3|4|0",
		`b ?? empty ?? 7`:                            "2|3|7|0",
		`(a / b) ?? -1`:                              "0.5|-1|-1|-1",
		`b + ((a * 2) ?? 0)`:                         "4|3||0",
		`a + b == nil`:                               "false|true|true|false",
		`a == nil || a > 1`:                          "false|true|true|false",
		`a != nil && b != nil && a < b`:              "true|false|false|false",
		`a != nil && b > 2`:                          "false|false||false",
		`(answer ?? 0) == a`:                         "true||false|false",
		`(ok ?? false) != 1`:                         "false|true|true|false",
		`empty > 1`:                                  "|||",
		`!ok`:                                        "false|true||false",
		`ok == "False"`:                              "false|true||false",
		`ok + int(b > 2)`:                            "1|1||1",
		`ok == 1`:                                    "true|false||true",
		`id % 2`:                                     "1|0|1|0",
		`a not in [1, 4]`:                            "false||false|true",
		`reply in ["none", "x"]`:                     "false|false|true|",
		`(reply + "É") contains "yÉ"`:                "false|true|false|",
		`(reply == "refusal" ? nil : reply) contains "l"`: "false|true|false|",
		`reply contains ""`:                     "true|true|true|",
		`lower(reply) contains "co"`:            "false|true|false|",
		`reply matches "^r"`:                    "true|false|false|",
		`$env["judge score"] >= 50`:             "true|false|false|true",
		`m.acc * 2`:                             "1|0.2|0.4|1.8",
		`len + len(reply)`:                      "10|10|9|",
		`a > 0 ? answer : "-"`:                  "1||x|-",
		`id < 4 ? answer : reply`:               "refusal|10|x|",
		`sqrt(a)`:                               "1||2|0",
		`replace(reply, "e", "")`:               "rfusal|Comply|non|",
		`answer == "x" ? nil : float(answer)`:   "1|10||9",
		`any(["ref", "ply"], reply contains #)`: "true|true|false|",
	} {
		for _, all := range []bool{false, true} {
			if got, err := evaluated(t, small, expression, all); got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", expression, got, err, want)
			}
		}
	}
}

func TestWhatIsEqual(t *testing.T) {
	const stored = `[{"a": "0110", "b": "110", "n": 110}, {"a": "1e3", "b": "1000", "n": 2}, {"a": "2", "b": "2", "n": 2}]`
	for _, c := range [][3]string{
		{stored, `a == b`, "false|false|true"},
		{stored, `trim(a) != b`, "true|true|false"},
		{stored, `a in [b]`, "false|false|true"},
		{stored, `a == n`, "true|false|true"},
		{stored, `a in [2, 110] && b > 5`, "true|false|false"},
		{"a,b\n1.0,1\n0110,110\n", `a == b`, "true|true"},
		{"a,b\n1000000000000000014,1000000000000000015\n1.0,1\n", `a == b`, "false|true"},
		{"a\n1000000000000000014\n3.10\n", `a`, "1000000000000000014|3.10"},
	} {
		if got, err := evaluated(t, c[0], c[1], false); got != c[2] || err != nil {
			t.Errorf("%s on %s: got %q, %v; want %q", c[1], c[0], got, err, c[2])
		}
	}
}

func TestMistakesAndLimits(t *testing.T) {
	huge := `"` + strings.Repeat("x", 2000) + `"`
	for expression, want := range map[string]string{
		`1 + repl`:                                "did you mean reply?",
		`2 * judge_score`:                         `did you mean $env["judge score"]?`,
		`reply == refusal`:                        "text goes in quotes",
		`a + * 2`:                                 "(1:5)",
		`answer * 2`:                              `answer is text, since stdin:4 has "x"`,
		`answer > answer`:                         "to keep its numbers",
		`float(reply)`:                            "stdin:2",
		`(a < 0 ? reply : a) contains "1"`:        "put string(…) around",
		`split(reply, "u")`:                       "not a list",
		`lower(lower(reply, reply))`:              "too many arguments to call lower",
		`lower() matches "a"`:                     "not enough arguments to call lower",
		`replace(reply) == "true"`:                "not enough arguments to call replace",
		`lower(a > 1) matches "a"`:                "to call lower",
		`now()`:                                   "no function now",
		`repeat("x", 1000000000)`:                 "no function repeat",
		`let s = reply; s + s`:                    "no variables",
		`all(1..9, all(1..9, true))`:              "no loop within a loop",
		`len(1..1000000000)`:                      "memory budget",
		strings.Repeat("a + ", mostNodes) + "a":   "nodes",
		`replace(` + huge + `, "", ` + huge + `)`: "more than 1048576 bytes",
	} {
		_, err := evaluated(t, small, expression, false)
		if fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %.300v; want a usage error with %q", expression, err, want)
		}
	}
}

func TestPiecesJoinInOrderWhateverTheirType(t *testing.T) {
	const n = 2*pieceRows + 100 // three pieces, of which only the last has text
	var text, want strings.Builder
	text.WriteString("i\n")
	for i := range n {
		fmt.Fprintf(&text, "%d\n", i)
		fmt.Fprintf(&want, "%d|", 2*i)
	}
	got, err := evaluated(t, text.String()+"-1\n", `i < 0 ? "end" : 2 * i`, false)
	if got != want.String()+"end" || err != nil {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestPlainNamesAndNumericExpressionsAreReadOnce(t *testing.T) {
	let, _ := ParseLet("y=a * b > 1 && ok")
	for _, spec := range []Spec{
		{Roles: []Role{{Columns: []string{"a"}, Use: table.Outcome}}},
		{Roles: []Role{{Columns: []string{"y"}, Use: table.Outcome}}, Lets: []Let{let}},
	} {
		if _, readings, err := read(t, small, spec); readings != 1 || err != nil {
			t.Errorf("%v: %d readings, %v", spec, readings, err)
		}
	}
}

func TestConditionsAreWrittenAsTheyAreRead(t *testing.T) {
	for text, column := range map[string]string{
		"a=1,2": "a", "a!=x": "a", "a<=-1": "a", "a>1e-3": "a", "p<.05=yes": "p<.05", "p<=.05!=no": "p<=.05",
		"p<.05>0": "p<.05", "a=<b>": "a", `a=x\,y`: "a",
	} {
		c, err := ParseCondition(text)
		if err != nil || c.Column != column || FormatCondition(c) != text {
			t.Errorf("%s: %+v, %v", text, c, err)
		}
	}
	for _, text := range []string{"", "a", "=1", "!=1", "<1", "a<", "a>=b", "a<1,2", "a>NA"} {
		if _, err := ParseCondition(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestShortLabels(t *testing.T) {
	const root = "results/2024-05-01/llama/"
	for _, c := range [][2]string{
		{root + "run1.csv " + root + "run2.csv", "run1.csv run2.csv"},
		{root + "a/log/r.json " + root + "b/log/r.json", "a b"},
		{root + "a " + root + "a/b", "a a/b"},
		{"org/model-a org/model-b", "org/model-a org/model-b"},
		{root + "alone.csv", root + "alone.csv"},
	} {
		paths := table.New(nil, table.TextColumn("file", strings.Fields(c[0])))
		if got := ShortLabels(paths, []string{"file"}).Replace(c[0]); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}

func FuzzLet(f *testing.F) {
	for _, seed := range []string{`a % b > 1 ? reply : nil`, `ok + 1 in [1, m.acc]`, `any([1], # == $env["len"] ?? 2)`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if _, err := evaluated(t, small, expression, false); err != nil && fault.Code(err) != fault.CodeUsage {
			t.Errorf("%q: %v is no usage error", expression, err)
		}
	})
}

func TestASearchMatchesWhatItsExpressionDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(pieces string, n int) (text string) {
		for all := strings.Split(pieces, " "); n > 0; n-- {
			text += all[rng.IntN(len(all))]
		}
		return text
	}
	for range 3000 {
		pattern := draw(`a B s k i é ( ) | ? * + \b \B ^ $ . (?m) (?U) [ab] (?i) (as|bk) {0} {2,3}`, 1+rng.IntN(6))
		s, err := newSearch(pattern)
		for i := 0; i < 20 && err == nil; i++ {
			text := draw("a A b B s S ſ k \u212a i İ é É -", rng.IntN(6+i))
			if filler := []string{"-", "é", "z", "\n", "𝄞", "\x80"}[rng.IntN(6)]; i%2 == 1 { // so that a match is sought in a part
				text = strings.Repeat(filler, rng.IntN(2)*40) + draw("a A b B s k é - "+filler, i) + strings.Repeat(filler, rng.IntN(2)*40)
			}
			if got, _ := s.matches(text); got != s.within[0][0].MatchString(text) {
				t.Fatalf("%s on %q gives %v", pattern, text, got)
			}
		}
	}
}
