package source

import (
	"strings"
	"testing"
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
