package render

import (
	"bufio"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/phrase"
)

// intervalHeading matches the end of "Swing [95% CI]", which is no link.
var intervalHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \[[\d.]+% CI\]$`) })

func writeMarkdown(w *bufio.Writer, d display) {
	escaper := strings.NewReplacer(`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
		"~", `\~`, "$", `\$`, "#", `\#`, "&", "&amp;", "<", "&lt;", ">", "&gt;")
	text := func(s string) string { return escaper.Replace(Printable(s)) }
	lines, widths := d.aligned(func(s string, numeric bool) string {
		if numeric && isFigures(s) {
			return s
		}
		if at := intervalHeading().FindStringIndex(s); at != nil {
			return text(s[:at[0]]) + s[at[0]:]
		}
		return text(s)
	})
	rule := make([]string, len(widths))
	for col, n := range widths {
		rule[col] = strings.Repeat("-", max(2, n-1)) + phrase.Either(d.numeric[col], ":", "-")
	}
	line := func(cells []string, note string) {
		put(w, "| ", strings.Join(cells, " | "), " |")
		if d.marks != nil {
			put(w, " ", note, " |")
		}
		put(w, "\n")
	}
	line(lines[0], "note")
	line(rule, "---")
	for i, cells := range lines[1:] {
		line(cells, d.mark(i))
	}
	for _, reason := range d.reasons {
		put(w, "\n", text(reason), "\n")
	}
	if d.methods != nil {
		put(w, "\n", text(strings.Join(d.methods, ". ")), ".\n")
	}
	for i, note := range d.notes {
		if i == 0 {
			put(w, "\n")
		}
		put(w, strconv.Itoa(i+1), ". ", text(note), ".\n")
	}
}
