package input

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// harnessDetails are the members of a sample that are read only when a column names them. Any other
// is a metric: older logs do not list their metrics.
var harnessDetails = []string{"doc", "arguments", "resps", "filtered_resps", "metrics", "doc_hash", "prompt_hash", "target_hash"}

// A harnessReader reads the samples file of lm-evaluation-harness.
type harnessReader struct {
	*scanner
	*records
	task    string
	filters []string
	seen    map[string]int // how often each document has come, in a log too old to name its filters
}

func readHarness(src *source, q *query) (*part, error) {
	r := &harnessReader{src.scanAt(position{line: 1}), newRecords(q.Request), harnessTask(src.name), nil, map[string]int{}}
	for _, name := range []string{"doc_id", "task", "filter", "target"} {
		r.slot([]byte(name))
	}
	rows := 0
	for ; !r.atEnd(); rows++ {
		start := r.position()
		q.places.AddLines(src.name, start.line, 1)
		r.sample(rows)
		q.advance(r.position().offset - start.offset)
	}
	if r.err != nil {
		return nil, r.failure(src.name)
	}
	if len(r.filters) > 1 && !q.All && !q.names("filter") {
		return nil, fmt.Errorf("%s: each document has a row for each filter (%s), and these must not be pooled; choose one with --where filter=%s, or add --by filter",
			src.name, table.List(r.filters, 10), r.filters[0])
	}
	return r.part(src, rows)
}

// harnessTask takes the task from a name such as samples_gsm8k_2026-01-21T03-44-18.458309.jsonl.
func harnessTask(path string) string {
	pattern := regexp.MustCompile(`^samples_(.+?)(_\d{4}-\d\d-\d\dT[-\d.:]+)?\.jsonl?(\.\w+)?$`)
	if parts := pattern.FindStringSubmatch(filepath.Base(path)); parts != nil {
		return parts[1]
	}
	return ""
}

func (r *harnessReader) sample(row int) {
	id, filter, task := "", "", r.task
	r.members(func(key string) {
		switch b := r.peek(); {
		case key == "doc_id":
			id = string(r.cell())
		case key == "filter":
			filter = string(r.cell())
		case key == "task":
			task = string(r.cell())
		case slices.Contains(harnessDetails, key):
			r.detail(key, row)
		case key != "target" && (b == 't' || b == 'f'):
			r.put(key, row, scoreCell(string(r.cell())))
		default:
			r.read(r.scanner, key, row)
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

func (r *harnessReader) put(name string, row int, cell string) {
	if err := r.set(r.slot([]byte(name)), row, []byte(cell)); err != nil {
		r.fail(err)
	}
}

func (r *harnessReader) detail(key string, row int) {
	within := func(w Want) bool { return hasPrefixFold([]byte(strings.TrimSpace(w.Name)), key) }
	if !slices.ContainsFunc(r.req.Columns, within) {
		r.skip()
		return
	}
	r.flatten([]byte(key), func(name []byte) {
		if r.req.All && !r.req.names(string(name)) {
			r.skip()
			return
		}
		r.read(r.scanner, string(name), row)
	})
}
