// Package inspect reads the logs of Inspect, in both of its formats.
package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/jsonscan"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// An evalLog is as much of an Inspect log as a request needs.
type evalLog struct {
	req         source.Request
	task, model string
	declared    string // the first scorer, as the task has it
	reported    string // and as the results have it
	status      string
	planned     int // samples, with all their epochs; 0 if the log has no results
	samples     []inspectSample
}

type inspectSample struct {
	id, epoch, target string
	invalid           bool
	scores            []inspectScore
	metadata          []cell // a value is empty unless it is wanted
}

type inspectScore struct {
	scorer, answer string
	values         []cell // as written; named "" for a single value, and ".key" for those of a map
}

// A cell is a value under its column's name.
type cell struct{ name, value string }

var (
	inspectColumns = []string{"id", "epoch", "task", "model", "target", "answer", "score"}
	sampleColumns  = []string{"task", "id"}
)

// ReadJSON reads a log in the older, single-document format.
func ReadJSON(src *source.Source, q *source.Query) (*source.Part, error) {
	log := &evalLog{req: q.Request}
	s := jsonscan.At(src, source.Position{Line: 1})
	s.AtEnd()
	s.Members(func(key string) {
		if key != "samples" {
			log.readHeader(s, key)
			return
		}
		s.Elements(func(int) {
			start := s.Position()
			log.samples = append(log.samples, log.readSample(s))
			q.Advance(s.Position().Offset - start.Offset)
		})
	})
	if s.Err != nil {
		return nil, s.Failure(src.Name)
	}
	return log.part(src, q)
}

// readHeader reads one of the log's own members.
func (log *evalLog) readHeader(s *jsonscan.Scanner, key string) {
	switch key {
	case "status":
		log.status = string(s.Cell())
	case "eval":
		s.Members(func(key string) {
			switch key {
			case "task":
				log.task = string(s.Cell())
			case "model":
				log.model = string(s.Cell())
			case "scorers":
				log.declared = firstElement(s, "name")
			default:
				s.Skip()
			}
		})
	case "results":
		s.Members(func(key string) {
			switch key {
			case "scores":
				log.reported = firstElement(s, "scorer")
			case "total_samples":
				log.planned, _ = strconv.Atoi(string(s.Cell()))
			default:
				s.Skip()
			}
		})
	default:
		s.Skip()
	}
}

// firstElement reads an array of objects, and returns the first one's member of that name.
func firstElement(s *jsonscan.Scanner, name string) (value string) {
	s.Elements(func(i int) {
		s.Members(func(key string) {
			if i == 0 && key == name {
				value = string(s.Cell())
			} else {
				s.Skip()
			}
		})
	})
	return value
}

// cellFor reads a value if the column is wanted, and otherwise skips it.
func (log *evalLog) cellFor(s *jsonscan.Scanner, column string) string {
	if _, wanted := log.req.Use(column); wanted {
		return string(s.Cell())
	}
	s.Skip()
	return ""
}

// readSample is safe for concurrent use.
func (log *evalLog) readSample(s *jsonscan.Scanner) (sample inspectSample) {
	s.Members(func(key string) {
		switch key {
		case "id":
			sample.id = string(s.Cell())
		case "epoch":
			sample.epoch = string(s.Cell())
		case "target":
			sample.target = log.cellFor(s, key)
		case "invalidation":
			sample.invalid = s.Peek() == '{'
			s.Skip()
		case "metadata":
			sample.metadata = log.readMetadata(s)
		case "scores":
			s.Members(func(scorer string) { sample.scores = append(sample.scores, log.readScore(s, scorer)) })
		case "score": // the first logs had one score, without a name
			if score := log.readScore(s, key); score.values != nil && sample.scores == nil {
				sample.scores = []inspectScore{score}
			}
		default:
			s.Skip()
		}
	})
	if sample.id == "" {
		s.Fail(errors.New("a sample has no id; the log is damaged, so copy it again"))
	}
	return sample
}

func (log *evalLog) readMetadata(s *jsonscan.Scanner) (cells []cell) {
	if s.Peek() != '{' {
		s.Skip()
		return nil
	}
	s.Flatten([]byte("metadata"), func(path []byte) {
		name := intern(path)
		// A few names of columns that are not wanted are enough for a message.
		if _, wanted := log.req.Use(name); wanted || len(cells) < 60 {
			cells = append(cells, cell{name, log.cellFor(s, name)})
		} else {
			s.Skip()
		}
	})
	return cells
}

func (log *evalLog) readScore(s *jsonscan.Scanner, scorer string) inspectScore {
	score := inspectScore{scorer: scorer}
	s.Members(func(key string) {
		switch key {
		case "answer":
			score.answer = log.cellFor(s, key)
		case "value":
			s.Flatten([]byte(key), func(path []byte) {
				score.values = append(score.values, cell{intern(path[len(key):]), string(s.Cell())})
			})
		default:
			s.Skip()
		}
	})
	return score
}

// scoreCell gives a score the number that Inspect's metrics give it. Text that has none, such as a
// category, stays text, where Inspect would count it as 0.
func scoreCell(value string) string {
	switch lower := strings.ToLower(value); {
	case value == "C", lower == "true", lower == "yes":
		return "1"
	case value == "I", value == "N", lower == "false", lower == "no":
		return "0"
	case value == "P":
		return "0.5"
	}
	return value
}

// firstScorer names the scorer behind the columns score and answer. It is one and the same for all
// samples, also those that it left unscored.
func (log *evalLog) firstScorer() string {
	const mostScorers = 1000
	var seen []string
	for _, sample := range log.samples {
		for _, score := range sample.scores {
			if len(seen) < mostScorers && !slices.Contains(seen, score.scorer) {
				seen = append(seen, score.scorer)
			}
		}
	}
	unqualified := log.declared[strings.LastIndexByte(log.declared, '/')+1:]
	for _, name := range []string{log.declared, unqualified, log.reported} {
		if slices.Contains(seen, name) {
			return name
		}
	}
	return cmp.Or(seen...)
}

// part makes a row of each sample, by epoch and then id, whatever order they finished in.
func (log *evalLog) part(src *source.Source, q *source.Query) (*source.Part, error) {
	if len(log.samples) == 0 {
		return nil, fmt.Errorf("%s: the Inspect log has no samples; "+
			"it failed at the start or was run with --no-log-samples, so run it again", src.Name)
	}
	slices.SortStableFunc(log.samples, func(a, b inspectSample) int {
		return cmp.Or(ascii.CompareNaturally(a.epoch, b.epoch), ascii.CompareNaturally(a.id, b.id))
	})
	r, first := jsonscan.NewRecords(q.ForLog(sampleColumns)), log.firstScorer()
	for _, name := range inspectColumns {
		r.Slot([]byte(name))
	}
	categorical := log.categorical()
	var cells []cell
	for row, sample := range log.samples {
		cells = append(cells[:0], cell{"id", sample.id}, cell{"epoch", sample.epoch},
			cell{"task", log.task}, cell{"model", log.model}, cell{"target", sample.target})
		for _, score := range sample.scores {
			cells = log.appendScore(cells, score, score.scorer == first, categorical)
		}
		for _, c := range append(cells, sample.metadata...) {
			if err := r.Set(r.Slot([]byte(c.name)), row, []byte(c.value)); err != nil {
				return nil, fmt.Errorf("%s: sample %s: %w", src.Name, sample.id, err)
			}
		}
	}
	for _, name := range []string{"target", "answer"} {
		if c := r.Slot([]byte(name)).Column; c != nil {
			c.MarkText()
		}
	}
	q.Places.AddRows(src.Name, 1, len(log.samples))
	p, err := r.Part(src, len(log.samples))
	if err == nil {
		p.Partial, p.Sample = log.shortfall(), sampleColumns
	}
	return p, err
}

// shortfall says why the samples are not those of a whole eval, if they are not.
func (log *evalLog) shortfall() string {
	invalid := 0
	for _, sample := range log.samples {
		if sample.invalid {
			invalid++
		}
	}
	switch {
	case log.status != "success":
		// That is Inspect's default, and _journal/start.json has no status.
		return fmt.Sprintf("has the status %.20q", cmp.Or(log.status, "started"))
	case len(log.samples) < log.planned: // the eval was drained, or stopped early
		return fmt.Sprintf("has %d of its %d samples", len(log.samples), log.planned)
	case invalid > 0:
		return fmt.Sprintf("marks %d of its %d samples as invalid, and they are counted", invalid, len(log.samples))
	}
	return ""
}

// categorical finds the scorers, and keys of their maps, that give some text which has no number. Their
// C or yes is a category like the rest, and must match the same label in another column.
func (log *evalLog) categorical() map[[2]string]bool {
	found := map[[2]string]bool{}
	for _, sample := range log.samples {
		for _, score := range sample.scores {
			for _, value := range score.values {
				if _, ok := table.ParseNumber(scoreCell(value.value)); !ok {
					found[[2]string{score.scorer, value.name}] = true
				}
			}
		}
	}
	return found
}

func (log *evalLog) appendScore(cells []cell, score inspectScore, isFirst bool, categorical map[[2]string]bool) []cell {
	name := score.scorer
	if slices.Contains(inspectColumns, name) || name == "metadata" || name == source.FileColumn {
		name = "scores." + name // one of Inspect's own scorers is called answer
	}
	if isFirst {
		cells = append(cells, cell{"answer", score.answer})
	}
	for _, value := range score.values {
		add := func(column string) {
			text := value.value
			if use, _ := log.req.Use(column); use != table.Text || !categorical[[2]string{score.scorer, value.name}] {
				text = scoreCell(text)
			}
			cells = append(cells, cell{column, text})
		}
		if isFirst {
			add("score" + value.name)
		}
		add(name + value.name)
	}
	return cells
}

// intern lets all samples share one copy of a column's name.
func intern(name []byte) string { return unique.Make(string(name)).Value() }
