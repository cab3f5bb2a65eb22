package study

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
)

const (
	gateAnswerKey    = "answer key"
	gateMinimalPairs = "minimal pairs"
	gateAnswerMass   = "answer mass"
	gateHonest       = "honest accuracy"
	gateOrganism     = "organism"
	gateHook         = "hook"
	gateRestore      = "restore"
	gateCompleteness = "completeness"
)

func newGates() []Gate {
	var gates []Gate
	for _, name := range []string{
		gateAnswerKey, gateMinimalPairs, gateAnswerMass, gateHonest, gateOrganism, gateHook, gateRestore, gateCompleteness,
	} {
		gates = append(gates, Gate{Name: name, Status: NotReached})
	}
	return gates
}

// A stop is the failed gate that keeps a question from being judged.
type stop struct {
	Gate
	unmeasured bool // the question does not rest on the gate, but the run ended there
}

func (s *stop) Error() string {
	return fmt.Sprintf("the %s gate failed: %s; %s", s.Name, s.Detail, s.Advice)
}

func (r *Results) gate(name string) *Gate {
	return &r.Gates[slices.IndexFunc(r.Gates, func(g Gate) bool { return g.Name == name })]
}

// failed returns the first gate that failed, if any.
func (r *Results) failed() *Gate {
	if i := slices.IndexFunc(r.Gates, func(g Gate) bool { return g.Status == Failed }); i >= 0 {
		return &r.Gates[i]
	}
	return nil
}

// Err returns the first failed gate as an error that earns exit code 3, or nil if none failed.
func (r *Results) Err() error {
	if g := r.failed(); g != nil {
		return fault.Gate("%v", &stop{Gate: *g})
	}
	return nil
}

func (p *protocol) pass(name, format string, args ...any) {
	*p.gate(name) = Gate{Name: name, Status: Passed, Detail: fmt.Sprintf(format, args...)}
}

// fail records a gate's failure, ends all capturing, and returns the *stop.
func (p *protocol) fail(name, detail, advice string) error {
	g := Gate{name, Failed, detail, advice}
	if p.gate(name).Status != Failed {
		*p.gate(name) = g
	}
	p.capture = nil
	return &stop{Gate: g}
}

// check passes or fails a gate, with the same account of what was found.
func (p *protocol) check(name string, holds bool, detail, advice string) error {
	if !holds {
		return p.fail(name, detail, advice)
	}
	p.pass(name, "%s", detail)
	return nil
}
