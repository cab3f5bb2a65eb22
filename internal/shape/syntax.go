package shape

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// The limits on an expression. It also has no variables, no loop within a loop, and no function that
// repeats text, since with any of those a few nodes could take any amount of memory or time.
const (
	mostNodes    = 2000
	mostElements = 10_000  // of the lists and ranges that it makes for one row
	mostText     = 1 << 20 // bytes from replace
)

// The functions that an expression may call. Those of the library's that are left out depend on the clock,
// have no bound on their memory, or make what no cell can hold.
var (
	numberFunctions = strings.Fields("abs ceil floor round min max mean median sum log exp sqrt int float")
	otherFunctions  = strings.Fields("string len lower upper trim trimPrefix trimSuffix hasPrefix hasSuffix " +
		"indexOf replace split first last any all none count")
	arithmetic = strings.Fields("+ - * / % ^ ** < <= > >=")
	equalities = strings.Fields("== != in")
	searches   = strings.Fields("contains startsWith endsWith matches")
)

// A context is what the surroundings of a column's name say of its use.
type context int

const (
	anyhow context = iota
	asNumber
	ordered // as a number, beside <, <=, > or >=
	asText
	compared // for equality, with something that may be text
	passed   // as the result
)

// A mention is one place where an expression names a column.
type mention struct {
	name    string
	slot    *ast.Node
	context context
}

// A syntax is a parsed expression and the columns that it names.
type syntax struct {
	tree     *parser.Tree
	config   *conf.Config
	mentions []mention
}

// visitor makes an ast.Visitor of a function. It meets a node after the node's children.
type visitor func(slot *ast.Node)

func (v visitor) Visit(slot *ast.Node) { v(slot) }

// parse reads an expression, refuses what it may not hold, and finds the columns that it names.
func parse(expression string) (*syntax, error) {
	config := newConfig()
	tree, err := parser.ParseWithConfig(expression, config)
	if err != nil {
		return nil, err
	}
	ast.Walk(&tree.Node, visitor(joinName))
	contexts, callees := map[ast.Node]context{}, map[ast.Node]bool{}
	ast.Walk(&tree.Node, visitor(func(slot *ast.Node) {
		if problem := forbidden(*slot); problem != "" && err == nil {
			err = mistakeAt(expression, (*slot).Location(), "%s", problem)
		}
		if call, ok := (*slot).(*ast.CallNode); ok {
			callees[call.Callee] = true
		}
		noteContexts(*slot, contexts)
	}))
	notePassed(tree.Node, contexts)
	s := &syntax{tree: tree, config: config}
	ast.Walk(&tree.Node, visitor(func(slot *ast.Node) {
		if name, ok := (*slot).(*ast.IdentifierNode); ok && !callees[name] {
			s.mentions = append(s.mentions, mention{name.Value, slot, contexts[name]})
		}
	}))
	return s, err
}

var (
	quoted = regexp.MustCompile("`[^`]*`|" + `"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
	escape = regexp.MustCompile(`\\.`)
)

// withPatternEscapes doubles the backslashes in quotes that only a regular expression has a use for. The
// library would read \b as a backspace, and refuse \d.
func withPatternEscapes(expression string) string {
	return quoted.ReplaceAllStringFunc(expression, func(text string) string {
		return escape.ReplaceAllStringFunc(text, func(pair string) string {
			if text[0] == '`' || strings.ContainsAny(pair[1:], `\"'ntruU`) {
				return pair
			}
			return `\` + pair
		})
	})
}

// joinName makes one name of $env["odd name"], and of scores.judge, which is how nested JSON names a column.
func joinName(slot *ast.Node) {
	member, ok := (*slot).(*ast.MemberNode)
	if !ok {
		return
	}
	owner, named := member.Node.(*ast.IdentifierNode)
	property, isKey := member.Property.(*ast.StringNode)
	if named && isKey {
		owner.Value = strings.TrimPrefix(owner.Value+"."+property.Value, "$env.")
		*slot = owner
	}
}

// called returns the function that a node calls and its arguments, or an empty name.
func called(node ast.Node) (name string, arguments []ast.Node) {
	switch n := node.(type) {
	case *ast.BuiltinNode:
		return n.Name, n.Arguments
	case *ast.CallNode:
		return n.Callee.String(), n.Arguments
	}
	return "", nil
}

// forbidden says why a node may not be in an expression, or returns nothing.
func forbidden(node ast.Node) string {
	switch n := node.(type) {
	case *ast.VariableDeclaratorNode:
		return "an expression has no variables; make the value a column with an earlier --let"
	case *ast.PredicateNode:
		isLoop := func(inner ast.Node) bool {
			_, loops := inner.(*ast.PredicateNode)
			return loops
		}
		if ast.Find(n.Node, isLoop) != nil {
			return "an expression has no loop within a loop"
		}
	}
	functions := slices.Concat(numberFunctions, otherFunctions)
	if name, _ := called(node); name != "" && !slices.Contains(functions, name) {
		return fmt.Sprintf("there is no function %s; the functions are %s", name, strings.Join(functions, ", "))
	}
	return ""
}

// noteContexts records what a node says of its children.
func noteContexts(node ast.Node, contexts map[ast.Node]context) {
	switch n := node.(type) {
	case *ast.BinaryNode:
		contexts[n.Left], contexts[n.Right] = beside(n.Operator, n.Right), beside(n.Operator, n.Left)
		if list, ok := n.Right.(*ast.ArrayNode); ok {
			for _, value := range list.Nodes {
				contexts[value] = contexts[list]
			}
		}
	case *ast.SliceNode:
		contexts[n.Node], contexts[n.From], contexts[n.To] = asText, asNumber, asNumber
	case *ast.MemberNode:
		contexts[n.Node], contexts[n.Property] = asText, asNumber
	case *ast.UnaryNode:
		if slices.Contains(arithmetic, n.Operator) {
			contexts[n.Node] = asNumber
		}
	case *ast.ConditionalNode:
		contexts[n.Exp1], contexts[n.Exp2] = beside("+", n.Exp2), beside("+", n.Exp1)
	}
	name, arguments := called(node)
	for _, argument := range arguments {
		contexts[argument] = asText
		if slices.Contains(numberFunctions, name) {
			contexts[argument] = asNumber
		}
	}
}

// notePassed marks the nodes whose value may be the expression's own.
func notePassed(node ast.Node, contexts map[ast.Node]context) {
	contexts[node] = passed
	if n, ok := node.(*ast.ConditionalNode); ok {
		notePassed(n.Exp1, contexts)
		notePassed(n.Exp2, contexts)
	} else if n, ok := node.(*ast.BinaryNode); ok && n.Operator == "??" {
		notePassed(n.Left, contexts)
		notePassed(n.Right, contexts)
	}
}

// isText knows text in quotes, and what is joined to it.
func isText(node ast.Node) bool {
	if n, ok := node.(*ast.BinaryNode); ok && n.Operator == "+" {
		return isText(n.Left) || isText(n.Right)
	}
	_, ok := node.(*ast.StringNode)
	return ok
}

// beside returns the context of an operand whose operator and other operand are given.
func beside(operator string, other ast.Node) context {
	if list, ok := other.(*ast.ArrayNode); ok && len(list.Nodes) > 0 {
		other = list.Nodes[0]
	}
	switch {
	case isText(other), slices.Contains(searches, operator):
		return asText
	case slices.Contains(equalities, operator):
		return compared
	case strings.ContainsAny(operator, "<>"):
		return ordered
	case slices.Contains(arithmetic, operator):
		return asNumber
	}
	return anyhow
}

// mistakeAt returns an error that points into the expression.
func mistakeAt(expression string, at file.Location, format string, args ...any) error {
	mistake := &file.Error{Location: at, Message: fmt.Sprintf(format, args...)}
	return mistake.Bind(file.NewSource(expression))
}
