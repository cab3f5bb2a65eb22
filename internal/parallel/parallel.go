// Package parallel spreads independent pieces of work over every core.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls do(i) once for each i in [0, n), in no particular order.
func For(n int, do func(i int)) {
	Workers(n, func() func(int) { return do })
}

// Workers is For with scratch space: each worker calls start once, and then the function that
// start returned for each of its indices. A panic in a worker is raised again in the caller.
func Workers(n int, start func() func(i int)) {
	var (
		next    atomic.Int64
		failure atomic.Pointer[any]
		workers sync.WaitGroup
	)
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if r := recover(); r != nil {
					failure.Store(&r)
					next.Store(int64(n))
				}
			}()
			do := start()
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	workers.Wait()
	if r := failure.Load(); r != nil {
		panic(*r)
	}
}
