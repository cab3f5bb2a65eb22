package figure

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// Relabelled returns the figure with change applied to each label and caption.
func Relabelled(f plots.Figure, change func(string) string) plots.Figure {
	return rewritten(f, change, change)
}

// rewritten returns a copy of the figure, whose panels may be changed freely.
func rewritten(f plots.Figure, label, caption func(string) string) plots.Figure {
	f.Title, f.Caption, f.Panels = label(f.Title), caption(f.Caption), slices.Clone(f.Panels)
	for i := range f.Panels {
		p := &f.Panels[i]
		p.Title, p.Caption = label(p.Title), caption(p.Caption)
		p.Series, p.Rules, p.Strips = slices.Clone(p.Series), slices.Clone(p.Rules), slices.Clone(p.Strips)
		for j, s := range p.Series {
			p.Series[j].Name, p.Series[j].IntervalName = label(s.Name), label(s.IntervalName)
		}
		for j, r := range p.Rules {
			p.Rules[j].Name = label(r.Name)
		}
		for j, s := range p.Strips {
			p.Strips[j].Name = label(s.Name)
		}
		axes := []*plots.Axis{&p.X, &p.Y}
		if p.Heatmap != nil {
			p.Heatmap = new(*p.Heatmap)
			axes = append(axes, &p.Heatmap.Scale)
		}
		for _, axis := range axes {
			axis.Label, axis.Categories = label(axis.Label), slices.Clone(axis.Categories)
			for c, category := range axis.Categories {
				axis.Categories[c] = label(category)
			}
		}
	}
	return f
}

// A Rename puts New in place of Old, which is a name as the data spells it or any words of a label.
type Rename struct{ Old, New string }

// A Renamer applies renames all at once, so that two names can trade places.
type Renamer struct {
	renames   []Rename
	spellings []spelling // the longest first
	used      []bool
}

// A spelling is one way in which a label may show the Old of a rename.
type spelling struct {
	text, new string
	of        int
	bare      bool // a number or a letter, which could as well be a part of something else
}

// NewRenamer returns a Renamer that has renamed nothing yet.
func NewRenamer(renames []Rename) *Renamer {
	r := &Renamer{renames: renames, used: make([]bool, len(renames))}
	add := func(of int, text, with string) {
		bare := isNumber(text) || len(text) == 1
		r.spellings = append(r.spellings, spelling{text, with, of, bare})
	}
	for i, rename := range renames { // as it was typed, before any other's spelling
		add(i, rename.Old, rename.New)
	}
	for i, rename := range renames {
		old := rename.Old
		forms := []string{old, signed(old), contrast(old), spoken(old), outcomeLabel(old), typeset(old)}
		if len(old) > 1 && phrase.Capital(strings.ToLower(old)) == old {
			forms = append(forms, strings.ToLower(old))
		}
		for _, text := range forms {
			add(i, text, rename.New)
			if len(text) > 1 {
				add(i, phrase.Capital(text), phrase.Capital(rename.New))
			}
		}
	}
	slices.SortStableFunc(r.spellings, func(a, b spelling) int { return cmp.Compare(len(b.text), len(a.text)) })
	return r
}

// labelPart matches what stands between the commas and dashes of a label.
var labelPart = regexp.MustCompile(`(?:[^,: ]|[,:]\S)+(?: [^,:−\- ][^,: ]*| [−-][^,: ]+)*`)

// Label renames whole words. A number or a single letter is renamed only where it names a group, alone or
// after its column: with 8=middle, "layer 8" becomes "middle", and "AUROC 0.8" stays.
func (r *Renamer) Label(text string) string {
	if len(r.spellings) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, at := range labelPart.FindAllStringIndex(text, -1) {
		words := strings.Fields(text[at[0]:at[1]])
		names := func(s spelling) bool { return s.bare && len(words) <= 2 && s.text == words[len(words)-1] }
		if i := slices.IndexFunc(r.spellings, names); i >= 0 {
			r.used[r.spellings[i].of] = true
			s, name := r.spellings[i], text[at[0]:at[1]]
			out.WriteString(r.Prose(text[done:at[0]]) + s.new)
			done = at[1]
			if len(words) == 2 && !slices.ContainsFunc(r.spellings, func(s spelling) bool { return s.text == name }) {
				r.spellings = slices.Insert(r.spellings, 0, spelling{name, s.new, s.of, false})
			}
		}
	}
	return out.String() + r.Prose(text[done:])
}

// Prose renames whole words, and the groups that Label has renamed. A number or a single letter by itself
// stays, since here it may be a result or an article.
func (r *Renamer) Prose(text string) string {
	inWord := func(c rune, _ int) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' }
	var out strings.Builder
	for at := 0; at < len(text); {
		found := slices.IndexFunc(r.spellings, func(s spelling) bool {
			rest, starts := strings.CutPrefix(text[at:], s.text)
			decimals := len(rest) > 1 && rest[0] == '.' && unicode.IsDigit(rune(rest[1]))
			return starts && !s.bare && s.text != "" && !decimals &&
				!inWord(utf8.DecodeLastRuneInString(text[:at])) && !inWord(utf8.DecodeRuneInString(rest))
		})
		if found < 0 {
			out.WriteByte(text[at])
			at++
			continue
		}
		s := r.spellings[found]
		out.WriteString(s.new)
		r.used[s.of], at = true, at+len(s.text)
	}
	return out.String()
}

// Unused returns the names that no text has held so far.
func (r *Renamer) Unused() (names []string) {
	for i, rename := range r.renames {
		if !r.used[i] {
			names = append(names, rename.Old)
		}
	}
	return names
}

// Whole renames a text that is one of the old names and nothing more, as suits the cells of a table.
func (r *Renamer) Whole(text string) string {
	i := slices.IndexFunc(r.renames, func(rename Rename) bool { return rename.Old == text })
	if i < 0 {
		return text
	}
	r.used[i] = true
	return r.renames[i].New
}
