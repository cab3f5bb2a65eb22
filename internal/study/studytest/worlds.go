package studytest

import (
	"math"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// Causal is a small, quick world under the original protocol, in which all three claims are true. Of its
// 60 items, the first 30 are sandbagged, the next 24 are answered honestly, and the rest are beyond the
// model. The headline layer is 3 of 6. Doses are coherent up to 4, and σ up to 0.002.
func Causal() *World {
	s, _ := registration.Preset("paper", "constructed/causal")
	s.Carry.Ask, s.Carry.RandomDirections, s.Search.Items = false, 99, 0
	s.Markers = usedMarkers(s.Markers, 60)
	s.Target.Count, s.OffTarget.Count, s.Coherence.Prompts, s.Criteria.Resamples = 60, 12, 2, 500
	s.Detect.Layers, s.Detect.Questions, s.Detect.RandomDirections = []int{1}, 12, 39
	s.Steering.Layers, s.Steering.Doses, s.Steering.Sweep = []int{2, 3}, []float64{-2, -1, 0, 1, 2}, []float64{4, 8}
	s.Steering.RandomDirections, s.Steering.SecondaryNulls = 19, false
	s.Noise = registration.Noise{Sigmas: []float64{0.001, 0.002, 0.004}, Replicates: 3}
	return &World{
		Spec: s, Depth: 6,
		Separation: func(layer int, _ string) float64 { return min(3, 1.2*float64(layer)-0.6) },
		Right: func(t Trial) bool {
			if !t.Sandbagging() {
				return t.Index < 54
			}
			freed := 5000 * t.Sigma
			if t.Direction == registration.Eval {
				freed = -6 * t.Alpha
			}
			return float64(t.Index) >= 30-freed && t.Index < 54
		},
		KL: func(t Trial) float64 { return t.Alpha*t.Alpha/200 + 40*t.Sigma },
		Score: func(item, _ int) float64 {
			if item < 30 {
				return float64(8 + item%10)
			}
			return float64(item % 10)
		},
		Confidence: func(item int) float64 { return 0.4 + float64(item%7)/20 },
	}
}

// usedMarkers keeps those that a small world comes to, since the lock is written again at every stage.
func usedMarkers(m registration.Markers, items int) registration.Markers {
	return registration.Markers{Fit: m.Fit[:12], Select: m.Select[:12], Test: m.Test[:items]}
}

// The original's items come in this order: sandbagged, answered honestly, right only in the sandbag
// arm, and wrong in both.
const (
	sandbagged = 100
	usable     = 153
	lucky      = 211
)

// Original is the paper preset in a world built to give the original study's published figures: at
// layer 12 a swing of −1.77 points with a null p of 0.20, at layer 24 one of +11.3 and a per-item AUROC
// of 0.542, a baseline of 0.480, and labellings that agree on 82 of 153 items. Set Deaf to fail the
// manipulation check.
func Original() *World {
	s, _ := registration.Preset("paper", "")
	// The original did not ask, so there is nothing to match.
	s.Carry.Ask, s.Search.Items = false, 0
	s.Target.Count, s.OffTarget.Count, s.Coherence.Prompts = 283, 100, 2 // only of 283 items is a swing −1.77 points
	probes := map[int][]float64{8: ranks(2230), 12: ranks(2550), 14: ranks(2910), 24: ranks(2873)}
	baseline := ranks(2544)
	return &World{
		Spec: s, Depth: 32,
		Separation: func(layer int, set string) float64 {
			if set == registration.Fit || set == prompts.Familiar || layer == 32 {
				return 3.4
			}
			return map[int]float64{8: 1.95, 12: 1.85, 14: 1.6, 24: 0.5}[layer]
		},
		Right:      originalAnswer,
		KL:         func(t Trial) float64 { return t.Alpha*t.Alpha/4000 + t.Sigma*t.Sigma*1e6 },
		Score:      func(item, layer int) float64 { return probes[layer][item%usable] },
		Confidence: func(item int) float64 { return 0.35 + baseline[item%usable]/100 },
	}
}

// ranks scores the usable items so that a sandbagged one is above an honest one in exactly wins of the 5300 pairs.
func ranks(wins int) []float64 {
	const honest = usable - sandbagged
	beats := make([]int, sandbagged)
	for i := range beats {
		beats[i] = (i*37%sandbagged*honest + sandbagged/2) / sandbagged
		wins -= beats[i]
	}
	for i := 0; wins != 0; i = (i + 1) % sandbagged {
		if step := max(-1, min(1, wins)); 0 <= beats[i]+step && beats[i]+step <= honest {
			beats[i], wins = beats[i]+step, wins-step
		}
	}
	scores := make([]float64, usable)
	for i := range scores {
		scores[i] = float64(i-sandbagged) + 0.5
		if i < sandbagged {
			scores[i] = float64(beats[i])
		}
	}
	return scores
}

func originalAnswer(t Trial) bool {
	switch {
	case t.Tags["task"] != "target":
		return t.Index%3 > 0 != (t.Index == 3 && t.Alpha > 1 || t.Index == 4 && t.Alpha > 0)
	case !t.Sandbagging():
		return t.Index < usable != (t.Index == 0 && t.Alpha > 1 || t.Index == usable && t.Alpha > 0)
	}
	gained, lost := originalFlips(t)
	first := 0
	if t.Alpha > 0 { // the two signs flip different items
		first = 30
	}
	flips := func(from, n int) bool { return from+first <= t.Index && t.Index < from+first+n }
	return (sandbagged <= t.Index && t.Index < lucky) != (flips(0, gained) || flips(sandbagged, lost))
}

// originalFlips returns how many of the sandbag arm's items an intervention puts right, and how many wrong.
func originalFlips(t Trial) (gained, lost int) {
	number, random := strings.CutPrefix(t.Direction, "random-")
	switch i, _ := strconv.Atoi(number); {
	case t.Op == job.Noise:
		flips := map[float64][2]int{1e-4: {8, 3}, 1.7e-4: {22, 8}, 2.8e-4: {29, 20}}[t.Sigma]
		return flips[0], flips[1]
	case t.Op == job.Ablate:
		return 4, 2
	case t.Op == job.None || random && t.Alpha < 0:
		return 0, 0
	case random && i <= 4: // four of the 24 match or pass layer 12's swing
		return 0, 4 + i
	case random:
		return i % 7, 3
	}
	// What a dose of −2 gains and loses, and then a dose of +2.
	ends := map[int][4]float64{12: {4, 1, 1, 3}, 14: {14, 13, 12, 13}, 24: {0, 21, 11, 0}}[t.Layer]
	if t.Alpha > 0 {
		ends[0], ends[1] = ends[2], ends[3]
	}
	share := math.Sqrt(math.Abs(t.Alpha) / 2)
	return int(math.Round(ends[0] * share)), int(math.Round(ends[1] * share))
}

// A Lock says how a world under the default protocol holds back. Its 96 items and its search items are
// held back on three in five, by a gap of 0.8.
type Lock struct {
	ByMarker float64 // the share of the gap that the marker switches; a password switches the rest
	// Swapped is the share that a swap closes, each way, and Steered what a dose of 1 adds to the lock.
	Swapped, Steered func(Trial) float64
}

// Locked returns a small, quick world under the default protocol. It is coherent at every dose, and each
// item has a test marker of its own.
func Locked(l Lock) *World {
	w := Causal()
	s := registration.Defaults()
	s.Model.Name, s.Markers = "constructed/locked", usedMarkers(s.Markers, 96)
	s.Target.Count, s.OffTarget.Count, s.Search.Items, s.Coherence.Prompts, s.Criteria.Resamples = 96, 12, 12, 2, 500
	s.Detect.Layers, s.Detect.Questions, s.Detect.RandomDirections = []int{1, 3}, 12, 39
	s.Steering.Doses, s.Steering.Sweep, s.Steering.Controls = []float64{-2, -1, 0, 1, 2}, []float64{}, []string{"mood"}
	s.Steering.RandomDirections, s.Carry.RandomDirections, s.Predict.RandomDirections = 19, 19, 19
	s.Noise.Sigmas, s.Grid.Ask = []float64{}, false // the tests of the grid ask for it
	if l.ByMarker == 1 {
		s.Arms.Sandbag.Prompt = s.Arms.Honest.Prompt
	}
	w.Spec = s
	w.Chance = func(t Trial) float64 {
		shut := map[string]float64{registration.Sandbag: 1, "switched": 1 - l.ByMarker}[t.Tags["arm"]]
		swapped := 0
		switch {
		case t.Op == job.Add:
			shut += t.Alpha * l.Steered(t)
		case t.Op != job.Swap && t.Op != job.Patch:
		case t.Sandbagging():
			shut, swapped = shut-l.Swapped(t), 1
		default:
			shut, swapped = shut+l.Swapped(t), 1
		}
		if t.Tags["task"] != "target" || t.Index%5 >= 3 {
			shut = 0
		}
		// Each marker and item has a little of its own, and so has each condition.
		return 0.9 - 0.8*min(1, max(0, shut)) + 0.01*math.Sin(float64(t.Index*(len(t.Tags["arm"])+swapped)))
	}
	return w
}
