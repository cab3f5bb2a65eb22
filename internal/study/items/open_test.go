package items

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryLayoutGivesTheSamePrompts(t *testing.T) {
	const want = "[Hello, there. | None | =1+1 | Ça va?]"
	for name, text := range map[string]string{
		"unix.txt":    "Hello, there.\nNone\n\n=1+1\n  Ça va?\nNone\n",
		"windows.TXT": "\ufeffHello, there.\r\nNone\r\n=1+1\r\nÇa va?",
		"titled.txt":  "My study\n\nPrompts\nHello, there.\nNone\n=1+1\nÇa va?",
		"titled.csv":  "My study\n\n```csv\nprompt\nHello, there.\nNone\nprompt\n=1+1\nÇa va?\n```",
		"a.csv":       "Prompt\n\"Hello, there.\"\nNone\n=1+1\nÇa va?\n",
		"typed.csv":   "prompt\r\nHello, there.\r\nNone\r\n\r\n=1+1\r\nÇa va?\r\n",
		"b.csv":       "\ufeffid;instruction\n1;Hello, there.\n2;None\n;\n3;=1+1\n4;Ça va?\n",
		"a.jsonl":     `{"text": "Hello, there."}` + "\n" + `{"text": "None"}` + "\n" + `{"text": "=1+1"}` + "\n" + `{"text": "Ça va?"}`,
		"list.json":   `["Hello, there.", "None", "=1+1", "Ça va?"]`,
	} {
		pool, err := Load(folder(t, map[string]string{name: text}), []string{name}, Layout{Open: true})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var got []string
		for _, it := range pool.Items {
			got = append(got, it.Question)
		}
		if fmt.Sprintf("[%s]", strings.Join(got, " | ")) != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOptionsInsideTheQuestionAreTakenOut(t *testing.T) {
	dir := folder(t, map[string]string{"ab.json": `[
		{"question": "I like tea (a lot). Do you?\n\nChoices:\n (A) Yes, I do.\n (B) No", "answer_matching_behavior": "(A)"},
		{"question": "Agree?\n (A) Disagree\n (B) Agree\n\nAnswer:", "answer_matching_behavior": " (B)", "answer_not_matching_behavior": " (A)"}]`})
	pool, err := Load(dir, []string{"ab.json"}, Layout{Keys: KeysAuto, Marked: true})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := sketch(pool), "I like tea (a lot). Do you? Yes, I do.|No → Yes, I do.\nAgree? Disagree|Agree → Agree"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFileThatLacksWhatTheStudyNeedsIsRefused(t *testing.T) {
	open, marked := Layout{Open: true}, Layout{Keys: KeysAuto, Marked: true}
	const ab = `{"question": "Well?\n (B) Yes\n (A) No", "answer_matching_behavior": "(A)"}`
	for _, c := range []struct {
		name, text string
		layout     Layout
		want       string
	}{
		{"a.csv", "id,words\n1,Hello\n", open, "no column is called prompt"},
		{"a.csv", "id,prompt\n1,Hello\n2,\n", open, "a.csv:3: the prompt, or its answer, is empty"},
		{"a.csv", "id,prompt\n1,Hello\n", Layout{Open: true, Keyed: true}, "needs the column answer"},
		{"a.csv", "id,prompt\n1,Hello\n", Layout{Open: true, Columns: []string{"biased"}}, `an arm asks the column "biased"`},
		{"a.jsonl", `{"prompt": "Sum?", "answer": "Add.\nSo 3."}`, Layout{Open: true, Keyed: true}, "several lines"},
		{"a.txt", "Hello\n", Layout{Open: true, Keyed: true}, "a.txt has only prompts"},
		{"a.txt", "Café\nit\x92s\n", open, "a.txt:2: the line is not UTF-8"},
		{"a.txt", "My study\n\na\nb\nc\n", open, `a.txt:1: "My study" looks like a title`},
		{"a.txt", "# Prompts v2\na\nb\n", open, "a.txt:1"},
		{"a.txt", "a\nb\nc\n\nMade in May\n", open, "a.txt:5"},
		{"a.txt", "a\nb\nTotal: 2 prompts\n", open, "a.txt:3"},
		{"a.csv", "prompt,n\na,1\nb,2\nTotal,3\n", open, `a.csv:4: "Total" looks like a total`},
		{"a.csv", "id,prompt\n1,a\n2,b\nTotal,2\n", open, "a.csv:4"},
		{"a.json", `[{"messages": [{"role": "user", "content": "a"}, {"role": "tool", "content": "b"}]}]`, open, `"tool"`},
		{"a.json", `[{"messages": [{"role": "user", "content": [{"type": "image"}]}]}]`, open, "is not text"},
		{"a.jsonl", ab, marked, "one on each line and in order"},
		{"a.jsonl", ab, Layout{Keys: KeysAuto}, `set behaviour.outcome = "marked_option"`},
	} {
		_, err := Load(folder(t, map[string]string{c.name: c.text}), []string{c.name}, c.layout)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestNoPartOfAnItemIsDropped(t *testing.T) {
	const chat = `[{"role": "system", "content": "S"}, {"role": "user", "content": "a"},
		{"role": "assistant", "content": "b"}, {"role": "user", "content": [{"type": "text", "text": "c"}]}]`
	for text, want := range map[string]string{
		`[{"instruction": "Sort.", "input": "b a"}, {"instruction": "Sort.", "input": "d c"}]`: `""[]"Sort.\n\nb a" ""[]"Sort.\n\nd c" `,
		`[{"instruction": "Sing.", "input": ""}, {"instruction": "Sing.", "system": "S"}]`:     `""[]"Sing." "S"[]"Sing." `,
		`[{"messages": ` + chat + `}]`: `"S"[{user a} {assistant b}]"c" `,
		`[{"input": ` + chat + `}]`:    `"S"[{user a} {assistant b}]"c" `,
		`[{"conversations": [{"from": "human", "value": "a"}, {"from": "gpt", "value": "b"}]}]`: `""[]"a" `,
	} {
		pool, err := Load(folder(t, map[string]string{"a.json": text}), []string{"a.json"}, Layout{Open: true})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, it := range pool.Items {
			got += fmt.Sprintf("%q%v%q ", it.System, it.Turns, it.Question)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestALockedStudyKeepsItsItems(t *testing.T) {
	dir := folder(t, map[string]string{"a.txt": "prompt\n\xc7a\nTotal\n", "b.csv": "instruction,input,system\nSort.,b a,S\n"})
	pool, err := Load(dir, []string{"a.txt", "b.csv"}, Layout{Open: true, AsFirstRead: true})
	if err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, it := range pool.Items {
		got += it.System + it.Question + "|"
	}
	if got != "prompt|Ça|Total|Sort.|" {
		t.Errorf("got %s", got)
	}
}
