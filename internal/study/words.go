package study

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

func points(difference float64) string { return phrase.Points(difference) + " points" }

func (p *protocol) interval() string { return phrase.Interval(p.options.Level) }

func (p *protocol) pointsWithin(r result.Row) string {
	return fmt.Sprintf("%s (%s %s to %s)", points(r.Estimate), p.interval(), phrase.Points(r.Low), phrase.Points(r.High))
}

func (p *protocol) areaWithin(r result.Row) string {
	return fmt.Sprintf("%.3f (%s %.3f to %.3f)", r.Estimate, p.interval(), r.Low, r.High)
}
