package items

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A line is a prompt of a file that holds nothing else.
type line struct {
	text   string
	number int
}

func textLines(text []byte) (lines []line) {
	for i, prompt := range strings.Split(string(text), "\n") {
		if prompt = strings.TrimSpace(prompt); prompt != "" {
			lines = append(lines, line{prompt, i + 1})
		}
	}
	return lines
}

// belowHeader returns the lines below one of the first that names a column of prompts. Those above it are titles.
func belowHeader(lines []line) (below []line, found bool) {
	const mostTitles = 5
	at := slices.IndexFunc(lines[:min(len(lines), mostTitles+1)], func(l line) bool {
		return slices.Contains(promptColumns, strings.TrimSuffix(strings.ToLower(l.text), "s"))
	})
	if at < 0 {
		return nil, false
	}
	isFiller := func(l line) bool { return l.text == "```" || l.text == lines[at].text } // from a chat, and from cat
	return slices.DeleteFunc(slices.Clone(lines[at+1:]), isFiller), true
}

// oneColumn returns the cells of a text whose header is a column of prompts and no more. Such a file
// has no separator, so people and spreadsheets leave its commas unquoted.
func oneColumn(text []byte) (cells []line, is bool) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = '\x1f'
	for {
		row, err := reader.Read()
		if err != nil { // a stray quote is left for the reader of tables to explain
			cells, is = belowHeader(cells)
			return cells, is && errors.Is(err, io.EOF)
		}
		if number, _ := reader.FieldPos(0); strings.TrimSpace(row[0]) != "" {
			cells = append(cells, line{strings.TrimSpace(row[0]), number})
		}
	}
}

// total knows the line with which people close a list, such as "Total: 120" or "120 prompts in all".
var total = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*(((grand |sub)?totals?|count|sum|gesamt|summe)( of)?( [a-z]+s)?` +
		`\W*(\d+( [a-z]+s)?)?` +
		`|\d+ (prompts|items|questions|rows|lines)( (in )?(all|total))?)\W*$`)
})

// refuseTitles refuses a first or last line that is set off from a list which has no other gap, or is a comment.
func refuseTitles(path string, lines []line) error {
	last := len(lines) - 1
	if last < 0 {
		return nil
	}
	var gaps []int // the lines after them
	for i := 1; i <= last; i++ {
		if lines[i].number > lines[i-1].number+1 {
			gaps = append(gaps, i)
		}
	}
	isNearEnd := func(i int) bool { return i == last || i == 1 || i == 2 && last > 6 }
	inner := slices.DeleteFunc(slices.Clone(gaps), isNearEnd)
	var odd int
	isComment := strings.HasPrefix(lines[0].text, "# ") && !strings.HasPrefix(lines[last].text, "#") ||
		lines[last].text == "```"
	switch isList := last > 2 && len(inner) == 0 && 2*len(gaps) < last; {
	case isList && len(gaps) > 0 && gaps[0] < last, isComment:
		odd = 0
	case isList && len(gaps) > 0:
		odd = last
	default:
		return nil
	}
	return fmt.Errorf("%s:%d: %.40q looks like a title or a note, and would be asked as a prompt; "+
		"remove it, or if it is one, put it among the others", path, lines[odd].number, lines[odd].text)
}

func refuseTotal(place, text string) error {
	if !total().MatchString(text) {
		return nil
	}
	return fmt.Errorf("%s: %.40q looks like a total, and would be asked as a prompt; remove it", place, text)
}

// bare makes items of a file that holds nothing but prompts.
func bare(path string, lines []line, layout Layout) ([]Item, error) {
	if layout.Completed {
		return nil, fmt.Errorf("%s has only prompts; %s", path, completionsAdvice)
	}
	if layout.Keyed || layout.Columns != nil {
		return nil, fmt.Errorf("%s has only prompts, and this study needs other columns too; "+
			"save it as CSV or JSON Lines", path)
	}
	read := make([]Item, len(lines))
	for i, l := range lines {
		isEnd := (i == 0 || i == len(lines)-1) && !layout.AsFirstRead
		if err := refuseTotal(fmt.Sprintf("%s:%d", path, l.number), l.text); isEnd && err != nil {
			return nil, err
		}
		read[i].Question = l.text
	}
	return read, nil
}
