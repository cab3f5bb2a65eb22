package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySlowWorkIsShown(t *testing.T) {
	for work, want := range map[time.Duration]string{
		900 * time.Millisecond:  "",
		1050 * time.Millisecond: "\rreading [============            ]  50% 1s\x1b[K\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) { // on a simulated clock
			var out strings.Builder
			m := Start(&out)
			m.Set("reading", 0.5)
			time.Sleep(work)
			if m.Stop(); out.String() != want {
				t.Errorf("after %v: %q, want %q", work, out.String(), want)
			}
		})
	}
}
