package input

import "fmt"

// The limits on any input. They lie well above real files, and docs/input.md states them.
const (
	maxBytes   = 16 << 30  // of a stream, and of what one file decompresses to
	maxRecord  = 512 << 20 // bytes in one line of a table or one sample of a log
	maxCell    = 16 << 20  // bytes in one cell that is read
	maxName    = 64 << 10  // bytes in the name of a nested column
	maxColumns = 100_000
	maxDepth   = 200       // levels of nesting
	maxRows    = 1<<31 - 1 // a table counts rows in an int32

	// Beyond freeBytes, a file may decompress to maxRatio times its own size. This refuses a small
	// file that would fill the disk long before maxBytes does.
	freeBytes = 256 << 20
	maxRatio  = 500
)

// expansionLimit returns the most that size compressed bytes may decompress to.
func expansionLimit(size int64) int64 { return min(maxBytes, freeBytes+maxRatio*size) }

// checkDensity refuses a table that a few given cells would blow up into a great many empty or repeated ones.
func checkDensity(rows, columns, given int) error {
	const free, perGiven = 1 << 24, 50
	if int64(rows)*int64(columns) > free+perGiven*int64(given) {
		return fmt.Errorf("%d rows by %d columns, nearly all empty or repeated, are past the limit; save only the columns that you need", rows, columns)
	}
	return nil
}
