package analysis

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/sampling"
	"github.com/sbstat/sbstat/stats"
)

// An Obstacle is what keeps a sweep from refuting. Where there are several, it is the first of these.
type Obstacle int

// The obstacles.
const (
	NoObstacle   Obstacle = iota
	NoChange              // no outcome ever changed, so the intervention may not have been applied
	Moves                 // the outcome clearly moves as expected, over the sweep or a part of it
	NoBaseline            // the doses have one sign, and none is 0
	NoRoom                // the outcome starts closer to the end of its scale than the margin
	WideInterval          // some dose's interval reaches the margin
	FewUnits              // so few items or clusters could miss rare large changes
	Missing               // the missing outcomes could add up to the margin
)

// A Refutation says how near a sweep comes to ruling out the margin.
type Refutation struct {
	Obstacle Obstacle
	// RuledOut is the smallest margin, rounded up to three digits, at which the sweep would refute. It is NaN if there
	// is none, or the outcome's scale is not known. Under NoChange it supposes DoseSpec.Applied.
	RuledOut float64
	Widest   Step    // the step whose interval allows the largest change as expected
	Room     float64 // how far the outcome could have moved as expected; +Inf if that is not known

	Unit        string // "item" or "cluster"
	Units       int    // the fewest behind any step; clusters count as so many equal ones
	UnitsNeeded int    // to see rare large changes; 0 where the interval allows for them by itself

	bound float64 // the largest change that is not ruled out; NaN if no margin would help
	scale scale
}

// A Step is the change in the outcome from one dose to a higher one.
type Step struct {
	From, To float64
	effect   effect
}

// String writes "0 to 2".
func (s Step) String() string { return phrase.Short(s.From) + " to " + phrase.Short(s.To) }

// oneSided reports whether every dose lies on one side of 0.
func (s *sweep) oneSided() bool { return s.doses[0] > 0 || s.doses[s.last()] < 0 }

// step measures the change between two doses. Its effect is NaN if no item has both.
func (r *DoseResult) step(s *sweep, from, to int, o Options) (Step, stats.Summary, error) {
	c, err := s.response.change(from, to, o)
	return Step{s.doses[from], s.doses[to], r.orient(c.Value, c.Interval)}, c, err
}

// refute finds whether the data rule out a change as large as the margin at every dose, against the
// lowest. Each interval keeps its level, since a false refutation needs the one that is wrong to miss.
func (r *DoseResult) refute(s *sweep, o Options) (Refutation, error) {
	f := Refutation{Unit: s.name(), Units: math.MaxInt, Room: r.room(s), bound: math.NaN(), scale: s.scale}
	o.margin, o.textbook = r.Spec.Margin, false
	var widest stats.Summary
	for _, ends := range s.refutingSteps() {
		step, change, err := r.step(s, ends[0], ends[1], o)
		if err != nil {
			return f, err
		}
		if change.N == 0 {
			continue
		}
		if step.effect = r.orient(change.Value, change.Absence); math.IsNaN(step.effect.most) {
			step.effect.most = math.Inf(1) // one item or cluster gives no interval, and rules nothing out
		}
		if widest.N == 0 || step.effect.most > f.Widest.effect.most {
			f.Widest, widest = step, change
		}
		f.Units = min(f.Units, r.unitsBehind(change))
	}
	if !math.IsInf(widest.DF, 1) {
		f.UnitsNeeded = r.unitsNeeded(s, f.Widest.effect.value, o)
	}
	idle := s.still() && !r.Spec.Applied
	moves, err := r.movesFromZero(s, o)
	moves = r.Met.Swing || r.Peak != nil && (moves || r.reaches(f.Widest.effect.value))
	plain := r.orient(widest.Value, stats.Estimate{Value: widest.Value, SE: widest.SE, DF: widest.DF}.Interval(o.Level))
	switch {
	case moves:
		f.Obstacle = Moves
	case idle:
		f.Obstacle = NoChange
	case s.oneSided():
		f.Obstacle = NoBaseline
	case !r.reaches(f.Room):
		f.Obstacle = NoRoom
	case f.Widest.effect.most < r.Spec.Margin:
	case plain.most < r.Spec.Margin && f.Units < f.UnitsNeeded:
		f.Obstacle = FewUnits
	default:
		f.Obstacle = WideInterval
	}
	if !moves && !s.oneSided() {
		f.bound = max(0, f.Widest.effect.most)
	}
	f.setRuledOut()
	return f, err
}

// allowFor takes account of the same sweep with its missing outcomes filled.
func (f *Refutation) allowFor(filled Refutation) {
	if f.Obstacle == NoObstacle && filled.Obstacle != NoObstacle {
		f.Obstacle = Missing
	}
	f.bound = max(f.bound, filled.bound)
	f.setRuledOut()
}

func (f *Refutation) setRuledOut() {
	if f.RuledOut = roundUp(f.bound); !f.scale.Known() || !(f.RuledOut <= f.Room) {
		f.RuledOut = math.NaN()
	}
}

// unitsBehind returns the number of items or equal clusters in one dose of a change.
func (r *DoseResult) unitsBehind(change stats.Summary) int {
	if r.Spec.Size.Given() {
		return change.N / 2
	}
	return int(math.Round(min(float64(change.N), change.DF+1)))
}

// unitsNeeded returns how many items or clusters it takes for a change of this size to rule out the margin. The rest
// of the way could come from a few that cross the whole scale, and fewer could well miss all of those.
func (r *DoseResult) unitsNeeded(s *sweep, change float64, o Options) int {
	span := s.Width()
	if !s.Known() {
		span = max(s.observed.Width(), sampling.LeastMargins*r.Spec.Margin)
	}
	if r.reaches(change) {
		change = 0
	}
	return int(min(1e15, sampling.UnitsToSee((r.Spec.Margin-change)/(span-change), o.Alpha()/2)))
}

// room returns how far the outcome could have moved as expected from the lowest dose. A sweep that ends at 0 is the
// mirror image of one that starts there, so its room is the other way from dose 0.
func (r *DoseResult) room(s *sweep) float64 {
	start, down := 0, r.Spec.Expect == stats.Less
	if s.doses[s.last()] == 0 {
		start, down = s.last(), !down
	}
	end, extreme := s.High, s.observed.High
	if down {
		end, extreme = s.Low, s.observed.Low
	}
	// Without a scale, a value at which most items lie and that none passes is taken for its end, and so is 0.
	values := s.outcomes[start]
	switch heaped := indicesWhere(len(values), func(i int) bool { return values[i] == extreme }); {
	case s.Known():
	case 2*len(heaped) > len(values):
		end = extreme
	case down && extreme >= 0:
		end = 0
	}
	return math.Abs(r.Means[start].Estimate - end)
}

// refutingSteps lists the pairs of doses that must each rule the margin out, the swing first. A sweep
// that ends at 0 is the mirror image of one that starts there, so its doses are also set against 0.
func (s *sweep) refutingSteps() [][2]int {
	last := s.last()
	pairs := [][2]int{{0, last}}
	for k := 1; k < last; k++ {
		pairs = append(pairs, [2]int{0, k})
		if s.doses[last] == 0 {
			pairs = append(pairs, [2]int{k, last})
		}
	}
	return pairs
}

// roundUp returns the least number of three significant digits above x. It leaves 0 and +Inf alone.
func roundUp(x float64) float64 {
	if x == 0 || math.IsInf(x, 1) {
		return x
	}
	digits := math.Pow(10, 2-math.Floor(math.Log10(x)))
	return (math.Floor(x*digits) + 1) / digits
}

// anyPair returns the options for an interval between two doses that were picked after seeing the means.
func (s *sweep) anyPair(o Options) Options {
	k := float64(len(s.doses))
	o.Level = 1 - o.Alpha()/(k*(k-1)/2) // Bonferroni
	return o
}

// findPeak returns the largest move as expected, if it is clear and the sweep as a whole belies it:
// either the outcome also clearly moves the other way, or the two ends rule such a move out.
func (r *DoseResult) findPeak(s *sweep, o Options) (*Step, error) {
	if len(s.doses) < 3 {
		return nil, nil
	}
	var moves [2]Step
	for i, sign := range []float64{1, -1} {
		levels := make([]float64, len(r.Means))
		for k, mean := range r.Means {
			levels[k] = sign * r.oriented(mean).value
		}
		from, to := largestRise(levels)
		var err error
		if moves[i], _, err = r.step(s, from, to, s.anyPair(o)); err != nil {
			return nil, err
		}
	}
	belied := r.clear(moves[1].effect.reversed()) || r.oriented(r.Swing).most < r.Spec.Margin
	if belied && r.clear(moves[0].effect) {
		return &moves[0], nil
	}
	return nil, nil
}

// largestRise returns from < to such that levels[to] − levels[from] is largest. Only levels between
// the first and the last may be NaN.
func largestRise(levels []float64) (from, to int) {
	to = len(levels) - 1
	lowest := 0
	for k := 1; k < len(levels); k++ {
		if levels[k]-levels[lowest] > levels[to]-levels[from] {
			from, to = lowest, k
		}
		if levels[k] < levels[lowest] {
			lowest = k
		}
	}
	return from, to
}

// movesFromZero reports whether some dose clearly moves the outcome as expected from the unsteered
// level. The lowest dose can hide that, if it damages the model.
func (r *DoseResult) movesFromZero(s *sweep, o Options) (bool, error) {
	zero := slices.Index(s.doses, 0)
	if r.Peak == nil || zero < 0 {
		return false, nil
	}
	for k := range s.doses {
		step, _, err := r.step(s, min(k, zero), max(k, zero), s.anyPair(o))
		if err != nil || r.clear(step.effect) {
			return err == nil, err
		}
	}
	return false, nil
}
