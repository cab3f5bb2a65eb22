package parallel

import (
	"slices"
	"testing"
)

func TestEachIndexOnce(t *testing.T) {
	counts := make([]int, 1000)
	For(len(counts), func(i int) { counts[i]++ })
	if slices.Min(counts) != 1 || slices.Max(counts) != 1 {
		t.Errorf("counts run from %d to %d", slices.Min(counts), slices.Max(counts))
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if r := recover(); r != "broken" {
			t.Errorf("recovered %v", r)
		}
	}()
	For(10, func(int) { panic("broken") })
}
