package memory

import "syscall"

// A huge page must lie wholly within the advice, so that takes in the array's neighbours on Go's heap as far as the
// next such page. If the system refuses, only time is lost.
func adviseHugePages(start, size uintptr) {
	const huge = 2 << 20
	from, to := start/huge*huge, (start+size+huge-1)/huge*huge
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_HUGEPAGE)
}
