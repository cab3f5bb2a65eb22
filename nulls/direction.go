package nulls

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/random"
)

// Direction fills v with a vector of length norm that points in a uniformly random direction. The
// direction depends only on seed, index and len(v), so directions can be drawn in any order and in
// parallel, and asking for more leaves the earlier ones as they were.
//
// It is an error if v is empty or norm is not above 0.
func Direction[F float32 | float64](v []F, norm float64, seed uint64, index int) error {
	if len(v) == 0 {
		return errors.New("a direction needs at least one dimension")
	}
	if err := check.Positive("the norm", norm); err != nil {
		return err
	}
	stream := random.New(seed, ^index) // apart from the streams that resampling uses
	normal, squares := rand.New(&stream), 0.0
	for squares == 0 {
		for i := range v {
			v[i] = F(normal.NormFloat64())
			squares += float64(v[i]) * float64(v[i])
		}
	}
	scale := norm / math.Sqrt(squares)
	for i := range v {
		v[i] = F(float64(v[i]) * scale)
	}
	return nil
}
