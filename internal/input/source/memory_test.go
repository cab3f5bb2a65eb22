package source

import (
	"runtime"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

func TestRowsAreHeldToTheMemory(t *testing.T) {
	if room := memoryRoom(); room < 64<<20 {
		t.Fatalf("this system is said to have %d bytes", room)
	}
	defer func(system func() int64) { memoryRoom = system }(memoryRoom)
	memoryRoom = func() int64 { return 2 << 30 }
	q := Query{Request: Request{Work: 24}}
	if err := q.CheckRows(5e6); err != nil {
		t.Error(err)
	}
	if err := q.CheckRows(168e6); err == nil || !strings.Contains(err.Error(), "2048 MiB") {
		t.Errorf("168 million rows gave %v", err)
	}
}

func TestRoomIsReservedOnlyIfThereIsMemoryForIt(t *testing.T) {
	defer func(system func() int64) { memoryRoom = system }(memoryRoom)
	for room, want := range map[int64]bool{32 << 20: false, 2 << 30: true} {
		memoryRoom = func() int64 { return room }
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		(&Source{Size: 3e6}).Reserve(table.NumberColumn("x", []float64{1}), 1)
		runtime.ReadMemStats(&after)
		if got := after.TotalAlloc-before.TotalAlloc > 8*3e6; got != want {
			t.Errorf("in %d bytes, reserved is %t", room, got)
		}
	}
}
