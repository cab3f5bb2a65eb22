package input

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/table"
)

// summaryName knows what people call the file in which they gather a folder's results.
var summaryName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^((all|overall|totals?|combined|merged)([_ -]?(results|scores|runs))?` +
		`|(.*[_ -])?(summary|aggregated?)([_ -].*)?)$`)
})

func isSummaryFile(src *source.Source) bool {
	name := filepath.Base(src.Name)
	stem := name[:strings.LastIndex(strings.ToLower(name), source.KindOf(name))]
	return src.Name != src.Typed && summaryName().MatchString(stem)
}

// refuseSummaryFile keeps a folder's summary from being pooled with the files that it sums up, unless --name
// has picked it.
func (f *Files) refuseSummaryFile() error {
	isData := func(src *source.Source) bool { return !isSummaryFile(src) }
	at := slices.IndexFunc(f.sources, isSummaryFile)
	if at < 0 || f.names != nil || !slices.ContainsFunc(f.sources, isData) {
		return nil
	}
	return fmt.Errorf("%s: this looks like a summary of the other files, and would be pooled with them; %s. "+
		"If it is data like theirs, add --name '*'", f.sources[at].Name, f.howToLeaveOut(isSummaryFile))
}

// howToLeaveOut says what to type so that just the sources that are not odd are read.
func (f *Files) howToLeaveOut(isOdd func(*source.Source) bool) string {
	const mostListed = 12
	var kept, odd []string
	for _, src := range f.sources {
		if name := filepath.ToSlash(src.Name); isOdd(src) {
			odd = append(odd, name)
		} else {
			kept = append(kept, name)
		}
	}
	if kept == nil { // the odd ones are sheets
		return "narrow --rows"
	}
	glob := regexp.MustCompile(`\{[^{}]*\}`).ReplaceAllString(pattern.Guess(kept, "x"), "*")
	p, err := pattern.Parse(glob)
	matches := func(path string) bool { _, ok := p.MatchPath(path); return ok }
	fits := err == nil && glob != "" && !slices.ContainsFunc(odd, matches)
	if !fits && len(kept) > mostListed {
		return fmt.Sprintf("move %s elsewhere, or name the other files", table.List(odd, 3))
	}
	if fits {
		kept = []string{glob}
	}
	folder := f.sources[0].Typed
	if f.several || f.names != nil {
		for i, path := range kept {
			parts := strings.Split(path, "*") // which the shell must see
			for k, part := range parts {
				if part != "" {
					parts[k] = option.Quote(part)
				}
			}
			kept[i] = strings.Join(parts, "*")
		}
		return "name just the others: " + strings.Join(kept, " ")
	}
	for i, path := range kept {
		if inner, err := filepath.Rel(folder, path); err == nil && !strings.HasPrefix(inner, "..") {
			path = filepath.ToSlash(inner)
		}
		kept[i] = "--name " + option.Quote(path)
	}
	return "leave it out with " + strings.Join(kept, " ")
}
