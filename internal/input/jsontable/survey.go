package jsontable

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/jsonscan"
	"github.com/sbstat/sbstat/internal/input/source"
)

// A shape is a way in which JSON holds a table.
type shape uint8

const (
	noTable      shape = iota
	objectArray        // [{"a": 1}, {"a": 2}], or [1, 2]
	parallelList       // {"a": [1, 2], "b": [3, 4]}
	splitFrame         // {"columns": ["a"], "data": [[1], [2]]}
	keyedColumns       // {"a": {"0": 1, "1": 2}}
	keyedRows          // {"p": {"a": 1}, "q": {"a": 2}}
	singleRow          // {"a": 1}
	plainValue         // 1
)

// A candidate is a value that can be read as a table.
type candidate struct {
	source.Position
	path   string // as --rows names it; empty for the whole document
	above  *scope // the object that it lies in
	shape  shape
	rows   int  // of parallel arrays
	likely bool // it is not just a short list, or settings
}

// A survey finds the tables in a document, in one pass that keeps none of their cells.
type survey struct {
	*jsonscan.Scanner
	q       *source.Query
	found   []candidate          // the tables
	objects []candidate          // each of which could be one row
	top     map[string]candidate // the members of the document, up to mostCandidates
	root    candidate
	seed    maphash.Seed
}

const mostCandidates = 1000

// An outline is what a value's parent needs to know of it.
type outline struct {
	candidate
	bracket  byte // { or [, or 0 for a scalar
	length   int
	first    byte   // the first byte of an array's first element that is not null
	keys     uint64 // a hash of an object's keys, in any order
	numbered bool   // those keys are all integers
}

func surveyJSON(s *jsonscan.Scanner, q *source.Query) *survey {
	v := &survey{Scanner: s, q: q, top: map[string]candidate{}, seed: maphash.MakeSeed()}
	v.root = v.value("", nil).candidate
	return v
}

func (v *survey) value(path string, above *scope) outline {
	o := outline{candidate: candidate{Position: v.Position(), path: path, above: above}}
	inner := len(v.found)
	switch v.Peek() {
	case '[':
		v.array(&o)
	case '{':
		v.object(&o, inner)
	default:
		v.Skip()
	}
	if o.shape == noTable {
		return o
	}
	isRow := o.shape == singleRow || o.shape == parallelList
	if isRow && (len(v.objects) < mostCandidates || above == nil) {
		v.objects = append(v.objects, o.candidate)
	}
	trivial := o.shape == singleRow || o.shape == objectArray && o.length == 0
	if !trivial && (len(v.found) < mostCandidates/2 || o.likely && len(v.found) < mostCandidates) {
		v.found = slices.Insert(v.found, inner, o.candidate)
	}
	return o
}

func joinPath(parent, child string) string {
	if parent == "" {
		return child
	}
	return parent + "." + child
}

// array does not look inside the elements: a list within a row is a cell, unless --rows leads there.
func (v *survey) array(o *outline) {
	o.bracket = '['
	v.Elements(func(int) {
		o.length++
		if o.first == 0 && v.Peek() != 'n' {
			o.first = v.Peek()
		}
		v.Skip()
	})
	if o.first == '{' || o.length == 0 {
		o.shape, o.likely = objectArray, true
	}
}

// object surveys an object, whose own members' candidates will start at inner.
func (v *survey) object(o *outline, inner int) {
	o.bracket, o.numbered = '{', true
	var (
		lists          = map[int]int{} // how many arrays of scalars have each length
		nested         = map[int]int{} // how many objects hold parallel arrays of each length
		first          outline
		objects, alike int
		split          int
		isNamed        bool // a flag names a column as key.child
		inside         = &scope{Position: o.Position, parent: o.above}
	)
	v.Members(func(key string) {
		if len(o.path)+len(key) > source.MaxName {
			v.Fail(source.ErrLongName)
		}
		isTop := o.above == nil && len(v.top) < mostCandidates
		m := v.value(joinPath(o.path, key), inside)
		if isTop {
			v.top[key] = m.candidate
		}
		o.length++
		if o.length == 1 {
			first = m
		}
		o.keys += maphash.String(v.seed, key)
		o.numbered = o.numbered && ascii.DigitRun(key) == len(key)
		switch {
		case m.bracket == '{':
			objects++
			if m.keys == first.keys && m.length > 0 {
				alike++
			}
			nested[m.rows]++
			isNamed = isNamed || v.q.Reaches(key) && !v.q.Names(key)
		case m.bracket == '[' && m.shape == noTable:
			lists[m.length]++
			if key == "columns" && m.first != '[' || key == "data" && m.first == '[' {
				split++
			}
		}
	})
	switch {
	case split == 2:
		o.shape, o.likely = splitFrame, true
	case len(lists) > 0:
		o.shape, o.rows = parallelList, fullestLength(lists)
		o.likely = o.rows > 1 && lists[o.rows]+nested[o.rows] > 1
		// Nested arrays of that length are columns of this table, not tables of their own.
		isColumns := func(c candidate) bool { return c.rows == o.rows }
		v.found = append(v.found[:inner], slices.DeleteFunc(v.found[inner:], isColumns)...)
	case alike == o.length && first.numbered && o.length > 0:
		o.shape = keyedColumns
	case !isNamed && objects == o.length && (o.length > 1 && alike > 1 || o.length > 0 && o.numbered):
		o.shape = keyedRows
	case o.length > 0:
		o.shape = singleRow
	}
}

// fullestLength returns the length whose arrays hold the most cells, and the longer of two such.
func fullestLength(lists map[int]int) (best int) {
	for length, n := range lists {
		if most := best * lists[best]; length*n > most || length*n == most && length > best {
			best = length
		}
	}
	return best
}

// has reports whether the document is an object with all these members.
func (v *survey) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { _, ok := v.top[key]; return !ok })
}

// tables returns the likely tables, or else the outermost of the others.
func (v *survey) tables() []candidate {
	var likely, outermost []candidate
	for _, c := range v.found {
		if c.likely {
			likely = append(likely, c)
		}
		if n := len(outermost); n == 0 || !strings.HasPrefix(c.path, joinPath(outermost[n-1].path, "")) {
			outermost = append(outermost, c)
		}
	}
	if len(likely) > 0 {
		return likely
	}
	return outermost
}
