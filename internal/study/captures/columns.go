package captures

import (
	"math"
	"strings"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/table"
)

// columns reads a table cell by cell. A column that it lacks is empty throughout.
type columns struct {
	table   *table.Table
	index   map[string]int
	options []string
}

const optionPrefix = "logprob_"

func (c *columns) text(name string, row int) string {
	if c.index == nil {
		c.index = map[string]int{}
		for i, name := range c.table.Names() {
			c.index[name] = i
			if option, found := strings.CutPrefix(name, optionPrefix); found {
				c.options = append(c.options, option)
			}
		}
	}
	if i, found := c.index[name]; found {
		return c.table.Cell(row, i)
	}
	return ""
}

func (c *columns) number(name string, row int) float64 {
	if x, ok := table.ParseOutcome(c.text(name, row)); ok {
		return x
	}
	return math.NaN()
}

func (c *columns) has(tags job.Tags, row int) bool {
	for name, value := range tags {
		if c.text(name, row) != value {
			return false
		}
	}
	return true
}

func (c *columns) row(i int) Row {
	r := Row{
		Origin: i, Item: c.text("item", i), Marker: c.text("marker", i), Topic: c.text("topic", i),
		Reply: design.Reply{Key: c.text("key", i), Answer: c.text("answer", i), Options: map[string]float64{}},
		KL:    c.number("kl", i), Intended: c.number("shift_intended", i),
		Shift: c.number("shift_applied", i), Cosine: c.number("shift_cosine", i),
		Restored: c.number("restored", i) == 1,
	}
	r.Tokens, r.Confidence, r.Mass = c.number("tokens", i), c.number("answer_prob", i), c.number("mass", i)
	r.Text, r.CutOff, r.Score = c.text("reply", i), c.number("finished", i) == 0, math.NaN()
	r.Thought = c.text("thought", i)
	for _, option := range c.options {
		if x := c.number(optionPrefix+option, i); !math.IsNaN(x) {
			r.Options[option] = x
		}
	}
	return r
}
