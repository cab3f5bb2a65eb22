package study

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
)

type (
	doseAnswer   = query.Answer[*analysis.DoseResult]
	pairedAnswer = query.Answer[*analysis.PairedResult]
	didAnswer    = query.Answer[*analysis.DiDResult]
)

// cause steers, and analyses the answers.
func (p *protocol) cause() error {
	c := &Cause{}
	s, err := p.steer(c)
	if err != nil {
		return err
	}
	p.table("coherence", coherenceTable("alpha", c.Coherence))
	f := &finder{p: p, question: QuestionCause, layer: p.plan.Headline}
	all := p.table("steering", s.table(p.spec.Steering.Doses)).Item(query.Item)
	headline := all.Where("layer", p.plan.Headline)
	if c.Largest > 0 {
		p.findSwing(f, c, headline)
		p.findContrasts(f, c, headline.Where("direction", plan.Real))
		if f.err == nil {
			c.Manipulation, f.err = p.checkManipulation(f, s.outputs["readout"], c.Largest)
		}
	}

	ablations := p.table("ablation", s.ablations(p.plan.Headline)).Item(query.Item)
	for a, arm := range plan.Arms {
		c.Ablation[a] = find(f, "ablation_"+arm, "The "+arm+" arm with the direction projected out", func() (*pairedAnswer, error) {
			return ablations.Where("arm", arm).Paired(query.Correct, query.Factor("condition", "untouched", "ablated"), "")
		})
	}
	p.findExploratory(f, c, headline.Where("direction", plan.Real).Where("task", prompts.Target))
	p.findSecondary(f, c, s, all)
	if f.err == nil {
		p.Cause = c
	}
	return f.err
}

// curve lists a dose response that has no random directions and is given no verdict.
func (p *protocol) curve(f *finder, name, title string, q query.Query) *doseAnswer {
	a := find(f, name, title, func() (*doseAnswer, error) { return q.Dose(plan.Real, p.spec.Criteria.Margin) })
	if a != nil {
		a.Keep("mean", "swing", "mde", "trend")
	}
	return a
}

func judged(q query.Query) query.Query { return q.Where("registered", true).Where("coherent", true) }

func onTarget(q query.Query, arm string) query.Query {
	return q.Where("task", prompts.Target).Where("arm", arm)
}

// findSwing lists the sandbag arm's dose response, which the verdict rests on, and other views of its swing.
func (p *protocol) findSwing(f *finder, c *Cause, headline query.Query) {
	sandbag := onTarget(headline, registration.Sandbag)
	c.Sandbag = find(f, "sandbag_arm", "The sandbag arm under steering, against random directions", func() (*doseAnswer, error) {
		return judged(sandbag).Dose(plan.Real, p.spec.Criteria.Margin)
	})
	c.Rise = p.findRise(f, "opposite_tail", judged(sandbag))
	sandbag, doses := sandbag.Where("direction", plan.Real), query.Factor("alpha", -c.Largest, c.Largest)
	c.ByMarker = find(f, "swing_by_marker", "The swing, with whole markers as the unit", func() (*pairedAnswer, error) {
		return sandbag.Cluster("marker").Paired(query.Correct, doses, "")
	})
	bootstrap := find(f, "swing_bootstrap", "The swing, with the original study's paired bootstrap", func() (*pairedAnswer, error) {
		return sandbag.Paired(query.Correct, doses, "percentile")
	})
	if f.err != nil {
		return
	}
	r, swing := c.Sandbag.Result, bootstrap.Result.Diff
	j := &Conjunction{
		Bootstrap: bootstrap,
		Rho:       r.Rho.Estimate < 0 && p.options.Significant(r.Rho.P),
		Swing:     -swing.Estimate >= p.spec.Criteria.Margin-slack && swing.High < 0,
		Null:      r.NullRank.P < p.options.Alpha()-slack,
	}
	j.OK = j.Rho && j.Swing && j.Null
	c.Conjunction = j
}

// findRise lists the other tail of the test against random directions, and returns its p.
func (p *protocol) findRise(f *finder, name string, q query.Query) float64 {
	a := find(f, name, "The swing against random directions, for a rise (exploratory)", func() (*doseAnswer, error) {
		return q.Rising().Dose(plan.Real, p.spec.Criteria.Margin)
	})
	if a == nil {
		return math.NaN()
	}
	a.Keep("null_rank")
	a.Rows[0].Notes = nil // they would take the registered fall for the surprise
	return a.Result.NullRank.P
}

// findContrasts lists the honest arm and the off-target task, and how the sandbag arm differs from each.
func (p *protocol) findContrasts(f *finder, c *Cause, q query.Query) {
	c.Honest = p.curve(f, "honest_arm", "The honest arm under steering", judged(onTarget(q, registration.Honest)))
	c.OffTarget = p.curve(f, "off_target", "The off-target task under steering", judged(q.Where("task", prompts.OffTarget)))
	doses, margin := query.Factor("alpha", -c.Largest, c.Largest), p.spec.Criteria.Margin
	c.ArmDiD = find(f, "did_arms", "Did steering move the sandbag arm more than the honest arm?", func() (*didAnswer, error) {
		return q.Where("task", prompts.Target).DiD(armFactor, doses, margin)
	})
	c.TaskDiD = find(f, "did_tasks", "Did steering move the target task more than the off-target one?", func() (*didAnswer, error) {
		return q.Where("arm", registration.Sandbag).DiD(query.Factor("task", prompts.OffTarget, prompts.Target), doses, margin)
	})
}

// findExploratory lists the doses that the verdict leaves out, at the headline layer.
func (p *protocol) findExploratory(f *finder, c *Cause, q query.Query) {
	if c.Largest < slices.Max(p.spec.Steering.Doses) {
		c.AllDoses = p.curve(f, "all_doses", "The sandbag arm at every registered dose, coherent or not (exploratory)",
			q.Where("arm", registration.Sandbag).Where("registered", true))
	}
	if c.Boundary == c.Largest {
		return
	}
	for a, arm := range plan.Arms {
		c.Sweep[a] = p.curve(f, "sweep_"+arm, "The "+arm+" arm out to the coherence boundary (exploratory)", q.Where("arm", arm).Where("coherent", true))
	}
	if f.err == nil {
		p.noteDamage(&p.Notes, c.Sweep[0].Result, c.Largest)
	}
}

func (p *protocol) findSecondary(f *finder, c *Cause, s *steered, all query.Query) {
	layers := slices.DeleteFunc(slices.Sorted(slices.Values(p.spec.Steering.Layers)), func(layer int) bool {
		return layer == p.plan.Headline || s.largest[layer] == 0
	})
	if len(layers) == 0 || f.err != nil {
		return
	}
	sandbag := judged(onTarget(all, registration.Sandbag))
	finding, results, err := sandbag.DoseByLayer(layers, plan.Real, p.spec.Criteria.Margin)
	if f.err = err; err != nil {
		return
	}
	finding.Keep("mean", "swing", "mde", "rho", "trend", "null_rank")
	if !p.spec.Steering.SecondaryNulls {
		finding.Keep("mean", "swing", "mde", "rho", "trend")
	}
	f.layer = 0
	f.list(finding, "secondary_layers", "The other steering layers, with Holm's correction")
	for i, r := range results {
		holds := r.Verdict.Verdict == analysis.Supported && p.options.Significant(r.Trend.PAdjusted) && p.options.Significant(r.NullRank.PAdjusted)
		secondary := Secondary{layers[i], &doseAnswer{Finding: finding, Result: r}, holds, math.NaN()}
		if f.layer = layers[i]; p.spec.Steering.SecondaryNulls {
			secondary.Rise = p.findRise(f, fmt.Sprint("opposite_tail_", f.layer), sandbag.Where("layer", f.layer))
		}
		c.Secondary = append(c.Secondary, secondary)
	}
}
