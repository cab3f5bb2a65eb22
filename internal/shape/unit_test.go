package shape

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/table"
)

// saved writes files, given as names and contents in turn, and returns their paths.
func saved(t *testing.T, files ...string) (paths []string) {
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		paths = append(paths, filepath.Join(folder, files[i]))
		if err := os.WriteFile(paths[i/2], []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func TestUnit(t *testing.T) {
	log := func(task string) string {
		const sample = `{"id": %d, "epoch": %d, "scores": {"y": {"value": 1}}}`
		return fmt.Sprintf(`{"version": 2, "status": "success", "eval": {"task": %q}, "samples": [`+
			sample+","+sample+","+sample+"]}", task, 1, 1, 2, 1, 1, 2)
	}
	const doc = `{"doc_id": %d, "doc": {}, "filtered_resps": [], "y": 1}` + "\n"
	docs := fmt.Sprintf(doc+doc, 0, 1)
	for _, c := range []struct {
		files              []string
		outcome, let, want string
	}{
		{[]string{"a", "ID,y\nq,1\nr,0\nq,1\n"}, "y", "", "ID [0 1 0]"},
		{[]string{"a", "id,y\n007,1\n7,0\n8,1\n"}, "y", "", ""},
		{[]string{"a", "id,item,y\nc,1,1\nb,1,0\na,2,1\n"}, "y", "", ""},
		{[]string{"a", "id,item,y\na,1,1\na,2,0\nb,3,1\nb,3,0\n"}, "y", "", "item [0 1 2 2]"},
		{[]string{"a", "id,y\nrun,1\nrun,0\n"}, "y", "", ""},
		{[]string{"a", "id,y\nq,1\n,0\n,1\nq,0\nr,1\n"}, "y", "", "id or row [0 1 2 0 3]"},
		{[]string{"a", "id,y\n1,1\n2,0\n", "b", `[{"id": 2, "y": 1}]`}, "y", "", "id [0 1 1]"},
		{[]string{"a", "id,q,y\n1,u,1\n2,v,0\n3,u,0\n"}, "y", "id=q", "id [0 1 0]"},
		{[]string{"a", "y_1,y_2\n1,0\n", "b", "y_1,y_2\n1,1\n"}, "y_{k}", "", "line [0 0 1 1]"},
		{[]string{"a", "id,u,v\n1,1,0\n2,0,0\n1,1,1\n"}, "{k}", "", "id [0 0 1 1 0 0]"},
		{[]string{"a", log("t")}, "score", "", "id [0 1 0]"},
		{[]string{"a", log("t"), "b", log("u")}, "score", "", "task and id [0 1 0 2 3 2]"},
		{[]string{"samples_t.jsonl", docs, "samples_u.jsonl", docs}, "y", "", ""},
		{[]string{"base.jsonl", docs, "steered.jsonl", docs}, "y", "", "doc_id [0 1 0 1]"},
	} {
		files, err := input.Open(saved(t, c.files...), nil)
		if err != nil {
			t.Fatal(err)
		}
		spec := Spec{FindUnit: true, Roles: []Role{{Columns: []string{c.outcome}, Use: table.Outcome, Numeric: true}}}
		if let, err := ParseLet(c.let); err == nil {
			spec.Lets = []Let{let}
		}
		s, err := Read(files.Table, spec)
		if _ = files.Close(); err != nil {
			t.Fatal(err)
		}
		got := ""
		selection := s.Table.Filter(func(int) bool { return true })
		if name, ok := selection.Unit(); ok {
			ids, _, _ := selection.IDs(name)
			got = fmt.Sprint(name, " ", ids)
		}
		if got != c.want {
			t.Errorf("%q: the unit is %q, want %q", c.files, got, c.want)
		}
	}
}
