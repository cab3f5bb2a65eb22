package main

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/tensor"
)

// A study is one draw of a setting's data, and what the commands claim of them.
type study struct {
	*rand.Rand
	seed     uint64 // for the commands' own draws
	effect   float64
	tame     bool               // the data are normal, so an interval must be nearly as narrow as t's
	hides    bool               // they often look normal and hide a long tail, which no interval of useful width covers
	settled  map[[2]string]bool // the commands, with their flags, that need no more studies
	doubled  bool               // it is one of the further studies
	compares bool               // whether the methods for comparison are run too

	*sheet
	activations tensor.Matrix

	printed []*printout
	claims  []claim
}

// A printout is the rows of one command. It has none if the command refused the data.
type printout struct {
	study                  *study
	command, flags, method string
	rows                   []result.Row
	result                 analysis.Result // of the first group
	t                      *printout       // the same with --ci t
}

// run runs a command on the study's sheet. The flags are split at spaces.
func (s *study) run(command string, flags ...string) *printout {
	line := strings.Join(strings.Fields(strings.Join(flags, " ")), " ")
	if s.settled[[2]string{command, line}] {
		return &printout{study: &study{}} // whose claims go nowhere
	}
	p := s.runAs(usual, command, line)
	if (s.compares || s.tame && s.doubled) && slices.Contains(commands[command].methods, "t") {
		p.t = s.runAs("--ci t", command, p.flags+" --ci t")
	}
	s.printed = append(s.printed, p)
	return p
}

func (s *study) runAs(method, command, flags string) *printout {
	p := &printout{study: s, command: command, flags: flags, method: method}
	p.result, p.rows = commands[command].run(s, strings.Fields(flags))
	return p
}

// find returns the first row that fits "STATISTIC", "STATISTIC TERM" or either with " @AT". TERM is the term's start.
func (p *printout) find(name string) (row result.Row, found bool) {
	name, at, placed := strings.Cut(name, " @")
	statistic, term, _ := strings.Cut(name, " ")
	for _, row := range p.rows {
		if row.Statistic == statistic && strings.HasPrefix(row.Term, term) &&
			(!placed || table.FormatNumber(row.At) == at) {
			return row, true
		}
	}
	return result.New(statistic, term, math.NaN()), false
}

// claim records a claim about a row, and returns it for its outcome to be filled in.
func (p *printout) claim(name, kind string) (*claim, result.Row) {
	row, found := p.find(name)
	c := claim{subject: subject{p.command, p.flags, name, kind, p.method}, absent: one(bit(!found))}
	c.tame = p.study.tame && kind == "interval"
	c.hidden = p.study.hides && name != "equivalence" && !strings.HasPrefix(name, "verdict")
	if width := row.High - row.Low; width < math.Inf(1) {
		c.width = one(width)
		if p.t != nil {
			if t, _ := p.t.find(name); t.High-t.Low < math.Inf(1) {
				c.beside, c.t = c.width, one(t.High-t.Low)
			}
		}
	}
	p.study.claims = append(p.study.claims, c)
	return &p.study.claims[len(p.study.claims)-1], row
}

// slack keeps a rounding error from counting.
const slack = 1e-9

func excludes(row result.Row, x float64) bool { return x < row.Low-slack || x > row.High+slack }

func same(a, b float64) bool { return math.Abs(a-b) < slack }

// covers checks a row's interval. If there is a value that means no effect, its power is how often it excludes that.
func (p *printout) covers(name string, truth float64, null ...float64) *printout {
	c, row := p.claim(name, "interval")
	c.errors, c.withheld = one(bit(excludes(row, truth))), one(bit(math.IsNaN(row.Low+row.High)))
	if null != nil && !same(truth, null[0]) {
		c.power = one(bit(excludes(row, null[0])))
	}
	return p
}

func significant(p float64) bool { return analysis.Defaults().Significant(p) }

// tests checks a row's p. To reject is right if there is something to find.
func (p *printout) tests(name string, right bool) *printout {
	c, row := p.claim(name, "p")
	c.withheld = one(bit(math.IsNaN(row.P)))
	c.asserts(significant(row.P), right)
	return p
}

// estimates checks both the interval and the p against null.
func (p *printout) estimates(name string, truth, null float64) *printout {
	return p.covers(name, truth, null).tests(name, !same(truth, null))
}

// says checks how often a verdict is word.
func (p *printout) says(name, word string, right bool) *printout {
	c, row := p.claim(name, word)
	c.asserts(row.Verdict == word, right)
	return p
}

func (c *claim) asserts(made, right bool) {
	if right {
		c.power = one(bit(made))
	} else {
		c.errors = one(bit(made))
	}
}

var structure = regexp.MustCompile(`--(cluster|strata) \S+`)

// compare shows how a row's interval does by each method that has a name, and if clusters or strata are ignored.
func (p *printout) compare(name string, truth, null float64) *printout {
	if !p.study.compares {
		return p
	}
	show := func(method, flags string) {
		other := p.study.runAs(method, p.command, flags)
		other.flags, other.t = p.flags, p.t
		other.covers(name, truth, null)
	}
	for _, method := range commands[p.command].methods {
		show("--ci "+method, p.flags+" --ci "+method)
	}
	for _, flag := range structure.FindAllStringSubmatch(p.flags, -1) {
		show("without --"+flag[1], strings.Replace(p.flags, flag[0], "", 1))
		if first, _, crossed := strings.Cut(flag[0], ","); crossed {
			show("one way only", strings.Replace(p.flags, flag[0], first, 1))
		}
	}
	return p
}
