package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/table"
)

// A sheet collects the rows of one simulated study.
type sheet struct {
	names   []string
	columns [][]float64
}

func newSheet(names ...string) *sheet { return &sheet{names, make([][]float64, len(names))} }

func (s *sheet) add(values ...float64) {
	for c, v := range values {
		s.columns[c] = append(s.columns[c], v)
	}
}

// table returns the rows. The column y, and those after it, hold measurements; those before it are ids.
func (s *sheet) table() *table.Table {
	var columns []*table.Column
	for c, name := range s.names {
		if c >= slices.Index(s.names, "y") {
			columns = append(columns, table.NumberColumn(name, s.columns[c]))
			continue
		}
		column, texts := table.NewColumn(name, table.Text, len(s.columns[c])), map[float64]string{}
		for _, v := range s.columns[c] {
			text, seen := texts[v]
			if !seen {
				text = table.FormatNumber(v)
				texts[v] = text
			}
			column.Add(text)
		}
		columns = append(columns, column)
	}
	return table.New(nil, columns...)
}

// options returns the defaults with a fresh seed. 999 resamples keep the run short.
func options(r *rand.Rand, item, cluster bool) analysis.Options {
	o := analysis.Defaults()
	o.Seed, o.Resamples = r.Uint64(), 999
	if item {
		o.Item = []string{"item"}
	}
	if cluster {
		o.Cluster = "cluster"
	}
	return o
}

// A layout gives the sizes of the clusters.
type layout struct {
	name  string
	sizes []int
}

func independent(n int) layout { return layout{"n = " + table.FormatNumber(float64(n)), []int{n}} }

func (l layout) clustered() bool { return len(l.sizes) > 1 }

var clusterings = []layout{
	{"5 clusters of 20", slices.Repeat([]int{20}, 5)},
	{"12 clusters of 10", slices.Repeat([]int{10}, 12)},
	{"8 clusters of 2 to 60", []int{60, 30, 12, 8, 6, 4, 2, 2}},
	{"60 clusters of 4", slices.Repeat([]int{4}, 60)},
}

// each calls item for every item with its number, its cluster and a function that draws the item's k-th
// standard normal value, of which 30% of the variance is shared within the cluster.
func (l layout) each(r *rand.Rand, item func(i, cluster float64, normal func(k int) float64)) {
	i := 0.0
	for cluster, size := range l.sizes {
		shared := [4]float64{r.NormFloat64(), r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
		normal := func(k int) float64 {
			if !l.clustered() {
				return r.NormFloat64()
			}
			return math.Sqrt(0.3)*shared[k] + math.Sqrt(0.7)*r.NormFloat64()
		}
		for range size {
			item(i, float64(cluster), normal)
			i++
		}
	}
}

func factor(column string) table.Factor {
	return table.Factor{Column: column, Reference: "0", Other: "1"}
}

func bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func cdf(z float64) float64      { return distuv.UnitNormal.CDF(z) }
func quantile(p float64) float64 { return distuv.UnitNormal.Quantile(p) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
