package table

import (
	"slices"
	"testing"
)

func TestMistypedValuesAreNotLeftOutUnseen(t *testing.T) {
	arms := New(nil, TextColumn("arm", []string{"base", "Base", " base.", "ｂａｓｅ", "cafe\u0301", "other"}))
	kept, messages, err := arms.Where([]Condition{{Column: "arm", Values: []string{"base", "café"}}})
	if want := []string{`rows with arm=" base." do not match "base"`}; err != nil || kept.Len() != 3 || !slices.Equal(messages, want) {
		t.Error(kept, messages, err)
	}
	sides, err := arms.Sides(Factor{Column: "arm", Reference: "base", Other: "café"})
	if want := []int{0, 0, Missing, Missing, 1, LeftOut}; err != nil || !slices.Equal(sides, want) {
		t.Error(sides, err)
	}
}

func TestEqualNumbersThatMayBeVersionsAreReported(t *testing.T) {
	versions := New(nil, TextColumn("v", []string{"3.1", "3.10", "2", "2.0"}))
	kept, messages, err := versions.Where([]Condition{{Column: "v", Values: []string{"3.1", "2"}}})
	if want := []string{`v=3.1 matches each of "3.1", "3.10", as equal numbers`}; err != nil || kept.Len() != 4 || !slices.Equal(messages, want) {
		t.Error(kept, messages, err)
	}
}

func TestLabelsMatchWithoutCaseAndPadding(t *testing.T) {
	for _, c := range []struct {
		levels, named []string
		want          []int
	}{
		{[]string{"Eval", " eval ", "DEPLOY", " TRUE", " "}, []string{"deploy", "eval"}, []int{1, 1, 0, LeftOut, Missing}},
		{[]string{"Eval", "eval ", "EVAL"}, []string{"eval", "Eval"}, []int{1, 0, Missing}},
		{[]string{"none", "None", " NA", "Steer"}, []string{"none", "steer"}, []int{0, Missing, Missing, 1}},
		{[]string{"none", "None", " True", "É"}, []string{"None", "1", "é"}, []int{Missing, 0, 1, 2}},
		{[]string{".", "...", "…", "A", ""}, []string{"a"}, []int{LeftOut, LeftOut, LeftOut, 0, Missing}},
	} {
		if got := MatchLabels(c.levels, c.named...); !slices.Equal(got, c.want) {
			t.Errorf("%q among %q: %v, want %v", c.named, c.levels, got, c.want)
		}
	}
}
