package source

// ChunkSize is the size of the pieces in which text is read in parallel. Tests shrink it.
var ChunkSize int64 = 512 << 10

// A Position is a place in a source, at the start of a value.
type Position struct {
	Offset int64
	Line   int
}

// A LineRun is n rows on consecutive lines.
type LineRun struct{ Line, N int }

// AddLine records a row that starts on line.
func AddLine(runs []LineRun, line int) []LineRun {
	if last := len(runs) - 1; last >= 0 && runs[last].Line+runs[last].N == line {
		runs[last].N++
		return runs
	}
	return append(runs, LineRun{line, 1})
}
