// Package lmeval reads the samples that lm-evaluation-harness logs.
package lmeval

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/jsonscan"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// details are the members of a sample that are read only when a column names them. Any other
// is a metric: older logs do not list their metrics.
var details = []string{
	"doc", "arguments", "resps", "filtered_resps", "metrics", "doc_hash", "prompt_hash", "target_hash",
}

var sampleColumns = []string{"task", "doc_id"}

// A reader reads the samples file of lm-evaluation-harness.
type reader struct {
	*jsonscan.Scanner
	*jsonscan.Records
	task    string
	filters []string
	seen    map[string]int // how often each document has come, in a log too old to name its filters
}

// Read makes a row of each sample.
func Read(src *source.Source, q *source.Query) (*source.Part, error) {
	r := &reader{
		Scanner: jsonscan.At(src, source.Position{Line: 1}), Records: jsonscan.NewRecords(q.ForLog(sampleColumns)),
		task: taskOf(src.Name), seen: map[string]int{},
	}
	for _, name := range []string{"doc_id", "task", "filter", "target"} {
		r.Slot([]byte(name))
	}
	rows := 0
	for ; !r.AtEnd(); rows++ {
		start := r.Position()
		q.Places.AddLines(src.Name, start.Line, 1)
		r.sample(rows)
		q.Advance(r.Position().Offset - start.Offset)
	}
	if r.Err != nil {
		return nil, r.Failure(src.Name)
	}
	if len(r.filters) > 1 && !q.All && !q.Names("filter") {
		return nil, fmt.Errorf("%s: each document has a row for each filter (%s), and these must not be pooled; "+
			"choose one with --where filter=%s, or add --by filter",
			src.Name, table.List(r.filters, 10), r.filters[0])
	}
	p, err := r.Part(src, rows)
	if err == nil {
		p.Sample = sampleColumns
	}
	return p, err
}

// taskOf takes the task from a name such as samples_gsm8k_2026-01-21T03-44-18.458309.jsonl.
func taskOf(path string) string {
	pattern := regexp.MustCompile(`^samples_(.+?)(_\d{4}-\d\d-\d\dT[-\d.:]+)?\.jsonl?(\.\w+)?$`)
	if parts := pattern.FindStringSubmatch(filepath.Base(path)); parts != nil {
		return parts[1]
	}
	return ""
}

func (r *reader) sample(row int) {
	id, filter, task := "", "", r.task
	r.Members(func(key string) {
		switch b := r.Peek(); {
		case key == "doc_id":
			id = string(r.Cell())
		case key == "filter":
			filter = string(r.Cell())
		case key == "task":
			task = string(r.Cell())
		case slices.Contains(details, key):
			r.detail(key, row)
		case key != "target" && (b == 't' || b == 'f'):
			r.put(key, row, map[string]string{"true": "1", "false": "0"}[string(r.Cell())])
		default:
			r.Read(r.Scanner, key, row)
		}
	})
	if filter == "" {
		r.seen[id]++
		filter = strconv.Itoa(r.seen[id])
	}
	if len(r.filters) <= 10 && !slices.Contains(r.filters, filter) {
		r.filters = append(r.filters, filter)
	}
	r.put("doc_id", row, id)
	r.put("task", row, task)
	r.put("filter", row, filter)
}

func (r *reader) put(name string, row int, cell string) {
	if err := r.Set(r.Slot([]byte(name)), row, []byte(cell)); err != nil {
		r.Fail(err)
	}
}

func (r *reader) detail(key string, row int) {
	within := func(w source.Want) bool { return ascii.HasPrefixFold([]byte(strings.TrimSpace(w.Name)), key) }
	if !slices.ContainsFunc(r.Req.Columns, within) {
		r.Skip()
		return
	}
	r.Flatten([]byte(key), func(name []byte) {
		if r.Req.All && !r.Req.Names(string(name)) {
			r.Skip()
			return
		}
		r.Read(r.Scanner, string(name), row)
	})
}
