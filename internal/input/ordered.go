package input

import (
	"errors"
	"sync"

	"github.com/sbstat/sbstat/internal/parallel"
)

// A worker reads pieces of an input into scratch space of its own.
type worker interface {
	// prepare reads piece i, at the same time as other workers read theirs.
	prepare(i int)
	// commit adds the piece just prepared to the result. Pieces are committed one at a time, in order.
	commit(i int) error
}

// inOrder reads n pieces on every core, and stops at the first error in the pieces' order.
func inOrder(n int, newWorker func() worker) error {
	var (
		mu      sync.Mutex
		changed = sync.NewCond(&mu)
		turn    int
		failure error
	)
	// await blocks until piece i may be committed, and reports whether the work goes on.
	await := func(i int) bool {
		mu.Lock()
		defer mu.Unlock()
		for turn < i && failure == nil {
			changed.Wait()
		}
		return failure == nil
	}
	parallel.Workers(n, func() func(int) {
		w := newWorker()
		return func(i int) {
			err := errAbandoned // stands after a panic, so that no other worker waits for ever
			defer func() {
				mu.Lock()
				defer mu.Unlock()
				if turn++; failure == nil {
					failure = err
				}
				changed.Broadcast()
			}()
			if await(0) {
				if w.prepare(i); await(i) {
					err = w.commit(i)
				}
			}
		}
	})
	return failure
}

var errAbandoned = errors.New("reading was abandoned")
