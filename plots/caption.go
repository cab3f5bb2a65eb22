package plots

import (
	"slices"
	"strings"
)

// CaptionText returns the figure's caption and those of its panels as one paragraph, to print beside
// the figure. Each panel's part starts with its letter and title. A line that several panels' captions
// have in common is given once, at the end.
func (f Figure) CaptionText() string {
	var lines []string
	panelsOf := map[string][]string{}
	for i, p := range f.Panels {
		for line := range strings.SplitSeq(p.Caption, "\n") {
			if panelsOf[line] == nil {
				lines = append(lines, line)
			}
			panelsOf[line] = slices.Compact(append(panelsOf[line], letter(i)))
		}
	}
	parts := []string{f.Caption}
	for i, p := range f.Panels {
		own := slices.DeleteFunc(strings.Split(p.Caption, "\n"), func(line string) bool {
			return line == "" || len(panelsOf[line]) > 1
		})
		if len(own) > 0 && len(f.Panels) > 1 {
			parts = append(parts, "("+letter(i)+")")
			if p.Title != "" {
				parts = append(parts, p.Title+".")
			}
		}
		parts = append(parts, own...)
	}
	slices.SortStableFunc(lines, func(a, b string) int { return len(panelsOf[b]) - len(panelsOf[a]) })
	anyOwn := len(parts) > 1
	for _, line := range lines {
		switch letters := panelsOf[line]; {
		case line == "" || len(letters) == 1:
		case len(letters) == len(f.Panels) && anyOwn:
			parts, anyOwn = append(parts, "All panels:", line), false
		case len(letters) == len(f.Panels):
			parts = append(parts, line)
		default:
			parts = append(parts, "("+strings.Join(letters, ", ")+")", line)
		}
	}
	return strings.Join(strings.FieldsFunc(strings.Join(parts, " "), isBreak), " ")
}
