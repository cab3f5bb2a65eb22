package source

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"sync"

	"github.com/sbstat/sbstat/internal/table"
)

// CheckRows refuses a number of rows that a table cannot count, or that the process has no memory to
// analyse. A program that runs out of memory cannot say why, and a small gzip can hold that many.
func (q *Query) CheckRows(rows int) error {
	const few = 1 << 20 // so that ordinary input does not pay for asking the system
	if rows > MaxRows {
		return ErrTooManyRows
	}
	if rows < few {
		return nil
	}
	perRow := int64(0)
	for _, want := range q.Columns {
		perRow += 8
		if want.Use == table.Text {
			perRow -= 4
		}
	}
	// The leanest analysis needs as much again as its columns, and as they grow the old ones are still held.
	const factor = 3
	if room := memoryRoom(); factor*max(perRow, 8)*int64(rows) > room {
		return fmt.Errorf("there are more than %d million rows, "+
			"too many for the %d MiB of memory that sbstat may use; "+
			"analyse a part at a time, or give it more", rows/1e6, room>>20)
	}
	return nil
}

// memoryRoom returns the least of the limits that Linux puts on the process: the machine's, its
// container's and ulimit's. Elsewhere it knows of none.
var memoryRoom = sync.OnceValue(func() int64 {
	const kB = 1 << 10
	// Go's runtime reserves much address space that it never fills, and ulimit -v counts that too.
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	reserved := min(kB*numberAfter("/proc/self/status", "VmSize:")-float64(heap.Sys), 4<<30)
	swap := numberAfter("/proc/meminfo", "SwapTotal:")
	return int64(min(
		kB*(numberAfter("/proc/meminfo", "MemTotal:")+swap),
		numberAfter("/sys/fs/cgroup/memory.max", "^"),
		numberAfter("/sys/fs/cgroup/memory/memory.limit_in_bytes", "^"),
		numberAfter("/proc/self/limits", "Max data size"),
		numberAfter("/proc/self/limits", "Max address space")-reserved,
		math.MaxInt64/2,
	))
})

// numberAfter returns the number that follows a label in a file of the system, or one too large to matter.
func numberAfter(path, label string) float64 {
	text, _ := os.ReadFile(path) // a system without the file sets no such limit
	found := regexp.MustCompile(label + `\s*(\d+)`).FindSubmatch(text)
	if found == nil {
		return math.MaxInt64
	}
	x, _ := strconv.ParseFloat(string(found[1]), 64)
	return x
}

func CheckMemory(rows int, each int64) error { return nil }
