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

// Ranges calls do for ranges that make up [0, n), for a loop that does little at each step. A short one stays on the
// caller's core.
func Ranges(n int, do func(from, to int)) {
	const size = 1 << 16
	if n <= size {
		do(0, n)
		return
	}
	For((n+size-1)/size, func(i int) { do(i*size, min((i+1)*size, n)) })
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
