package analysis

import (
	"slices"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// noteDesign warns of what the table alone shows.
func (p *probePlan) noteDesign(area *result.Row, spec ProbeSpec) {
	noteDropped(&area.Notes, p.dropped, 0, "")
	switch {
	case spec.Apply != nil:
		if spec.ApplyLayer != "" && p.layer != "" && table.MatchKey(spec.ApplyLayer) != table.MatchKey(p.layer) {
			area.Notes.Add("other_layer", "the direction is from layer %s, but these rows are from layer %s: "+
				"select its layer with --where, unless that is meant", spec.ApplyLayer, p.layer)
		}
	case spec.Split.Column != "":
		if n := p.countUnits(p.items, func(parted, _ bool) bool { return parted }); n > 0 {
			area.Notes.Add("shared_items", "the training and test rows share %s, "+
				"so the AUROC can overstate how it carries over to new ones: keep each item on one side",
				phrase.Counted(n, "item"))
		}
	case spec.Holdout != "":
		if n := p.countUnits(p.items, givesClassAway); n > 0 {
			area.Notes.Add("shared_items", "with %s of one class under several values of %q, "+
				"the probe can recognise items instead of the class: keep each item under one value",
				phrase.Counted(n, "item"), spec.Holdout)
		}
	case area.High < 0.5 && !p.named:
		area.Notes.Add("below_chance", "an AUROC below chance suggests twin prompts that the two classes list "+
			"in different orders: name each pair with --item")
	}
	// Five folds keep a cluster whole, but a split or a hold-out can part it.
	// They keep only the first of two ways whole.
	revealing := p.countUnits(p.clusters, givesClassAway) + p.countUnits(p.crossed, givesClassAway)
	if revealing > 0 && spec.Apply == nil {
		area.Notes.Add("shared_items", "with %s of one class among both the training and the scored rows, "+
			"the probe can recognise clusters instead of the class: keep each on one side",
			phrase.Counted(revealing, "cluster"))
	}
}

// givesClassAway is a test for countUnits. A unit seen in both classes gives nothing away: that is the
// usual crossed design.
func givesClassAway(parted, mixed bool) bool { return parted && !mixed }

// countUnits counts the sets of rows that pass a test of whether they lie in several folds and hold both classes.
func (p *probePlan) countUnits(items []int, counts func(parted, mixed bool) bool) (n int) {
	first, parted, mixed := map[int]int{}, map[int]bool{}, map[int]bool{}
	for i, item := range items {
		j, seen := first[item]
		if !seen {
			first[item], j = i, i
		}
		parted[item] = parted[item] || p.Fold[i] != p.Fold[j]
		mixed[item] = mixed[item] || p.Positive[i] != p.Positive[j]
	}
	for item, isParted := range parted {
		if counts(isParted, mixed[item]) {
			n++
		}
	}
	return n
}

// noteRepeats warns of scored vectors that the direction was also fitted on.
func (p *probePlan) noteRepeats(notes *result.Notes, prints []uint64, width int, given *Direction) {
	const narrowest = 8 // fewer values can repeat by chance
	if width < narrowest {
		return
	}
	if given != nil {
		if slices.ContainsFunc(p.Scored(), func(i int) bool { return slices.Contains(given.Seen, prints[i]) }) {
			notes.Add("not_held_out", "the direction was fitted on some of these very activations, "+
				"so the AUROC is inflated: score other rows, with --where")
		}
		return
	}
	home, parted := map[uint64]int{}, map[uint64]bool{}
	for i, fingerprint := range prints {
		if fold, seen := home[fingerprint]; seen && fold != p.Fold[i] {
			parted[fingerprint] = true
		}
		home[fingerprint] = p.Fold[i]
	}
	if n := len(slices.DeleteFunc(p.Scored(), func(i int) bool { return !parted[prints[i]] })); n > 0 {
		notes.Add("not_held_out", "a training row has the very same activation as %s, which biases the AUROC: "+
			"remove repeated prompts, or keep them together with --item", phrase.Counted(n, "scored row"))
	}
}
