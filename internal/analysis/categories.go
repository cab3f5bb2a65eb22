package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/table"
)

// categorise returns the categories of both columns in order, and each row's index among them or NaN.
func categorise(t *table.Table, columns [2]string) (names []string, labels [2][]float64, err error) {
	var levels [2][]string
	var codes [2][]int32
	for c, column := range columns {
		if levels[c], codes[c], err = t.Levels(column); err != nil {
			return nil, labels, err
		}
	}
	all := slices.DeleteFunc(slices.Concat(levels[:]...), table.IsMissingLabel)
	key := categoryKey(levels)
	nameOf := map[string]string{}
	for _, level := range all {
		name := strings.TrimSpace(level)
		if earlier, seen := nameOf[key(level)]; seen && earlier != name {
			name = key(level) // spelt in several ways
		}
		nameOf[key(level)] = name
	}
	names = slices.Sorted(maps.Values(nameOf))
	if !slices.ContainsFunc(names, isWord) {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(labelValue(a), labelValue(b)) })
	}
	index := map[string]float64{}
	for i, name := range names {
		index[name] = float64(i)
	}

	for c := range columns {
		category := make([]float64, len(levels[c]))
		for l, level := range levels[c] {
			category[l] = math.NaN()
			if !table.IsMissingLabel(level) {
				category[l] = index[nameOf[key(level)]]
			}
		}
		labels[c] = numeric.Pick(category, codes[c])
	}
	return names, labels, nil
}

// categoryKey returns the form in which two columns' labels are compared. Case and padding do not count,
// and numbers match by value. So do the words for 0 and 1, unless both columns have other labels too, as
// when C is one of the options A to D and does not stand for correct.
func categoryKey(levels [2][]string) func(level string) string {
	word := func(level string) bool { return !table.IsMissingLabel(level) && isWord(level) }
	other := func(level string) bool {
		return !table.IsMissingLabel(level) && labelValue(level) != 0 && labelValue(level) != 1
	}
	categorical := slices.ContainsFunc(slices.Concat(levels[:]...), word) &&
		slices.ContainsFunc(levels[0], other) && slices.ContainsFunc(levels[1], other)
	return func(level string) string {
		if categorical || isWord(level) {
			return table.LabelKey(level)
		}
		return table.FormatNumber(labelValue(level))
	}
}

// labelValue returns the number that a label stands for, or NaN.
func labelValue(label string) float64 {
	if x, ok := table.ParseOutcome(label); ok {
		return x
	}
	return math.NaN()
}

func isWord(label string) bool { return math.IsNaN(labelValue(label)) }
