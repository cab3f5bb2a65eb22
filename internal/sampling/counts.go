package sampling

import (
	"fmt"
)

// Counts say how many like items each value stands for. Nil means one each.
type Counts []int

// At returns the count of value i.
func (c Counts) At(i int) float64 {
	if c == nil {
		return 1
	}
	return float64(c[i])
}

// Total returns how many items n values stand for.
func (c Counts) Total(n int) (total float64) {
	if c == nil {
		return float64(n)
	}
	for _, count := range c {
		total += float64(count)
	}
	return total
}

// CheckCopies refuses counts that are too large for Copies, which only a bootstrap needs at such sizes.
func (c Counts) CheckCopies() error {
	const most = 5_000_000
	if total := c.Total(0); total > most {
		return fmt.Errorf("the counts add up to %.0f, and a bootstrap takes at most %d; use the default interval",
			total, most)
	}
	return nil
}

// Copies returns each value as many times as it counts. It returns x itself if that or the counts are nil.
func Copies[T any](x []T, counts Counts) []T {
	if x == nil || counts == nil {
		return x
	}
	copies := make([]T, 0, int(counts.Total(0)))
	for i, count := range counts {
		for range count {
			copies = append(copies, x[i])
		}
	}
	return copies
}
