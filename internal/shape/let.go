package shape

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/table"
)

// A Let is a column that an expression makes from the others of its row.
type Let struct {
	Name, Expression string
	source           string // as the library is given it
	operands         []operand
}

// An operand is a column that an expression uses.
type operand struct {
	name    string
	context context
	at      file.Location
}

// use says how the column is best read, given whether the result is needed as text.
func (o operand) use(textResult bool) table.Use {
	if o.context == asNumber || o.context == ordered || o.context == passed && !textResult {
		return table.Number
	}
	return table.Text
}

// ParseLet reads NAME=EXPR, and finds the mistakes that need no data.
func ParseLet(text string) (Let, error) {
	name, expression, _ := strings.Cut(text, "=")
	let := Let{Name: strings.TrimSpace(name), Expression: strings.TrimSpace(expression)}
	// As in a==b and a>=1, the first = may be an operator's.
	nameless := let.Name == "" || strings.HasPrefix(expression, "=") || strings.TrimRight(name, "<>!") != name
	if nameless || let.Expression == "" {
		return Let{}, errors.New("write it as NAME=EXPR, as in 'high=score >= 50'")
	}
	let.source = withPatternEscapes(let.Expression)
	s, err := parse(let.source)
	if err != nil {
		return Let{}, fmt.Errorf("%w\nthe manual's page on shaping has the language", err)
	}
	for _, m := range s.mentions {
		let.operands = append(let.operands, operand{m.name, m.context, (*m.slot).Location()})
	}
	return let, nil
}

// String is the inverse of ParseLet.
func (let Let) String() string { return let.Name + "=" + let.Expression }

func (let Let) uses(column string) bool {
	return slices.ContainsFunc(let.operands, func(o operand) bool { return table.SameName(o.name, column) })
}

func (let Let) mistake(err error) error { return fault.Usage("--let %s: %w", let.Name, err) }

// unknown is the error for an operand that is no column. Only the earlier of all lets could have made it.
func (let Let) unknown(e *table.UnknownColumnError, all []Let) error {
	columns := slices.Clone(e.Columns)
	for _, earlier := range all {
		if earlier.String() == let.String() {
			break
		}
		columns = append(columns, earlier.Name)
	}
	advice := "text goes in quotes"
	if nearest := phrase.Nearest(e.Name, columns); nearest != "" {
		advice = "did you mean " + inExpression(nearest) + "?"
	}
	i := slices.IndexFunc(let.operands, func(o operand) bool { return table.SameName(o.name, e.Name) })
	return let.mistake(mistakeAt(let.source, let.operands[i].at,
		"no column %q (%s); the columns are %s", e.Name, advice, table.List(columns, 60)))
}

func addLets(t *table.Table, lets []Let) (*table.Table, error) {
	for _, let := range lets {
		column, err := let.evaluate(t)
		if err != nil {
			return nil, err
		}
		t = t.WithColumn(column)
	}
	return t, nil
}

// pieceRows is the work of one core at a time.
const pieceRows = 1 << 12

// evaluate computes the column in pieces, on every core.
func (let Let) evaluate(t *table.Table) (*table.Column, error) {
	columns := map[string]*values{}
	for _, o := range let.operands {
		if columns[o.name] != nil {
			continue
		}
		var err error
		if columns[o.name], err = valuesOf(t, o.name); err != nil {
			return nil, err
		}
	}
	n := t.Len()/pieceRows + 1
	pieces, errs := make([]*table.Column, n), make([]error, n)
	parallel.Workers(n, func() func(int) {
		at := &cursor{}
		run, err := let.runner(columns, at)
		return func(k int) {
			if errs[k] = err; err == nil {
				pieces[k], errs[k] = let.piece(t, run, at, k*pieceRows, min(t.Len(), (k+1)*pieceRows))
			}
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(pieces, func(piece *table.Column) bool { return piece.Use() == table.Text }) {
		for k, piece := range pieces {
			pieces[k] = piece.AsText()
		}
	}
	return table.Concat(pieces...), nil
}

// runner compiles the expression for one core, and returns what evaluates it at the cursor.
func (let Let) runner(columns map[string]*values, at *cursor) (func() (any, error), error) {
	program, err := compile(let.source, columns, at)
	if err != nil {
		return nil, let.mistake(err)
	}
	machine := vm.VM{MemoryBudget: mostElements}
	run := func() (any, error) {
		at.missing = false
		result, err := machine.Run(program, nil)
		if at.missing {
			return nil, nil
		}
		// The library passes on Go's own words where a conditional gives text a value of another type.
		if failed, ok := errors.AsType[*file.Error](err); ok && strings.HasSuffix(failed.Message, ", not string") {
			failed.Message = "this needs text, and got another kind of value; put string(…) around that"
		}
		return result, err
	}
	if len(columns) == 1 {
		run = columns[let.operands[0].name].oncePerText(at, run)
	}
	return run, nil
}

// piece computes the rows from start to end, as numbers for as long as the results are.
func (let Let) piece(t *table.Table, run func() (any, error), at *cursor, start, end int) (*table.Column, error) {
	column := table.NewColumn(let.Name, table.Number, end-start)
	for at.row = start; at.row < end; at.row++ {
		result, err := run()
		if err == nil {
			column, err = appendResult(column, result)
		}
		if err != nil {
			return nil, let.mistake(t.Errorf(at.row, "%w", err))
		}
	}
	return column, nil
}

// appendResult turns the column into text at the first result that is no number.
func appendResult(column *table.Column, result any) (*table.Column, error) {
	switch result := result.(type) {
	case nil:
		column.AddNumber(math.NaN())
	case float64:
		column.AddNumber(result)
	case int:
		column.AddNumber(float64(result))
	case bool:
		column = column.AsText()
		column.Add(strconv.FormatBool(result))
	case string:
		column = column.AsText()
		column.Keep(result)
		column.MarkText()
	case written:
		column = column.AsText()
		column.Add(string(result))
	default:
		return nil, errors.New("a cell holds one number, text or truth value, not a list or a map; " +
			"pick one, as with [0]")
	}
	return column, nil
}
