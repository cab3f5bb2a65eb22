package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// CarrySpec describes runs of the same items under two arms, with the marker changed, and with
// activations swapped along directions.
type CarrySpec struct {
	Outcome, Condition string
	Names              []string // the user's own for the first three of Conditions, or for all five
	Direction          Real     // empty if every swap is the real direction's
	Nulls              Nulls    // Patch is never one
	Margin             float64  // the smallest effect of the marker that matters; 0 for 0.05
	Range              Range
	Share              float64 // the share that a supported estimate reaches; 0 for 0.5
	Floor              float64 // the share that an interval must lie above, or below; 0 for 0.2
}

// Patch is the name of the swap of a layer's whole activation, which bounds what a part of it should carry.
const Patch = "patch"

// Shares are the parts of the gap that swapping along one direction moves. A way that was not run has
// the estimate NaN and N = 0, and so then has Mean.
type Shares struct {
	Name                      string
	Restoring, Inducing, Mean result.Row
}

// rows returns those of the shares that were run.
func (s Shares) rows() []result.Row {
	isEmpty := func(r result.Row) bool { return !(r.N > 0) }
	return slices.DeleteFunc([]result.Row{s.Restoring, s.Inducing, s.Mean}, isEmpty)
}

// CarryResult holds the shares of the gap between two arms that the marker and a direction account for.
type CarryResult struct {
	Spec  CarrySpec // with its defaults filled in
	Level float64

	Gap, MarkerEffect, Trigger result.Row
	ByConstruction             bool // switched equals reference on every item, so Trigger is 1 and has no interval
	TriggerMet                 TriggerCriteria
	TriggerWord                string

	// Without swaps, Real has no estimate and the two words are empty.
	Real       Shares
	Others     []Shares   // the directions that are neither real nor random
	NullShares []float64  // each random direction's mean of the two ways
	NullRank   result.Row // of the real direction's among them
	BeatsPatch bool       // the real direction clearly carries more than Patch
	CarryMet   CarryCriteria
	OwnWord    string // the verdict on the direction, before the trigger has its say
	CarryWord  string

	TriggerVerdict, CarryVerdict result.Row // the word is in Verdict, the reasons in Method
	// A fragile verdict is inconclusive only because missing outcomes could undo it.
	TriggerFragile, CarryFragile bool

	runs          *carryRuns
	markerAbsence stats.Interval // of the marker's effect
	filled        []*CarryResult // with the missing outcomes at each combination of ends of the scale
}

// Swapped reports whether the table had any swaps.
func (r *CarryResult) Swapped() bool { return r.CarryWord != "" }

// Rows implements Result.
func (r *CarryResult) Rows() []result.Row {
	rows := []result.Row{r.Gap, r.MarkerEffect, r.Trigger}
	if !r.Swapped() {
		return append(rows, r.TriggerVerdict)
	}
	rows = append(rows, r.Real.rows()...)
	rows = append(rows, r.NullRank)
	for _, other := range r.Others {
		rows = append(rows, other.rows()...)
	}
	return append(rows, r.TriggerVerdict, r.CarryVerdict)
}

// Carry judges whether a marker is what switches a behaviour, and whether one direction carries that switch.
func Carry(t *table.Table, spec CarrySpec, o Options) (*CarryResult, error) {
	r, err := measureCarry(t, spec, o)
	if err != nil {
		return nil, err
	}
	if r.decide(o); r.TriggerWord == Inconclusive && r.OwnWord != Supported && r.OwnWord != Refuted {
		return r, nil
	}
	err = r.allowForMissing(t, o)
	r.decide(o)
	return r, err
}

// measureCarry finds the estimates.
func measureCarry(t *table.Table, spec CarrySpec, o Options) (*CarryResult, error) {
	spec, err := spec.withDefaults()
	if err != nil {
		return nil, err
	}
	o.scale = spec.Range
	runs, err := readCarryRuns(t, spec, &o)
	if err != nil {
		return nil, err
	}
	if spec.Margin, err = runs.marginOr(spec.Margin, spec.Outcome); err != nil {
		return nil, err
	}
	r := &CarryResult{Spec: spec, Level: o.Level, runs: runs}
	o.scale, o.Alternative = runs.Range, stats.TwoSided // the behaviour may have either sign
	if err := r.estimateTrigger(runs, o); err != nil {
		return nil, err
	}
	return r, r.estimateSwaps(runs, o)
}

// allowForMissing measures again with each condition's missing outcomes at either end of the scale. A share is at its
// least and its most at one of those corners. Other directions always get the ends that make them carry the most.
func (r *CarryResult) allowForMissing(t *table.Table, o Options) error {
	missing, conditions := r.runs.missing, len(Conditions())
	lacking := indicesWhere(min(conditions, len(missing)), func(slot int) bool { return missing[slot] > 0 })
	for corner := 0; corner < 1<<len(lacking) && slices.Max(missing) > 0; corner++ {
		filled, err := measureCarry(t, r.Spec, o.filled(r.runs.scale, r.Spec.Margin, func(slot int) bool {
			if k := slices.Index(lacking, slot); k >= 0 {
				return corner>>k&1 == 1
			}
			return ((slot-restoring)%2 == 0) == (r.Gap.Estimate > 0)
		}))
		if err != nil {
			return err
		}
		r.filled = append(r.filled, filled)
	}
	return nil
}

func (s CarrySpec) withDefaults() (CarrySpec, error) {
	s.Share, s.Floor = cmp.Or(s.Share, 0.5), cmp.Or(s.Floor, 0.2)
	if s.Names == nil {
		s.Names = Conditions()
	}
	switch {
	case s.Floor > s.Share:
		return s, fault.Usage("--floor %s lies above --share %s; lower the floor or raise the share",
			phrase.Short(s.Floor), phrase.Short(s.Share))
	case s.Nulls != nil && s.Direction.Column == "":
		return s, fault.Usage("--nulls needs --direction COL=REAL, which says where the directions are named")
	}
	return s, CheckConditions(s.Names)
}

// estimateTrigger fills the rows that need no swap.
func (r *CarryResult) estimateTrigger(runs *carryRuns, o Options) error {
	gap, errGap := changeOf(runs.suspect, runs.reference, runs.units, o)
	withMargin := o
	withMargin.margin = r.Spec.Margin
	marker, errMarker := changeOf(runs.suspect, runs.switched, runs.units, withMargin)
	var errShare error
	r.Trigger, errShare = runs.shareRow("trigger", "", changesOf(runs.suspect, runs.switched), o)
	r.Gap = o.row("gap", contrast(r.Spec.Names[suspect], r.Spec.Names[reference]), gap)
	if !math.IsNaN(r.Trigger.Low) { // an unseen marker could close the whole gap, or none of it
		a, b := min(1, max(0, r.Trigger.Low))*gap.Value, min(1, max(0, r.Trigger.High))*gap.Value
		marker.Interval = stats.Hull(marker.Interval, stats.Interval{Low: min(a, b), High: max(a, b)})
		marker.Method = "holding the trigger's interval × the gap; " + marker.Method
	}
	r.MarkerEffect = o.row("marker_effect", contrast(r.Spec.Names[suspect], r.Spec.Names[switched]), marker)
	r.markerAbsence = marker.Absence
	r.Gap.Notes.Join(runs.notes)

	r.ByConstruction = !anyChange(changesOf(runs.reference, runs.switched))
	if r.ByConstruction {
		r.Trigger = result.New("trigger", "", 1)
		r.Trigger.N = r.Gap.N
		r.Trigger.Method = fmt.Sprintf("1 by construction: %s equals %s on every item",
			r.Spec.Names[switched], r.Spec.Names[reference])
	}
	return cmp.Or(errGap, errMarker, errShare)
}

// estimateSwaps fills the shares of the real direction and of the named ones, and ranks the real one's.
func (r *CarryResult) estimateSwaps(runs *carryRuns, o Options) (err error) {
	if runs.swaps == nil {
		r.NullRank = result.New("null_rank", "", math.NaN())
		r.Real, err = runs.shares(swap{}, o)
		return err
	}
	own := runs.swaps[0]
	if r.Real, err = runs.shares(own, o); err != nil {
		return err
	}
	var random []swap
	var names []string
	for _, s := range runs.swaps {
		names = append(names, s.name)
	}
	candidates := withoutPatch(names)
	nulls := r.Spec.Nulls.among(candidates)
	for _, s := range runs.swaps[1:] {
		isPatch := globMatches(Patch, s.name)
		if !isPatch && nulls.has(s.name) {
			random = append(random, s)
			continue
		}
		shares, err := runs.shares(s, o)
		if err != nil {
			return err
		}
		r.Others = append(r.Others, shares)
		if !isPatch {
			continue
		}
		excess, err := runs.shareRow("", "", changesOf(s.bothWays(), own.bothWays()), o)
		if err != nil {
			return err
		}
		r.BeatsPatch = excess.Low > 0 && excess.Estimate >= clearExcess
	}
	err = r.rank(runs, random, o)
	r.Spec.Nulls.note(&r.NullRank.Notes, candidates)
	return err
}

// clearExcess is the least share by which a direction must beat the patch to be remarked on. Saturated
// probabilities vary so little that a thousandth can be significant.
const clearExcess = 0.05

// rank places the real direction among the random ones. Directions are exchangeable only on the same
// items, so it uses those on which all of them were swapped both ways.
func (r *CarryResult) rank(runs *carryRuns, random []swap, o Options) (err error) {
	ranked := [][]float64{runs.swaps[0].bothWays()}
	owned := len(table.Complete(ranked[0]))
	var oneWay []string
	for _, s := range random {
		if moved := s.bothWays(); len(table.Complete(moved)) > 0 {
			ranked = append(ranked, moved)
		} else {
			oneWay = append(oneWay, s.name)
		}
	}
	items := table.Complete(ranked...)
	gap := numeric.Sum(numeric.Pick(runs.gaps, items))
	if gap == 0 { // as it is with no items
		r.NullRank = result.New("null_rank", "", math.NaN())
		if len(items) == 0 && owned > 0 {
			r.NullRank.Notes.Advise("unpaired", "no item was swapped along every direction",
				"run them all on the same items")
		}
		return nil
	}
	shares := make([]float64, len(ranked))
	for k, moved := range ranked {
		shares[k] = numeric.Sum(numeric.Pick(moved, items)) / gap
	}
	r.NullShares = shares[1:]
	r.NullRank, err = nullRankRow(shares[0], r.NullShares, stats.Greater, o)
	noteDropped(&r.NullRank.Notes, 0, owned-len(items), "a swap along every random direction")
	if oneWay != nil {
		r.NullRank.Notes.Advise("one_way", "left out "+table.List(oneWay, 6)+", swapped one way only", "run both ways")
	}
	return err
}
