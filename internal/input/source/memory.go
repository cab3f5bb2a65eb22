package source

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// CheckRows refuses a number of rows that a table cannot count, or that the process has no memory to
// analyse. A reader calls it as its columns grow.
func (q *Query) CheckRows(rows int) error {
	if rows > MaxRows {
		return ErrTooManyRows
	}
	return CheckMemory(rows, q.Work)
}

// CheckMemory refuses to go on unless there is room for what the process holds to be copied as it grows,
// and for so many more bytes for each row. A program that runs out of memory cannot say why, and a small
// gzip can hold any number of rows.
func CheckMemory(rows int, each int64) error {
	if fits(rows, each) {
		return nil
	}
	if runtime.GC(); fits(rows, each) { // some of it was garbage
		return nil
	}
	return fmt.Errorf("%d rows are too many for the %d MiB of memory that sbstat may use; "+
		"analyse a part at a time, or give it more", rows, memoryRoom()>>20)
}

func fits(rows int, each int64) bool {
	const little = 16 << 20 // so that ordinary input does not pay for asking the system
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	need := 2*int64(sample[0].Value.Uint64()) + int64(rows)*each
	return need < little || need < memoryRoom()
}

// memoryRoom returns the least of the limits on the process: the machine's, its container's and ulimit's.
// It also has the collector keep garbage well within that.
var memoryRoom = sync.OnceValue(func() int64 {
	const kB, arena = 1 << 10, 64 << 20
	// Go's runtime reserves much address space that it never fills, and takes more an arena at a time.
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	unreserved := numberAfter("/proc/self/limits", "Max address space", math.MaxInt64/2) -
		kB*numberAfter("/proc/self/status", "VmSize:", 0)
	room := min(unreserved/arena*arena+int64(heap.HeapSys),
		numberAfter("/proc/self/limits", "Max data size", math.MaxInt64)-arena)
	for _, ask := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := ask(); err == nil { // an error means that there is none
			room = int64(min(uint64(max(room, 0)), limit))
		}
	}
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), room/10*7))
	return room
})

// numberAfter returns the number that follows a label in a file of Linux, if there is one.
func numberAfter(path, label string, otherwise int64) int64 {
	text, _ := os.ReadFile(path) // a system without the file sets no such limit
	found := regexp.MustCompile(label + `\s*(\d+)`).FindSubmatch(text)
	if found == nil {
		return otherwise
	}
	x, _ := strconv.ParseInt(string(found[1]), 10, 64)
	return x
}
