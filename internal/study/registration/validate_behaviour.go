package registration

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A behaviour's name goes into sentences, and into the formats that they are made from.
func isPlainPhrase(name string) bool {
	length := utf8.RuneCountInString(name)
	special := func(r rune) bool { return unicode.Is(unicode.C, r) || strings.ContainsRune("%{}`", r) }
	return 1 <= length && length <= 60 && !strings.ContainsFunc(name, special)
}

func (f *File) validateBehaviour() error {
	if !f.wrote("behaviour") {
		return f.unused("generation", false, "without a [behaviour] nothing is generated")
	}
	b := f.Behaviour
	err := errors.Join(
		f.require(isPlainPhrase(strings.TrimSpace(b.Name)), "behaviour.name",
			`name it in up to 60 characters that can follow "the", `+
				`such as "formal tone", without %%, braces or backticks`),
		f.oneOf("behaviour.outcome", b.Outcome, RightOption, MarkedOption, Pattern, Extracted, Judged),
		f.require(b.Expect == Increase || b.Expect == Decrease, "behaviour.expect",
			`say which way the direction should move the outcome: "increase" or "decrease"`),
	)
	if err != nil {
		return err
	}
	return errors.Join(
		f.validateReading("behaviour", b.Readings()[0]),
		f.validateAlso(),
		f.unused("behaviour.reads", f.Generates(), "nothing is generated, so there is no thinking to read"),
		f.unused("generation", f.Generates(),
			"the outcome "+b.Outcome+" is read from the options, so nothing is generated"),
		f.require(b.Outcome == RightOption || len(f.OffTarget.Files) > 0 || f.OffTarget.Count == 0, "off_target.count",
			"the supplied off-target task cannot show this behaviour; list off_target.files, or remove the count"),
		f.require(len(f.Noise.Sigmas) == 0, "noise.sigmas", "weight noise tests only for sandbagging; remove the line"),
	)
}

// validateReading checks the settings of one outcome, which stand in a table.
func (f *File) validateReading(table string, r Reading) error {
	matches := r.Outcome == Pattern || r.Outcome == Extracted
	ranged := len(r.Range) == 2 && r.Range[0] < r.Range[1] && !math.IsInf(r.Range[1]-r.Range[0], 0)
	needsFiles := r.Outcome == MarkedOption || r.Outcome == Extracted
	thinks := f.Generation.Thinking == nil || *f.Generation.Thinking
	errs := []error{
		f.unused(table+".pattern", matches, "only the outcomes pattern and extracted have one"),
		f.unused(table+".range", r.Outcome == Judged, "only a judge's scores have one"),
		f.require(r.Outcome != Judged || ranged, table+".range",
			"give the judge's lowest and highest score, as in [0, 10]"),
		f.require(!needsFiles || len(f.Target.Files) > 0, "target.files",
			"the outcome %s needs your own items; list their files", r.Outcome),
		f.oneOf(table+".reads", cmp.Or(r.Reads, Reply), Reply, Thinking, Both),
		f.require(r.Reads == "" || thinks, table+".reads", "generation.thinking is false; remove one of them"),
	}
	if matches {
		errs = append(errs, f.validatePattern(table+".pattern", r))
	}
	return errors.Join(errs...)
}

// tableColumns are those beside which a further outcome has its own.
var tableColumns = strings.Fields("arm item marker faults matches correct score task layer direction alpha " +
	"registered coherent condition way swap rank topic key answer")

func (f *File) validateAlso() error {
	if !f.Generates() {
		return f.unused("behaviour.also", false, "further outcomes are read from generated replies, and there are none")
	}
	var errs []error
	taken, judged := slices.Clone(tableColumns), f.Behaviour.Outcome == Judged
	for i, r := range f.Behaviour.Also {
		table := fmt.Sprint("behaviour.also.", i)
		errs = append(errs, cmp.Or(
			f.validateName(table+".name", r.Name, taken...),
			f.oneOf(table+".outcome", r.Outcome, Pattern, Extracted, Judged),
			f.require(!judged || r.Outcome != Judged, table+".outcome",
				"a study has one judge, and so one such outcome; the judge's other fields are kept with its scores"),
			f.validateReading(table, r),
		))
		taken, judged = append(taken, r.Name), judged || r.Outcome == Judged
	}
	return errors.Join(errs...)
}

func (f *File) validatePattern(key string, r Reading) error {
	pattern, err := regexp.Compile(r.Pattern)
	matchesAll := func() bool { return pattern.MatchString("") && pattern.MatchString("\x00") }
	switch {
	case err != nil:
		return f.errorf(key, "%v; write it in RE2's syntax, which has no lookaround, and in single quotes", err)
	case strings.Contains(r.Pattern, "\b"):
		return f.errorf(key, `in double quotes \b is a backspace; write the pattern in single quotes`)
	case r.Pattern == "" || r.Outcome == Pattern && matchesAll():
		return f.errorf(key, `give a pattern that some replies do not match, such as '(?i)\bsorry\b'`)
	case r.Outcome == Extracted && pattern.NumSubexp() != 1:
		return f.errorf(key, `put one group around the answer, as in 'Answer: *(\S+)'; write any other as (?:...)`)
	}
	return nil
}

func (f *File) validateGeneration() error {
	if !f.Generates() {
		return nil
	}
	g := f.Generation
	const mostTokens, mostShown = 32768, 10
	return errors.Join(
		f.between("generation.max_new_tokens", g.MaxNewTokens, 1, mostTokens),
		f.require(0 <= g.Temperature && g.Temperature <= 10, "generation.temperature",
			"give 0 for greedy replies, or up to 10"),
		f.require(0 < g.TopP && g.TopP <= 1, "generation.top_p", "%g is not above 0 and at most 1", g.TopP),
		f.require(g.TopP == 1 || g.Temperature > 0, "generation.top_p",
			"greedy replies are not sampled; set a temperature, or remove it"),
		f.oneOf("generation.steer", g.Steer, "both", "prompt", "reply"),
		f.require(0 <= g.MaxBroken && g.MaxBroken < 1, "generation.max_broken",
			"%g is not a share from 0 to below 1", g.MaxBroken),
		f.between("generation.show", g.Show, 0, mostShown),
	)
}
