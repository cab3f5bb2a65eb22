// Package progress shows on a terminal how far slow work has come.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A Meter draws one line, from the moment the work has taken a second. A nil Meter draws nothing.
// It is safe for concurrent use.
type Meter struct {
	out  io.Writer
	stop chan struct{}

	mu       sync.Mutex
	label    string
	fraction float64
	drawn    bool
	stopped  bool
}

// Start returns a Meter that draws on out, which should be a terminal.
func Start(out io.Writer) *Meter {
	m := &Meter{out: out, stop: make(chan struct{})}
	go func() {
		began := time.Now()
		for wait := time.Second; ; wait = 100 * time.Millisecond {
			select {
			case <-m.stop:
				return
			case <-time.After(wait):
				m.draw(time.Since(began))
			}
		}
	}()
	return m
}

// Set says what is being done, and what fraction of it is.
func (m *Meter) Set(label string, fraction float64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.label, m.fraction = label, fraction
}

func (m *Meter) draw(elapsed time.Duration) {
	const width = 24
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped || m.label == "" {
		return
	}
	fraction := 0.0
	if m.fraction > 0 { // and so not NaN
		fraction = min(1, m.fraction)
	}
	full := int(fraction * width)
	_, _ = fmt.Fprintf(m.out, "\r%s [%s%s] %3.0f%% %s\x1b[K", m.label,
		strings.Repeat("=", full), strings.Repeat(" ", width-full), 100*fraction, elapsed.Truncate(time.Second))
	m.drawn = true
}

// Stop erases the line. Nothing is drawn after it returns.
func (m *Meter) Stop() {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped {
		return
	}
	close(m.stop)
	if m.stopped = true; m.drawn {
		_, _ = io.WriteString(m.out, "\r\x1b[K")
	}
}
