package analysis

import (
	"errors"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

func TestGroupsSideBySideKeepTheirOrderAndTheFirstError(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const n = 200
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	var rereads atomic.Int32
	data := table.New(nil, table.TextColumn("g", names))
	data.Whole = func() (*table.Table, error) { rereads.Add(1); return data, nil }
	run := func(wrongFrom int) ([]result.Row, error) {
		_, rows, err := ByGroup(data, []string{"g"}, false, func(t *table.Table, g, _ int) (*SpearmanResult, error) {
			switch {
			case g >= wrongFrom:
				return nil, fault.Usage("group %d", g)
			case g%3 == 0:
				t.Differing(0, 0)
				return nil, errors.New("too few rows")
			}
			return &SpearmanResult{Rho: result.New("rho", "", float64(t.Origin(0)))}, nil
		})
		return rows, err
	}
	rows, err := run(n)
	if err != nil || len(rows) != n || rereads.Load() != 1 {
		t.Fatalf("%d rows after reading again %d times: %v", len(rows), rereads.Load(), err)
	}
	for g, row := range rows {
		if failed := g%3 == 0; row.Group[0] != names[g] || failed != (row.Statistic == NotAnalysed) ||
			!failed && row.Estimate != float64(g) {
			t.Errorf("group %d has the row %+v", g, row)
		}
	}
	if _, err := run(50); err == nil || err.Error() != "group 50" {
		t.Errorf("the error is %v", err)
	}
}
