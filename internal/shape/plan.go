package shape

import (
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/table"
)

// A plan is the steps that a Spec stands for. Its Roles name the columns that the steps leave.
type plan struct {
	Spec
	early, late []Let // before and after long
	long        *lengthening
	indicators  []indicator
}

// mayBeShaped reports whether a name looks like a pattern or COL=V. It may still be a column's own.
func (r Role) mayBeShaped() bool {
	return !r.Exact && slices.ContainsFunc(r.Columns, func(name string) bool {
		return pattern.Has(name) || r.Numeric && strings.Contains(name, "=")
	})
}

// interpret makes the plan for a Spec in which not every name is a column of the header.
func interpret(spec Spec, header []string) (*plan, error) {
	p := &plan{Spec: spec, early: spec.Lets}
	p.Roles = slices.Clone(spec.Roles)
	known := slices.Clone(header)
	for _, let := range spec.Lets {
		known = append(known, let.Name)
	}
	long := &lengthening{header: header}
	for i, role := range p.Roles {
		if !role.mayBeShaped() {
			continue
		}
		p.Roles[i].Columns = nil
		for _, in := range terms(role, known) {
			var err error
			if in.column, err = long.add(role.Flag, in.column, known); err != nil {
				return nil, err
			}
			if in.values != nil {
				p.indicators = append(p.indicators, in)
			}
			p.Roles[i].Columns = append(p.Roles[i].Columns, in.name())
		}
	}
	if long.families == nil {
		return p, nil
	}

	waits := slices.IndexFunc(spec.Lets, func(let Let) bool { return slices.ContainsFunc(long.made(), let.uses) })
	if waits >= 0 {
		p.early, p.late = spec.Lets[:waits], spec.Lets[waits:]
	}
	// A pattern as loose as '{arm}' must not take the item's column for an arm.
	candidates := slices.DeleteFunc(slices.Clone(header), func(name string) bool {
		return namedBy(spec.Roles, name) || has(table.IDNames, name)
	})
	for _, let := range p.early {
		if !slices.Contains(candidates, let.Name) && !namedBy(spec.Roles, let.Name) {
			candidates = append(candidates, let.Name)
		}
	}
	p.long = long
	return p, long.match(candidates)
}

// wants returns the columns to read: those that a step or a flag needs, and no step before it makes.
func (p *plan) wants() (wants []input.Want) {
	made := map[string]table.Use{} // and how each is used
	places := map[string]int{}     // in wants
	need := func(name string, use table.Use) {
		// Of two uses, the smaller serves both.
		i, isWanted := places[name]
		if p.All {
			use = table.Text
		}
		if earlier, isMade := made[name]; isMade {
			made[name] = min(earlier, use)
		} else if isWanted {
			wants[i].Use = min(wants[i].Use, use)
		} else {
			places[name], wants = len(wants), append(wants, input.Want{Name: name, Use: use})
		}
	}
	walk := func(lets []Let) {
		for _, let := range lets {
			for _, operand := range let.operands {
				need(operand.name, operand.use(p.needsText(let.Name)))
			}
			made[let.Name] = table.Text
		}
	}

	walk(p.early)
	for _, name := range p.long.made() {
		made[name] = table.Outcome
	}
	walk(p.late)
	for _, in := range p.indicators {
		need(in.column, table.Text)
		made[in.name()] = table.Outcome
	}
	for _, role := range p.Roles {
		for _, name := range role.Columns {
			need(name, role.Use)
		}
	}
	for _, c := range p.Where {
		need(c.Column, c.Use())
	}
	if p.long == nil {
		return wants
	}
	for _, family := range p.long.families {
		use := table.Text
		if made[family.name] == table.Outcome {
			use = table.Outcome
		}
		for _, name := range family.columns {
			if name != "" {
				need(name, use)
			}
		}
	}
	return wants
}

// ids returns the columns that could give the table its unit. The input's own give way to those of --let.
func (p *plan) ids() []string {
	if !p.FindUnit {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(table.IDNames), func(name string) bool {
		return slices.ContainsFunc(p.Lets, func(let Let) bool { return table.SameName(let.Name, name) })
	})
}

// withUnit settles the unit before the table is made long. Where no id recurs, that is a line.
func (p *plan) withUnit(t *table.Table) *table.Table {
	if t = t.WithUnit(); p.long != nil {
		return t.WithLines()
	}
	return t
}

// unused returns the columns of --let that no flag or later step needs.
func (p *plan) unused() (names []string) {
	for i, let := range p.Lets {
		usedBy := func(other Let) bool { return other.uses(let.Name) }
		used := p.All || namedBy(p.Roles, let.Name) || p.letOrWhereNames(let.Name) ||
			slices.ContainsFunc(p.Lets[i+1:], usedBy) ||
			slices.ContainsFunc(p.indicators, func(in indicator) bool { return in.column == let.Name }) ||
			slices.Contains(p.long.members(), let.Name) || p.FindUnit && has(table.IDNames, let.Name)
		if !used {
			names = append(names, let.Name)
		}
	}
	return names
}

// needsText reports whether anything but a number may be asked of a column.
func (p *plan) needsText(column string) bool {
	asText := slices.DeleteFunc(slices.Clone(p.Roles), func(r Role) bool { return r.Use != table.Text })
	return !namedBy(p.Roles, column) || namedBy(asText, column) || p.letOf(column) != nil || p.letOrWhereNames(column)
}

func namedBy(roles []Role, column string) bool {
	return slices.ContainsFunc(roles, func(r Role) bool { return has(r.Columns, column) })
}

// letOf returns the first --let that uses a column, or nil.
func (p *plan) letOf(column string) *Let {
	for i, let := range p.Lets {
		if let.uses(column) {
			return &p.Lets[i]
		}
	}
	return nil
}

func (p *plan) letOrWhereNames(column string) bool {
	inWhere := slices.ContainsFunc(p.Where, func(c table.Condition) bool { return table.SameName(c.Column, column) })
	return inWhere || slices.ContainsFunc(p.late, func(let Let) bool { return let.uses(column) })
}

// isBuiltIn reports whether the readers offer a column of that name for any input.
func isBuiltIn(column string) bool { return column == "row" || column == "file" }

// has reports whether a user who types name could mean one of the columns.
func has(columns []string, name string) bool {
	return slices.ContainsFunc(columns, func(column string) bool { return table.SameName(column, name) })
}
