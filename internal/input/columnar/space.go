package columnar

import "github.com/sbstat/sbstat/internal/memory"

// A Space lends the memory into which one chunk after another is decoded. Left to the collector, that would double
// what a command takes from the system. The zero Space is ready, and a nil one allocates just what is asked for.
type Space struct {
	block      []byte
	kept, used int
}

const slack = 64

// Take returns n bytes of any content, and the spare capacity with which Decode is fastest.
func (s *Space) Take(n int64) []byte {
	if s == nil {
		return memory.Zeros[byte](int(n))
	}
	const largest, aligned = 32 << 20, 64
	size := (int(n) + slack + aligned - 1) &^ (aligned - 1)
	if size > len(s.block)-s.used {
		*s = Space{block: memory.Zeros[byte](max(size, min(4*max(size, len(s.block)), largest)))}
	}
	s.used += size
	return s.block[s.used-size : s.used : s.used][:n]
}

// Release takes back what has been lent since the last call, unless it is to be kept.
func (s *Space) Release(keep bool) {
	if keep {
		s.kept = s.used
	}
	s.used = s.kept
}
