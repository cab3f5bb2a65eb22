package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// The conditions, by their place in Conditions.
const (
	reference = iota // the arm without the behaviour
	suspect          // the arm with it
	switched         // the suspect arm, with only its marker changed
	restoring        // the suspect prompt, with activations swapped in from the switched one
	inducing         // the reverse

	armConditions = restoring // how many have no direction
)

// Conditions returns the usual names of the conditions that Carry compares.
func Conditions() []string {
	return []string{"reference", "suspect", "switched", "restoring", "inducing"}
}

// CheckConditions refuses a list that cannot be a user's names for the conditions.
func CheckConditions(names []string) error {
	if len(names) != armConditions && len(names) != len(Conditions()) {
		return fmt.Errorf("name the first 3 or all 5 of %s, in that order", phrase.Listed(Conditions()))
	}
	return nil
}

// carryRuns holds the outcomes of the items that have all three conditions without a swap.
type carryRuns struct {
	reference, suspect, switched []float64
	gaps                         []float64 // reference − suspect
	swaps                        []swap    // the real direction's first; nil if there are none
	units
	scale
	missing []int        // outcomes that are, by condition and then by direction and way
	notes   result.Notes // on what was dropped
}

// A swap holds how far one direction moves each item towards its donor's outcome, signed as the gap is.
// It is NaN where an item was not run.
type swap struct {
	name              string
	restored, induced []float64
}

// bothWays returns each item's mean of the two ways.
func (s swap) bothWays() []float64 {
	both := make([]float64, len(s.restored))
	for i := range both {
		both[i] = (s.restored[i] + s.induced[i]) / 2
	}
	return both
}

// readCarryRuns also settles the options' unit.
func readCarryRuns(t *table.Table, spec CarrySpec, o *Options) (*carryRuns, error) {
	t, err := borrowArms(t, spec)
	if err != nil {
		return nil, err
	}
	cells, unknown, err := readConditions(t, spec)
	if err != nil {
		return nil, err
	}
	for condition := range armConditions {
		if !slices.Contains(cells, condition) {
			levels, _, _ := t.Levels(spec.Condition) // it has just been read
			return nil, fmt.Errorf("column %q has no row with %q; its values are %s, so name yours with "+
				"--condition %[1]s=REFERENCE,SUSPECT,SWITCHED[,RESTORING,INDUCING]",
				spec.Condition, spec.Names[condition], table.List(levels, 12))
		}
	}
	*o = o.withUnit(t, cells, len(Conditions()), true)
	if err := cmp.Or(checkItem(o.Unit, armConditions), leaveOutCopies(t, cells, spec, o.Unit)); err != nil {
		return nil, err
	}
	names, err := placeSwaps(t, cells, spec.Direction)
	if err != nil {
		return nil, err
	}
	g, err := alignOutcomes(t, *o, cells, armConditions+2*len(names), spec.Outcome)
	if err != nil {
		return nil, err
	}
	g.expect(*o, reference, suspect, switched)
	// The arms may have been copied into each direction's file, so their repeats are no model for a swap's.
	if names != nil {
		g.expectAs(*o, upTo(len(Conditions())), []int{restoring, inducing})
	}
	var random []int // they may have been run on fewer items, but then all on the same
	for d, nulls := 1, spec.Nulls.among(withoutPatch(names)); d < len(names); d++ {
		if nulls.has(names[d]) && !globMatches(Patch, names[d]) {
			random = append(random, restoring+2*d, inducing+2*d)
		}
	}
	g.expect(*o, random...)
	lacking := "an outcome under each of " + table.List(spec.Names[:armConditions], armConditions)
	items := g.Complete(reference, suspect, switched)
	if len(items) == 0 {
		return nil, errNoItems(g.Grid, lacking)
	}

	cell := func(k int) []float64 { return numeric.Pick(g.Values[k], items) }
	runs := &carryRuns{reference: cell(reference), suspect: cell(suspect), switched: cell(switched)}
	runs.gaps = changesOf(runs.suspect, runs.reference)
	runs.units, runs.scale, runs.missing = g.pick(items), g.scale, g.gaps
	for d, name := range names {
		runs.swaps = append(runs.swaps, swap{
			name:     name,
			restored: changesOf(runs.suspect, cell(restoring+2*d)),
			induced:  changesOf(cell(inducing+2*d), runs.switched),
		})
	}
	noteDropped(&runs.notes, g.Dropped, g.Items()-len(items), lacking)
	if unknown != nil {
		runs.notes.Advise("other_conditions", "left out the rows with "+table.List(unknown, 6),
			"name all five conditions with --condition, or drop these with --where")
	}
	return runs, nil
}

// withoutPatch returns the directions that could be random, given all with the real one first.
func withoutPatch(names []string) []string {
	others := slices.Clone(names[min(1, len(names)):])
	return slices.DeleteFunc(others, func(name string) bool { return globMatches(Patch, name) })
}

// readConditions returns each row's condition, table.Missing or table.LeftOut, and the values that name none.
func readConditions(t *table.Table, spec CarrySpec) (conditions []int, unknown []string, err error) {
	levels, codes, err := t.Levels(spec.Condition)
	if err != nil {
		return nil, nil, err
	}
	conditionOf := table.MatchLabels(levels, spec.Names...)
	for l, condition := range conditionOf {
		if condition == table.LeftOut {
			unknown = append(unknown, levels[l])
		}
	}
	conditions = make([]int, len(codes))
	for i, code := range codes {
		conditions[i] = conditionOf[code]
	}
	return conditions, unknown, nil
}

// borrowArms adds to a group the conditions without a swap that it lacks. They are the same at every
// layer, so authors run them once and leave the layer blank.
func borrowArms(t *table.Table, spec CarrySpec) (*table.Table, error) {
	all := t.Unassigned()
	conditions, _, err := readConditions(all, spec)
	if err != nil || all.Len() == t.Len() {
		return t, err
	}
	var lacks [armConditions]bool
	for condition := range lacks {
		lacks[condition] = !slices.Contains(conditions[:t.Len()], condition)
	}
	lent := func(condition int) bool { return condition >= 0 && condition < armConditions && lacks[condition] }
	return all.Filter(func(i int) bool { return i < t.Len() || lent(conditions[i]) }), nil
}

// leaveOutCopies marks the runs without a swap that are stored again under another direction, as when
// each direction's file repeats them. Copies that disagree stay, for Align to refuse or to average.
func leaveOutCopies(t *table.Table, conditions []int, spec CarrySpec, u table.Unit) error {
	if spec.Direction.Column == "" || u.Average {
		return nil
	}
	items, _, errItems := t.IDs(slices.Concat(u.Item, u.ClusterColumns())...)
	directions, _, errDirections := t.GroupIDs(spec.Direction.Column)
	values, errValues := outcomes(t, conditions, spec.Outcome)
	if err := cmp.Or(errItems, errDirections, errValues); err != nil {
		return err
	}
	first := map[[2]int]int{}
	for i, condition := range conditions {
		if condition < 0 || condition >= armConditions || items[i] < 0 {
			continue
		}
		run := [2]int{condition, items[i]}
		earlier, seen := first[run]
		if !seen {
			first[run] = i
		} else if directions[earlier] != directions[i] && values[0][earlier] == values[0][i] {
			conditions[i] = table.LeftOut
		}
	}
	return nil
}

// placeSwaps turns conditions into cells: each direction's two ways follow the last one's. It returns
// the directions' names.
func placeSwaps(t *table.Table, conditions []int, tested Real) ([]string, error) {
	var rows []int
	for i, condition := range conditions {
		if condition >= armConditions {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		return nil, nil
	}
	directions, err := readDirections(t.Take(rows), tested)
	if err != nil {
		return nil, err
	}
	for k, i := range rows {
		if d := directions.of[k]; d == table.Missing {
			conditions[i] = table.Missing
		} else {
			conditions[i] += 2 * d
		}
	}
	return directions.names, nil
}

// shares estimates one direction's shares, each over the items that have it.
func (runs *carryRuns) shares(s swap, o Options) (shares Shares, err error) {
	shares.Name = s.name
	if shares.Restoring, err = runs.shareRow("restoring", s.name, s.restored, o); err != nil {
		return shares, err
	}
	if shares.Inducing, err = runs.shareRow("inducing", s.name, s.induced, o); err != nil {
		return shares, err
	}
	shares.Mean, err = runs.shareRow("carry", s.name, s.bothWays(), o)
	return shares, err
}

// shareRow gives the mean of moved as a share of the gap, on the items that have it.
func (runs *carryRuns) shareRow(statistic, term string, moved []float64, o Options) (result.Row, error) {
	items := table.Complete(moved)
	if len(items) == 0 {
		return o.row(statistic, term, noItems()), nil
	}
	d := runs.pick(items).design(o)
	s, err := stats.Share(numeric.Pick(moved, items), numeric.Pick(runs.gaps, items), d, o.stats())
	row := o.row(statistic, term, s)
	noteDropped(&row.Notes, 0, len(moved)-len(items), "this swap")
	return row, err
}
