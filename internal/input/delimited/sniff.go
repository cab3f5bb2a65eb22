package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/charset"
	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
)

// A sample is the first rows of delimited text, as one dialect splits them. Empty rows are left out.
type sample struct {
	dialect
	rows   [][]string
	ends   []int // the offset after each row
	lines  []int // the number of lines up to there
	strays int
	err    error // why there are no more rows, if the text goes on
}

const (
	sampleBytes  = 128 << 10
	sampleCells  = 128 << 10 // that are not empty
	dialectRows  = 100
	fewestSample = 8 // rows: a sample of long rows grows until it has this many
)

// sniffDelimited finds the dialect, and returns the first rows in it.
func sniffDelimited(src *source.Source) (*sample, error) {
	for size := int64(sampleBytes); ; size *= 8 {
		buf, err := src.Bytes(0, min(size, src.Size, source.MaxRecord))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", src.Name, err)
		}
		start := splitter{buf: buf, final: int64(len(buf)) == src.Size}
		if src.StartsWith(charset.BOM) {
			start.pos = len(charset.BOM)
		}
		if !start.declaredDelimiter() {
			start.dialect = bestDialect(start)
		}
		s := takeSample(start, grid.SampleRows)
		short := errors.Is(s.err, errShortBuffer)
		switch {
		case short && len(s.rows) < fewestSample && size < source.MaxRecord:
			continue
		case len(s.rows) > 0 && int64(s.ends[0]) == src.Size && !bytes.ContainsAny(buf, "\r\n"):
			s.err = errors.New("the input ends before its first line does; it is cut short, or is not a table")
		case len(s.rows) > 0:
			return s, nil
		case short:
			s.err = errLongRecord
		case s.err == nil:
			s.err = errors.New("the input is empty; check the step that wrote it")
		}
		return nil, fmt.Errorf("%s:1: %w", src.Name, s.err)
	}
}

// declaredDelimiter takes Excel's first line "sep=;", if it is there.
func (s *splitter) declaredDelimiter() bool {
	line := s.buf[s.pos:]
	end := bytes.IndexAny(line, "\r\n")
	if end < 0 {
		return false
	}
	line = bytes.Trim(line[:end], `"`)
	if len(line) != len("sep=;") || !ascii.HasPrefixFold(line, "sep=") {
		return false
	}
	s.delimiter, s.pos = line[4], s.pos+end
	return true
}

func takeSample(s splitter, most int) *sample {
	out := &sample{dialect: s.dialect}
	filled := 0
	for s.pos < len(s.buf) && len(out.rows) < most && filled < max(sampleCells, fewestSample*len(s.fields)) {
		out.err = s.next()
		if out.err != nil {
			break
		}
		if s.isBlank() {
			continue
		}
		out.rows, out.ends, out.lines = append(out.rows, s.row()), append(out.ends, s.pos), append(out.lines, s.lines)
		filled += grid.Filled(out.rows[len(out.rows)-1])
	}
	out.strays = s.strays
	return out
}

// bestDialect tries each dialect on the first rows. Of equally good ones the earlier wins, since
// commas are likelier than tabs or semicolons to be part of a cell.
func bestDialect(start splitter) dialect {
	best, bestFit := dialect{delimiter: ','}, 0.0
	present := slices.DeleteFunc([]byte("\t;,| "), func(b byte) bool { return bytes.IndexByte(start.buf, b) < 0 })
	hasEscapes := bytes.Contains(start.buf, []byte(`\"`))
	if string(present) == "," && !hasEscapes { // there is no other to try
		present = nil
	}
	for _, delimiter := range present {
		if delimiter == ' ' && bestFit > 0.5 {
			continue
		}
		for _, backslash := range []bool{false, true} {
			if backslash && !hasEscapes {
				continue
			}
			start.dialect = dialect{delimiter, backslash}
			if fit := takeSample(start, dialectRows).fit(); fit > bestFit {
				best, bestFit = start.dialect, fit
			}
		}
	}
	if best.delimiter == ',' && start.holdsOneDecimalColumn() {
		best.delimiter = '\t'
	}
	return best
}

// fit scores how much the sample looks like a table of several columns, from 0 to 1.
func (s *sample) fit() float64 {
	if len(s.rows) == 0 {
		return 0
	}
	at := grid.FindHeader(s.rows)
	header, body := s.rows[at], s.rows[at+1:]
	body = slices.DeleteFunc(body, func(row []string) bool { return slices.Equal(row, header) })
	width, fit := len(header), 1.0
	if grid.HasRowNames(header, body) {
		width, fit = width+1, 0.9
	}
	if width < 2 {
		return 0
	}
	even := 1
	for _, row := range body {
		if len(row) == width || len(row) > width && grid.Filled(row[width:]) == 0 {
			even++
		}
	}
	// Words with spaces between them are a table only if they are a perfect one, with numbers.
	if s.delimiter == ' ' && (even <= len(body) || len(body) == 0 || !slices.ContainsFunc(body[0], grid.LooksNumeric)) {
		return 0
	}
	if s.strays > 0 || errors.Is(s.err, errOpenQuote) {
		fit *= 0.8
	}
	// Rows taken for titles count a little against a dialect: another may make a header of them.
	return fit * float64(even) / (float64(1+len(body)) + float64(at)/4)
}

// holdsOneDecimalColumn tells a single column of decimal commas from R's row names 1, 2, 3, ….
func (s splitter) holdsOneDecimalColumn() bool {
	s.dialect = dialect{delimiter: '\t'}
	rows := takeSample(s, dialectRows).rows
	if len(rows) < 2 || len(rows[0]) > 1 || bytes.ContainsRune([]byte(rows[0][0]), ',') {
		return false
	}
	var cells []string
	counting := true
	for i, row := range rows[1:] {
		cells = append(cells, row[0])
		counting = counting && strings.HasPrefix(row[0], fmt.Sprintf("%d,", i+1))
	}
	return grid.HasDecimalCommas(cells) && !counting
}

// splitDecimals reports whether rows that seem to start with a name could as well be lengthened by
// an unquoted decimal comma: no number has a point, and two columns in a row hold only digits.
func splitDecimals(body [][]string) bool {
	hasPoint := func(cell string) bool { return strings.Contains(cell, ".") && grid.LooksNumeric(cell) }
	if slices.ContainsFunc(body, func(row []string) bool { return slices.ContainsFunc(row, hasPoint) }) {
		return false
	}
	isDigits := func(cell string) bool { return cell != "" && ascii.DigitRun(cell) == len(cell) }
	for i := 2; i < len(body[0]); i++ {
		fails := func(row []string) bool { return !isDigits(strings.TrimPrefix(row[i-1], "-")) || !isDigits(row[i]) }
		isLong := func(row []string) bool { return len(row[i]) > 1 }
		if !slices.ContainsFunc(body, fails) && slices.ContainsFunc(body, isLong) {
			return true
		}
	}
	return false
}
