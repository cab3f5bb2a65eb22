package shape

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/checker/nature"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/optimizer"
	"github.com/expr-lang/expr/vm"
)

// compile returns a program that reads the columns at the cursor. Each column's name becomes a call, so
// that a missing cell counts only if it is read: not in the branch that a conditional does not take.
func compile(expression string, columns map[string]*values, at *cursor) (*vm.Program, error) {
	s, err := parse(expression)
	if err != nil {
		return nil, err
	}
	for i, m := range s.mentions {
		v := columns[m.name]
		if v.mixed && m.context == ordered { // as text, 10 would come before 9
			return nil, mistakeAt(expression, (*m.slot).Location(), "%s", v.why)
		}
		function := "column " + strconv.Itoa(i)
		read, signature := v.reader(at, m.context)
		expr.Function(function, read, signature)(s.config)
		ast.Patch(m.slot, call(function))
	}
	expr.Function("suspend", at.suspend, new(func() bool))(s.config)
	expr.Function("resume", at.resume, new(func(bool, any) any))(s.config)
	expr.Function("defined", at.defined, new(func(float64) float64))(s.config)
	expr.Function("any defined", at.defined, new(func(any) any))(s.config)
	ast.Walk(&s.tree.Node, visitor(allowMissing))
	ast.Walk(&s.tree.Node, visitor(adaptText))
	ast.Walk(&s.tree.Node, visitor(s.adaptSearch))
	_ = s.check() // for the types; adaptArithmetic may mend what it objects to
	ast.Walk(&s.tree.Node, visitor(adaptArithmetic))
	_ = s.check()
	ast.Walk(&s.tree.Node, visitor(noticeUndefined))
	ast.Walk(&s.tree.Node, visitor(s.adaptContains))
	if err := s.check(); err != nil {
		for _, m := range s.mentions {
			v := columns[m.name]
			if v.why != "" && v.truths == nil && m.context != asText { // text where a number was likely meant
				return nil, fmt.Errorf("%w\n%s", err, v.why)
			}
		}
		return nil, err
	}
	ast.Walk(&s.tree.Node, visitor(lendLower))
	if err := optimizer.Optimize(&s.tree.Node, s.config); err != nil {
		return nil, err
	}
	return compiler.Compile(s.tree, s.config)
}

// check gives each node its type. The library would not look again into a call that has one.
func (s *syntax) check() error {
	ast.Walk(&s.tree.Node, visitor(func(slot *ast.Node) { (*slot).SetNature(nature.Nature{}) }))
	_, err := checker.Check(s.tree, s.config)
	return err
}

func call(function string, arguments ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
}

// allowMissing keeps a missing value that an expression asks about from making its result missing: one
// before ??, one that is compared with nil, and one that such a comparison guards, as in a == nil || a > 1.
func allowMissing(slot *ast.Node) {
	n, ok := (*slot).(*ast.BinaryNode)
	if !ok {
		return
	}
	if n.Operator == "??" || isNil(n.Right) {
		n.Left = call("resume", call("suspend"), n.Left)
	}
	if isNil(n.Left) {
		n.Right = call("resume", call("suspend"), n.Right)
	}
	guard := n.Left
	if !isGuard(guard) {
		return
	}
	switch n.Operator {
	case "&&", "and":
		ast.Patch(slot, &ast.ConditionalNode{Cond: guard, Exp1: n.Right, Exp2: &ast.BoolNode{Value: false}})
	case "||", "or":
		ast.Patch(slot, &ast.ConditionalNode{Cond: guard, Exp1: &ast.BoolNode{Value: true}, Exp2: n.Right})
	}
}

// isGuard knows a comparison with nil, and what allowMissing makes of several.
func isGuard(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.BinaryNode:
		return isNil(n.Left) || isNil(n.Right)
	case *ast.ConditionalNode:
		return isGuard(n.Cond) && (isGuard(n.Exp1) || isGuard(n.Exp2))
	}
	return false
}

func isNil(node ast.Node) bool {
	_, ok := node.(*ast.NilNode)
	return ok
}

// adaptArithmetic lets true and false count as 1 and 0 among numbers, as they do in an outcome, and lets %
// take any numbers.
func adaptArithmetic(slot *ast.Node) {
	if name, arguments := called(*slot); slices.Contains(numberFunctions, name) {
		for i := range arguments {
			truthAsNumber(&arguments[i])
		}
	}
	n, ok := (*slot).(*ast.BinaryNode)
	if !ok {
		return
	}
	hasNumber := slices.ContainsFunc([]ast.Node{n.Left, n.Right}, func(side ast.Node) bool {
		return side.Type().Kind() == reflect.Int || side.Type().Kind() == reflect.Float64
	})
	if slices.Contains(arithmetic, n.Operator) || hasNumber && (n.Operator == "==" || n.Operator == "!=") {
		truthAsNumber(&n.Left)
		truthAsNumber(&n.Right)
	}
	untyped := func(side ast.Node) bool { return side.Type().Kind() == reflect.Interface }
	isUntyped := untyped(n.Left) || untyped(n.Right)
	list, isList := n.Right.(*ast.ArrayNode)
	switch {
	case n.Operator == "in" && isList && (untyped(n.Left) || slices.ContainsFunc(list.Nodes, untyped)):
		ast.Patch(slot, call("in", n.Left, n.Right))
	case n.Operator == "%" || n.Operator == "==" && isUntyped:
		ast.Patch(slot, call(n.Operator, n.Left, n.Right))
	case n.Operator == "!=" && isUntyped:
		ast.Patch(slot, &ast.UnaryNode{Operator: "!", Node: call("==", n.Left, n.Right)})
	}
}

// noticeUndefined makes a number that is none, such as 0/0, count as a missing cell does.
func noticeUndefined(slot *ast.Node) {
	name, _ := called(*slot)
	if n, ok := (*slot).(*ast.BinaryNode); ok {
		name = n.Operator
	}
	if !slices.Contains(arithmetic, name) && !slices.Contains(numberFunctions, name) {
		return
	}
	if kind := (*slot).Type().Kind(); kind == reflect.Float64 {
		ast.Patch(slot, call("defined", *slot))
	} else if kind == reflect.Interface {
		ast.Patch(slot, call("any defined", *slot))
	}
}

// adaptText has slices count characters, and lets the text "true" equal any spelling of the truth.
func adaptText(slot *ast.Node) {
	switch n := (*slot).(type) {
	case *ast.SliceNode:
		var start, end ast.Node = &ast.IntegerNode{}, &ast.IntegerNode{Value: math.MaxInt}
		ast.Patch(slot, call("slice", n.Node, cmp.Or(n.From, start), cmp.Or(n.To, end)))
	case *ast.MemberNode:
		if _, isKey := n.Property.(*ast.StringNode); !isKey {
			ast.Patch(slot, call("element", n.Node, n.Property))
		}
	case *ast.BinaryNode:
		sides := []*ast.Node{&n.Left, &n.Right}
		if list, ok := n.Right.(*ast.ArrayNode); ok {
			sides = sides[:1]
			for i := range list.Nodes {
				sides = append(sides, &list.Nodes[i])
			}
		}
		if slices.Contains(equalities, n.Operator) && slices.ContainsFunc(sides, isTruthInQuotes) {
			for _, side := range sides {
				ast.Patch(side, call("truth", *side))
			}
		}
	}
}

// adaptSearch has a search stand in for matches, where the pattern is in quotes. The library reports a wrong one.
func (s *syntax) adaptSearch(slot *ast.Node) {
	n, ok := (*slot).(*ast.BinaryNode)
	if !ok || n.Operator != "matches" {
		return
	}
	if pattern, ok := n.Right.(*ast.StringNode); ok {
		if found, err := newSearch(pattern.Value); err == nil {
			expr.Function("matches "+pattern.Value, found.matches, new(func(string) bool))(s.config)
			ast.Patch(slot, call("matches "+pattern.Value, n.Left))
		}
	}
}

// adaptContains has a sieve stand in for contains, where the word is in quotes and is sought in text.
func (s *syntax) adaptContains(slot *ast.Node) {
	n, ok := (*slot).(*ast.BinaryNode)
	if !ok || n.Operator != "contains" || n.Left.Type().Kind() != reflect.String {
		return
	}
	if word, ok := n.Right.(*ast.StringNode); ok && word.Value != "" {
		words := newSieve([]string{word.Value}, false)
		finds := func(args ...any) (any, error) {
			text, _ := args[0].(string) // a conditional may give nil, which holds nothing
			return words.finds(text), nil
		}
		expr.Function("contains "+word.Value, finds, new(func(string) bool))(s.config)
		ast.Patch(slot, call("contains "+word.Value, n.Left))
	}
}

// lendLower spares a copy of a text that is put into lower case only to be searched. It follows the last check, whose
// errors name the function.
func lendLower(slot *ast.Node) {
	name, arguments := called(*slot)
	if !strings.HasPrefix(name, "matches ") && !strings.HasPrefix(name, "contains ") {
		return
	}
	if name, inner := called(arguments[0]); name == "lower" {
		ast.Patch(&arguments[0], call("lent lower", inner...))
	}
}

func isTruthInQuotes(slot *ast.Node) bool {
	text, ok := (*slot).(*ast.StringNode)
	return ok && (strings.EqualFold(text.Value, "true") || strings.EqualFold(text.Value, "false"))
}

func truthAsNumber(slot *ast.Node) {
	if (*slot).Type().Kind() == reflect.Bool {
		ast.Patch(slot, &ast.ConditionalNode{Cond: *slot, Exp1: &ast.FloatNode{Value: 1}, Exp2: &ast.FloatNode{}})
	}
}
