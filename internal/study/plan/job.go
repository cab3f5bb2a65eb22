package plan

import (
	"strconv"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/table"
)

// Job returns the capture as the companion takes it. The model carries the arm's adapter.
func (c Capture) Job(model job.Model, material *prompts.Material, seed uint64) *job.Job {
	j := &job.Job{Kind: c.Kind, Model: model, Layers: c.Layers}
	for _, p := range material.Prompts(c.Set, c.Arm) {
		j.Prompts = append(j.Prompts, p.ForJob())
	}
	for _, s := range c.Steps {
		v := job.Intervention{Op: s.Op, Layer: s.Layer, Vector: s.Vector, Alpha: s.Alpha, Sigma: s.Sigma, Tags: s.Tags()}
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
	case job.Ablate:
		tags["steer_layer"], tags["direction"] = strconv.Itoa(s.Layer), s.Direction
	case job.Noise:
		tags["sigma"], tags["replicate"] = table.FormatNumber(s.Sigma), strconv.Itoa(s.Replicate)
	}
	return tags
}
