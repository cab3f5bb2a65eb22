package source

import (
	"fmt"
	"strconv"
)

// The limits on any input. They lie well above real files, and docs/input.md states them.
const (
	maxBytes   = 16 << 30  // of a stream, and of what one file decompresses to
	MaxRecord  = 512 << 20 // bytes in one line of a table or one sample of a log
	MaxCell    = 16 << 20  // bytes in one cell that is read
	MaxName    = 64 << 10  // bytes in the name of a nested column
	MaxColumns = 100_000
	MaxDepth   = 200       // levels of nesting
	MaxRows    = 1<<31 - 1 // a table counts rows in an int32

	// Beyond freeBytes, a file may decompress to maxRatio times its own size. This refuses a small
	// file that would fill the disk long before maxBytes does.
	FreeBytes = 256 << 20
	MaxRatio  = 500
)

// ExpansionLimit returns the most that size compressed bytes may decompress to.
func ExpansionLimit(size int64) int64 { return min(maxBytes, FreeBytes+MaxRatio*size) }

// FreeCells is how many cells a table may have, however few are given. Tests shrink it.
var FreeCells int64 = 1 << 24

// CheckDensity refuses a table that a few given cells would blow up into a great many empty or repeated ones.
func CheckDensity(rows, columns, given int) error {
	const perGiven = 50
	if int64(rows)*int64(columns) > FreeCells+perGiven*int64(given) {
		return fmt.Errorf("%d rows by %d columns, nearly all empty or repeated, are past the limit; "+
			"save only the columns that you need", rows, columns)
	}
	return nil
}

// What a file past a limit is told.
var (
	ErrTooManyColumns = fmt.Errorf("there are more than %d columns, the limit; save only those that you need",
		MaxColumns)
	ErrTooManyRows = fmt.Errorf("there are more than %d rows, the limit; analyse a part at a time", MaxRows)
	ErrLongName    = fmt.Errorf("the name of a nested value is longer than %d KiB, the limit; shorten the keys",
		MaxName>>10)
	ErrLongCell = fmt.Errorf("a cell is longer than %s, the limit; leave this column out", ByteSize(MaxCell))
)

// ByteSize writes a limit for a message.
func ByteSize(n int64) string {
	if n >= 1<<30 {
		return strconv.FormatInt(n>>30, 10) + " GiB"
	}
	return strconv.FormatInt(n>>20, 10) + " MiB"
}
