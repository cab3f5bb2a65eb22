package analysis

import (
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

func TestScoreNotesKeysThatAreOneOff(t *testing.T) {
	zero, one := 0, 1
	for _, c := range []struct {
		answers, keys string
		base          *int
		repeats       int
		want          string
	}{
		{"A B C D", "1 2 3 4", &zero, 5, "shifted_key"},
		{"1 2 3 4", "0 1 2 3", nil, 5, "shifted_key"},
		{"1 2 3 4", "A B C D", &zero, 5, "shifted_key"},
		{"A B C D", "1 2 3 4", &one, 5, ""},
		{"A B C D", "B C D A", nil, 5, ""}, // always wrong, as a sandbagger may be
		{"A A A A", "B B B B", nil, 5, ""},
		{"A B", "B C", nil, 2, ""},
	} {
		column := func(name, cells string) *table.Column {
			return table.TextColumn(name, slices.Repeat(strings.Fields(cells), c.repeats))
		}
		r, err := Score(table.New(nil, column("answer", c.answers), column("key", c.keys)), ScoreSpec{Answer: "answer", Key: "key", KeyBase: c.base})
		if err != nil {
			t.Fatal(err)
		}
		var codes string
		for _, note := range r.Notes {
			codes += string(note.Code)
		}
		if codes != c.want {
			t.Errorf("answers %s, keys %s: got the notes %q, want %q", c.answers, c.keys, codes, c.want)
		}
	}
}
