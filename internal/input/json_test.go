package input

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

var jsonCases = []textCase{
	{"array of objects", `[{"a": 1, "b": "x"}, {"b": " y", "c": true}, null]`, "a|b|c / 1|x| / | y|true / ||"},
	{"lines", "{\"a\": 1}\r\n\r\n{\"a\": 2}", "a / 1 / 2"},
	{"one line", `{"a": 1, "b": {"c": 2}}`, "a|b.c / 1|2"},
	{"indented objects in a row", "{\n \"a\": 1\n}\n{\n \"a\": 2\n}{\"a\": 3}", "a / 1 / 2 / 3"},
	{"joined files with BOMs", "\ufeff{\"a\": 1}\n\ufeff{\"a\": 2}\n", "a / 1 / 2"},
	{"Python's words", `[{"a": NaN}, {"a": Infinity}, {"a": -Infinity}, {"a": null}]`, "a /  / inf / -inf / "},
	{"long ids", `[{"id": 12345678901234567891}, {"id": "007"}]`, "id / 12345678901234567891 / 007"},
	{"escapes", `[{"\u00e9": "\ud83d\ude00\"\\\/\t\ud83d!"}]`, "é / 😀\"\\/\t\ufffd!"},
	{"Windows-1252", "[{\"a\": \"caf\xe9\"}]", "a / café"},
	{"dots and colons", `[{"judge": {"x:gpt-4.1": 1}}]`, "judge.x:gpt-4.1 / 1"},
	{"a null parent", `[{"a": null}, {"a": {"b": 1}}]`, "a.b /  / 1"},
	{"lists are JSON", `[{"c": {"text": [ "None", "\u00e9\n" ], "n": [{"a": 1.0}]}}]`, `c.text|c.n / ["None","é\n"]|[{"a":1.0}]`},
	{"parallel arrays", `{"model": "m", "y": [0, 1], "s": [1.5, null]}`, "model|y|s / m|0|1.5 / m|1|"},
	{"nested parallel arrays", `{"y": [0, 1], "s": {"a": [1, 2], "b": [3, 4]}}`, "y|s.a|s.b / 0|1|3 / 1|2|4"},
	{"a short list beside them", `{"layers": [8], "y": [0, 1], "s": [2, 3]}`, "layers|y|s / [8]|0|2 / [8]|1|3"},
	{"ragged arrays", `{"y": [0, 1, 1], "s": [2, 3]}`, `!column "s" has 2 values and the others 3`},
	{"one table, deep down", `{"layers": [8, 9], "a": {"b": [{"x": 1}], "none": []}}`, "x / 1"},
	{"several tables", `{"a": [{"x": 1}], "b": {"c": {"x": [1, 2], "y": [3, 4]}}}`, `!--rows: "a", "b.c"`},
	{"rows by key", `{"n": 2, "by": {"p": {"x": 1}, "q": {"x": 2}}}`, "index|x / p|1 / q|2"},
	{"keyed columns out of step", `{"a": {"0": 1, "1": 2}, "b": {"1": 3, "0": 4}}`, "!another order"},
	{"a short row of a split frame", `{"columns": ["a", "b"], "data": [[1, 2], [3]]}`, "!row 2 has 1 values"},
	{"our own output", `{"version": "1", "command": "auroc", "inputs": [{"path": "a"}], "results": [{"at": "-inf", "p": null}]}`, "at|p / -inf|"},
	{"a key twice", `[{"a.b": 1, "a": {"b": 2}}]`, `!column "a.b" is given twice`},
	{"a CSV with a bracket", "[id],s\n1,2\n", "[id]|s / 1|2"},
	{"comments and fences", "```json\n// made today\n{\"a\": 1}\n# more\n{\"a\": 2}\n```", "a / 1 / 2"},
	{"cut", "[{\"a\": 1},\n{\"a\": 2", "!stdin:2: the JSON ends"},
	{"a cut line", "{\"a\": 1}\n{\"a\": \"x\n{\"a\": 3}\n", "!stdin:2: a string is not closed"},
	{"a line that is no object", "{\"a\": 1}\n2\n", "!stdin:2: the JSON has"},
	{"text after the end", `[{"a": 1}] [{"a": 2}]`, "!the end of the file"},
	{"single quotes", `[{'a': 1}]`, "!json.dump"},
	{"a trailing comma", `[{"a": 1},]`, "!trailing comma"},
	{"a broken number", `[{"a": 1.2.3}]`, "!needs a value"},
	{"no table", `{}`, "!holds no table"},
	{"deep", `{"a":` + strings.Repeat("[", source.MaxDepth), "!nested more than"},
}

func TestJSON(t *testing.T) { checkTexts(t, Request{All: true}, jsonCases) }

func TestRowsPicksATable(t *testing.T) {
	const document = `{"a.b": {"c": [{"x": 1}]}, "runs": [{"k": 0}, {"k": 1, "items": [{"x": 2}]}], "y": [3, 4], "none": []}`
	for rows, want := range map[string]string{
		"a.b.c":        "x / 1",
		"runs":         `k|items / 0| / 1|[{"x":2}]`,
		"runs.1.items": "x / 2",
		"none":         "",
		"a.c":          `!the tables are "a.b.c", "runs"`,
		"":             "!several tables",
	} {
		got, err := readText(document, Request{All: true, Rows: rows})
		checkSketch(t, got, err, want)
		if err != nil && fault.Code(err) != fault.CodeUsage {
			t.Errorf("--rows %q: exit code %d", rows, fault.Code(err))
		}
	}
}

func TestJSONNamesThePlaceOfABadCell(t *testing.T) {
	for content, want := range map[string]string{
		"{\"s\": 1}\n\n{\"s\": \"oops\"}":      `stdin:3: column "S"`,
		"[\n{\"s\": 1},\n{\"s\": \"oops\"}\n]": `stdin:3: column "S"`,
		`[{"s": 1}, {"s": "oops"}]`:            `stdin: row 2: column "S"`,
		`{"s": [1, 2, "oops"]}`:                `stdin: row 3: column "S"`,
	} {
		got, err := readText(content, Request{Columns: []Want{{Name: "S", Use: table.Number}}})
		if err == nil {
			_, err = got.Numbers("S")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

// A row that is spelt like the one before is read by its keys' bytes, which a space before each colon prevents.
func TestRowsLikeTheLastReadAsOthersDo(t *testing.T) {
	keys := []string{`"a"`, `"a.b"`, `"ab"`, `"\u0061b"`, `"é"`, `""`}
	values := []string{"1", "-0.25", "1e-3", "12345678901234567890", `"x"`, `"\n"`, "null", "[1]", `{"b":2}`, "{}", " 3", "\n4"}
	wrong := []string{"01", "-01.5", "1.", "1.2.3", "-", "1x", `"open`}
	kit.Seeded(t, 100, func(t *testing.T, r *rand.Rand) {
		var rows strings.Builder
		for range 12 {
			var members []string
			for k := range 3 {
				key, value := keys[2*k+r.IntN(8)/7], values[r.IntN(1+r.IntN(len(values)))]
				if r.IntN(100) == 0 {
					value = wrong[r.IntN(len(wrong))]
				}
				members = append(members, key+":"+value)
			}
			rows.WriteString("{" + strings.Join(members, []string{",", ", "}[r.IntN(2)]) + "}\n")
		}
		for _, req := range []Request{{All: true}, {Columns: []Want{{Name: "ab"}}}} {
			got, err := readText(rows.String(), req)
			want, errWant := readText(strings.ReplaceAll(rows.String(), `":`, `" :`), req)
			hasWrong := slices.ContainsFunc(wrong, func(v string) bool {
				return strings.Contains(rows.String(), ":"+v+",") || strings.Contains(rows.String(), ":"+v+"}")
			})
			if (err == nil) != (errWant == nil) || err == nil && (hasWrong || sketch(got) != sketch(want)) {
				t.Fatalf("%s: %v, and with spaces %v", rows.String(), err, errWant)
			}
		}
	})
}
