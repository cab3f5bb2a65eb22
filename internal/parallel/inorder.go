package parallel

import (
	"errors"
	"sync"
)

// A Worker does pieces of a job in scratch space of its own.
type Worker interface {
	// Prepare does piece i, at the same time as other workers do theirs.
	Prepare(i int)
	// Commit adds the piece just prepared to the result. Pieces are committed one at a time, in order.
	Commit(i int) error
}

// InOrder does n pieces on every core, and stops at the first error in the pieces' order.
func InOrder(n int, newWorker func() Worker) error {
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
	Workers(n, func() func(int) {
		w := newWorker()
		return func(i int) {
			err := errAbandoned // stands after a panic, so that no other worker waits for ever
			defer func() {
				mu.Lock()
				defer mu.Unlock()
				turn++
				if failure == nil {
					failure = err
				}
				changed.Broadcast()
			}()
			if await(0) {
				w.Prepare(i)
				if await(i) {
					err = w.Commit(i)
				}
			}
		}
	})
	return failure
}

var errAbandoned = errors.New("the work was abandoned")
