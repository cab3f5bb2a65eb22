package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// A sheet collects the rows of one study. Its first columns hold ids, which are whole numbers or doses.
type sheet struct {
	names  []string
	ids    int
	values [][]float64
	made   *table.Table
	known  map[string]idColumn // by name and length
}

// An idColumn is kept for the next study, which mostly has the same ids.
type idColumn struct {
	ids []float64
	*table.Column
}

func newSheet() *sheet { return &sheet{values: make([][]float64, 16), known: map[string]idColumn{}} }

// start empties the sheet, and names its columns. The names are split at spaces.
func (s *sheet) start(ids, measures string) {
	s.names, s.ids, s.made = strings.Fields(ids+" "+measures), len(strings.Fields(ids)), nil
	for c := range s.values {
		s.values[c] = s.values[c][:0]
	}
}

func (s *sheet) add(row ...float64) {
	for c, v := range row {
		s.values[c] = append(s.values[c], v)
	}
}

// The real direction is 0, random ones count up from it and controls down.
const control = -1

// text is how a column writes an id.
func text(column string, id float64) string {
	switch {
	case column == "condition":
		return conditions[int(id)]
	case column == "prompt": // a word for each octal digit
		return "word" + strings.Join(strings.Split(strconv.FormatInt(int64(id), 8), ""), " word")
	case column != "direction":
		return table.FormatNumber(id)
	case id > 0:
		return "rand" + strconv.Itoa(int(id))
	case id < 0:
		return "control" + strconv.Itoa(int(-id))
	}
	return "real"
}

func (s *sheet) table() *table.Table {
	if s.made != nil {
		return s.made
	}
	columns := make([]*table.Column, len(s.names))
	for c, name := range s.names {
		if c >= s.ids {
			columns[c] = table.NumberColumn(name, s.values[c])
			continue
		}
		ids, key := s.values[c], name+strconv.Itoa(len(s.values[c]))
		if !slices.Equal(s.known[key].ids, ids) {
			s.known[key] = idColumn{slices.Clone(ids), table.NewColumn(name, table.Text, len(ids))}
			column, texts := s.known[key], map[float64]string{}
			for _, id := range ids {
				if texts[id] == "" {
					texts[id] = text(name, id)
				}
				column.Add(texts[id])
			}
		}
		columns[c] = s.known[key].Column
	}
	s.made = table.New(nil, columns...).WithUnit()
	return s.made
}

// A layout puts items into clusters, and perhaps into topics that cross them.
type layout struct {
	name   string
	sizes  []int   // of the clusters
	topics int     // 0 for none
	ragged bool    // an item's topic is drawn, with the first topics far commoner than the last
	share  float64 // of the variance that lies between clusters, and again between topics
	column string  // that holds the cluster
	flag   string  // that tells a command of all this
}

func items(n int) layout {
	return layout{name: fmt.Sprint(n, " items"), sizes: []int{n}, column: "cluster"}
}

func sized(name string, sizes ...int) layout {
	return layout{name: name, sizes: sizes, share: 0.3, column: "cluster", flag: "--cluster cluster"}
}

func clusters(count, size int) layout {
	return sized(fmt.Sprintf("%d clusters of %d", count, size), slices.Repeat([]int{size}, count)...)
}

// alike makes clusters whose items mostly go together.
func alike(count, size int) layout {
	l := clusters(count, size)
	l.name, l.share = l.name+" that share 60%", 0.6
	return l
}

func crossed(count, topics, size int, share float64) layout {
	l := clusters(count, topics*size)
	l.name = fmt.Sprintf("%d × %d clusters of %d with %v%% each way", count, topics, size, 100*share)
	l.topics, l.share, l.flag = topics, share, "--cluster cluster,topic"
	return l
}

// epochs repeats each sample, and leaves the command to see that from the column's name.
func epochs(samples, repeats int, share float64) layout {
	l := clusters(samples, repeats)
	l.name = fmt.Sprintf("%d samples × %d epochs that share %v%%", samples, repeats, 100*share)
	l.share, l.column, l.flag = share, "id", ""
	return l
}

var (
	unequal  = sized("8 clusters of 2 to 60", 60, 30, 12, 8, 6, 4, 2, 2)
	oneLarge = sized("a cluster of 60 and 20 of 3", append([]int{60}, slices.Repeat([]int{3}, 20)...)...)
	twoWay   = crossed(10, 10, 2, 0.2)
	ragged   = layout{
		"12 × 8 clusters of uneven size", []int{40, 30, 20, 15, 12, 10, 8, 6, 6, 5, 4, 4}, 8, true, 0.2,
		"cluster", twoWay.flag,
	}

	oneWays = []layout{clusters(5, 20), clusters(12, 10), unequal, oneLarge, clusters(60, 4)}
	twoWays = []layout{crossed(5, 5, 4, 0.2), twoWay, crossed(6, 20, 2, 0.2), crossed(10, 10, 2, 0), ragged}
)

func sizes(ns ...int) (layouts []layout) {
	for _, n := range ns {
		layouts = append(layouts, items(n))
	}
	return layouts
}

func and(layouts []layout, more ...layout) []layout { return slices.Concat(layouts, more) }

// ids names the columns for an item's cluster and topic.
func (l layout) ids() string { return l.column + " topic " }

// An item has a place in a layout, and standard normal values of which it shares a part with its cluster and topic.
type item struct {
	i, cluster, topic float64
	z                 []float64
}

// draw returns the layout's items, with width independent values each.
func (l layout) draw(s *study, width int) (all []item) {
	normals := func(n int, variance float64) []float64 {
		z, sd := make([]float64, n*width), math.Sqrt(variance)
		for k := range z {
			z[k] = sd * s.NormFloat64()
		}
		return z
	}
	across := l.share * bit(l.topics > 0)
	topics := normals(max(1, l.topics), across)
	for cluster, size := range l.sizes {
		shared, own := normals(1, l.share), normals(size, 1-l.share-across)
		for j := range size {
			topic, z := j%max(1, l.topics), own[j*width:][:width]
			if l.ragged {
				topic = int(float64(l.topics) * math.Pow(s.Float64(), 2))
			}
			for k := range z {
				z[k] += shared[k] + topics[topic*width+k]
			}
			all = append(all, item{float64(len(all)), float64(cluster), float64(topic), z})
		}
	}
	return all
}

// over makes a design for each layout.
func over(name string, layouts []layout, effects []float64, run func(*study, layout)) (designs []design) {
	for _, l := range layouts {
		designs = append(designs, design{name + "; " + l.name, effects, func(s *study) { run(s, l) }})
	}
	return designs
}

var missing = math.NaN()

func bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func cdf(z float64) float64      { return math.Erfc(-z/math.Sqrt2) / 2 }
func quantile(p float64) float64 { return -math.Sqrt2 * math.Erfcinv(2*p) }

// blend is standard normal if a and b are, and has the correlation r with a.
func blend(r, a, b float64) float64 { return r*a + math.Sqrt(1-r*r)*b }

func flagOf(name string, x float64) string { return "--" + name + " " + table.FormatNumber(x) }
