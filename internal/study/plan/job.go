package plan

import (
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/table"
)

// Job returns the capture as the companion takes it. The model carries the arm's adapter.
func (c Capture) Job(model job.Model, material *prompts.Material, seed uint64) *job.Job {
	j := &job.Job{Kind: c.Kind, Model: model, Layers: c.Layers, Read: c.Read, Rank: c.Rank}
	if c.Kind == job.Replies {
		j.Generation = material.Behaviour.Generation
	}
	shared := slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Positions == job.Shared })
	asked := material.Prompts(c.Set, c.Arm)
	// A prompt with no marker has no donor. The user's text onward is the nearest thing to its shared tokens.
	bySpan := shared && asked[0].Twin == nil
	for _, p := range asked {
		prompt := p.ForJob()
		if bySpan {
			prompt.Span = p.User
		} else if shared || c.Kind == job.Differences || c.Read == job.Shared {
			prompt.Donor = p.Twin.ForJob().Messages
		}
		j.Prompts = append(j.Prompts, prompt)
	}
	if c.Kind == job.Differences {
		return j
	}
	for _, s := range c.Steps {
		v := job.Intervention{
			Op: s.Op, Layer: s.Layer, Positions: s.Positions, Vector: s.Vector, Vectors: s.Basis,
			Alpha: s.Alpha, Sigma: s.Sigma, Tags: s.Tags(),
		}
		if bySpan && s.Positions == job.Shared {
			v.Positions = job.FromSpan
		}
		if c.Kind == job.Replies && (s.Op == job.Add || s.Op == job.Ablate) {
			v.During = material.Behaviour.During
		}
		if v.During == job.DuringReply {
			v.Positions = ""
		}
		if s.Window != nil {
			v.Layer, v.Layers = 0, s.Window
			v.Vector, v.Vectors = nil, slices.Collect(slices.Chunk(s.Vector, len(s.Vector)/len(s.Window)))
		}
		if s.Onto != nil {
			v.Onto = [][]float32{s.Onto}
		}
		if s.Op == job.Noise {
			v.Seed = noiseSeed(seed, s)
		}
		j.Interventions = append(j.Interventions, v)
	}
	return j
}

// noiseSeed gives a replicate the same draw at every σ and in both arms.
func noiseSeed(seed uint64, s Step) int64 { return int64(seed)*1000 + int64(s.Replicate) }

// Tags returns the columns that tell a step's rows from the others'.
func (s Step) Tags() job.Tags {
	tags := job.Tags{"intervention": string(s.Op)}
	switch s.Op {
	case job.Add:
		tags["alpha"] = table.FormatNumber(s.Alpha)
		fallthrough
	case job.Ablate, job.Swap, job.Patch:
		tags["steer_layer"], tags["direction"] = strconv.Itoa(s.Layer), s.Direction
	case job.Noise:
		tags["sigma"], tags["replicate"] = table.FormatNumber(s.Sigma), strconv.Itoa(s.Replicate)
	}
	return tags
}
