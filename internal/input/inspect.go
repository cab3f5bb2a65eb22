package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/sbstat/sbstat/internal/table"
)

// An inspectLog is as much of an Inspect log as a request needs.
type inspectLog struct {
	req         Request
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
	metadata          []constant // a value is empty unless it is wanted
}

type inspectScore struct {
	scorer, answer string
	values         []constant // as written; named "" for a single value, and ".key" for those of a map
}

var inspectColumns = []string{"id", "epoch", "task", "model", "target", "answer", "score"}

// readInspectJSON reads a log in the older, single-document format.
func readInspectJSON(src *source, q *query) (*part, error) {
	log := &inspectLog{req: q.Request}
	s := src.scanAt(position{line: 1})
	s.atEnd()
	s.members(func(key string) {
		if key != "samples" {
			log.readHeader(s, key)
			return
		}
		s.elements(func(int) {
			start := s.position()
			log.samples = append(log.samples, log.readSample(s))
			q.advance(s.position().offset - start.offset)
		})
	})
	if s.err != nil {
		return nil, s.failure(src.name)
	}
	return log.part(src, q)
}

// readHeader reads one of the log's own members.
func (log *inspectLog) readHeader(s *scanner, key string) {
	switch key {
	case "status":
		log.status = string(s.cell())
	case "eval":
		s.members(func(key string) {
			switch key {
			case "task":
				log.task = string(s.cell())
			case "model":
				log.model = string(s.cell())
			case "scorers":
				log.declared = firstElement(s, "name")
			default:
				s.skip()
			}
		})
	case "results":
		s.members(func(key string) {
			switch key {
			case "scores":
				log.reported = firstElement(s, "scorer")
			case "total_samples":
				log.planned, _ = strconv.Atoi(string(s.cell()))
			default:
				s.skip()
			}
		})
	default:
		s.skip()
	}
}

// firstElement reads an array of objects, and returns the first one's member of that name.
func firstElement(s *scanner, name string) (value string) {
	s.elements(func(i int) {
		s.members(func(key string) {
			if i == 0 && key == name {
				value = string(s.cell())
			} else {
				s.skip()
			}
		})
	})
	return value
}

// cellFor reads a value if the column is wanted, and otherwise skips it.
func (log *inspectLog) cellFor(s *scanner, column string) string {
	if _, wanted := log.req.use(column); wanted {
		return string(s.cell())
	}
	s.skip()
	return ""
}

// readSample is safe for concurrent use.
func (log *inspectLog) readSample(s *scanner) (sample inspectSample) {
	s.members(func(key string) {
		switch key {
		case "id":
			sample.id = string(s.cell())
		case "epoch":
			sample.epoch = string(s.cell())
		case "target":
			sample.target = log.cellFor(s, key)
		case "invalidation":
			sample.invalid = s.peek() == '{'
			s.skip()
		case "metadata":
			sample.metadata = log.readMetadata(s)
		case "scores":
			s.members(func(scorer string) { sample.scores = append(sample.scores, log.readScore(s, scorer)) })
		case "score": // the first logs had one score, without a name
			if score := log.readScore(s, key); score.values != nil && sample.scores == nil {
				sample.scores = []inspectScore{score}
			}
		default:
			s.skip()
		}
	})
	if sample.id == "" {
		s.fail(errors.New("a sample has no id; the log is damaged, so copy it again"))
	}
	return sample
}

func (log *inspectLog) readMetadata(s *scanner) (cells []constant) {
	if s.peek() != '{' {
		s.skip()
		return nil
	}
	s.flatten([]byte("metadata"), func(path []byte) {
		name := intern(path)
		// A few names of columns that are not wanted are enough for a message.
		if _, wanted := log.req.use(name); wanted || len(cells) < 60 {
			cells = append(cells, constant{name, log.cellFor(s, name)})
		} else {
			s.skip()
		}
	})
	return cells
}

func (log *inspectLog) readScore(s *scanner, scorer string) inspectScore {
	score := inspectScore{scorer: scorer}
	s.members(func(key string) {
		switch key {
		case "answer":
			score.answer = log.cellFor(s, key)
		case "value":
			s.flatten([]byte(key), func(path []byte) {
				score.values = append(score.values, constant{intern(path[len(key):]), string(s.cell())})
			})
		default:
			s.skip()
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
func (log *inspectLog) firstScorer() string {
	var seen []string
	for _, sample := range log.samples {
		for _, score := range sample.scores {
			if len(seen) < mostCandidates && !slices.Contains(seen, score.scorer) {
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
func (log *inspectLog) part(src *source, q *query) (*part, error) {
	if len(log.samples) == 0 {
		return nil, fmt.Errorf("%s: the Inspect log has no samples; it failed at the start or was run with --no-log-samples, so run it again", src.name)
	}
	slices.SortStableFunc(log.samples, func(a, b inspectSample) int {
		return cmp.Or(compareNaturally(a.epoch, b.epoch), compareNaturally(a.id, b.id))
	})
	r, first := newRecords(q.Request), log.firstScorer()
	for _, name := range inspectColumns {
		r.slot([]byte(name))
	}
	categorical := log.categorical()
	var cells []constant
	for row, sample := range log.samples {
		cells = append(cells[:0], constant{"id", sample.id}, constant{"epoch", sample.epoch},
			constant{"task", log.task}, constant{"model", log.model}, constant{"target", sample.target})
		for _, score := range sample.scores {
			cells = log.appendScore(cells, score, score.scorer == first, categorical)
		}
		for _, c := range append(cells, sample.metadata...) {
			if err := r.set(r.slot([]byte(c.name)), row, []byte(c.value)); err != nil {
				return nil, fmt.Errorf("%s: sample %s: %w", src.name, sample.id, err)
			}
		}
	}
	q.places.AddRows(src.name, 1, len(log.samples))
	p, err := r.part(src, len(log.samples))
	if err == nil {
		p.partial = log.shortfall()
	}
	return p, err
}

// shortfall says why the samples are not those of a whole eval, if they are not.
func (log *inspectLog) shortfall() string {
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
func (log *inspectLog) categorical() map[[2]string]bool {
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

func (log *inspectLog) appendScore(cells []constant, score inspectScore, isFirst bool, categorical map[[2]string]bool) []constant {
	name := score.scorer
	if slices.Contains(inspectColumns, name) || name == "metadata" || name == fileColumn {
		name = "scores." + name // one of Inspect's own scorers is called answer
	}
	if isFirst {
		cells = append(cells, constant{"answer", score.answer})
	}
	for _, value := range score.values {
		add := func(column string) {
			cell := value.value
			if use, _ := log.req.use(column); use != table.Text || !categorical[[2]string{score.scorer, value.name}] {
				cell = scoreCell(cell)
			}
			cells = append(cells, constant{column, cell})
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
