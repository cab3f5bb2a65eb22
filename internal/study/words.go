package study

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/result"
)

// figures writes x to three significant figures.
func figures(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return minus(strconv.FormatFloat(rounded+0, 'f', -1, 64))
}

func minus(number string) string { return strings.Replace(number, "-", "−", 1) }

func percent(share float64) string { return figures(float64(int(share*1000+0.5))/10) + "%" }

func signedPoints(difference float64) string {
	if difference > 0 {
		return "+" + figures(100*difference)
	}
	return figures(100 * difference)
}

func points(difference float64) string { return signedPoints(difference) + " points" }

func (p *protocol) interval() string { return figures(100*p.options.Level) + "% CI" }

func (p *protocol) pointsWithin(r result.Row) string {
	return fmt.Sprintf("%s (%s %s to %s)", points(r.Estimate), p.interval(), signedPoints(r.Low), signedPoints(r.High))
}

func (p *protocol) areaWithin(r result.Row) string {
	return fmt.Sprintf("%.3f (%s %.3f to %.3f)", r.Estimate, p.interval(), r.Low, r.High)
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return "p = " + figures(p)
}

// sentence joins clauses, and gives them a capital and a full stop.
func sentence(clauses ...string) string {
	text := strings.Join(clauses, "; ")
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
