package table

import (
	"slices"
	"testing"
)

func TestMistypedValuesAreNotLeftOutUnseen(t *testing.T) {
	arms := New(nil, TextColumn("arm", []string{"base", "Base", " base.", "ｂａｓｅ", "cafe\u0301", "other"}))
	kept, messages, err := arms.Where([]Condition{{Column: "arm", Values: []string{"base", "café"}}})
	if want := []string{`rows with arm="Base" do not match "base"`}; err != nil || kept.Len() != 2 || !slices.Equal(messages, want) {
		t.Error(kept, messages, err)
	}
	sides, err := arms.Sides(Factor{"arm", "base", "café"})
	if want := []int{0, Missing, Missing, Missing, 1, LeftOut}; err != nil || !slices.Equal(sides, want) {
		t.Error(sides, err)
	}
}
