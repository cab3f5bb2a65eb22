package numeric

import (
	"fmt"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

// The expected values are integrals of the t density, by mpmath at 30 digits.
func TestStudentsTAtTheExtremes(t *testing.T) {
	const tolerance = 1e-7
	for _, c := range []struct{ t, df, tail float64 }{
		{2, 1.5, 0.112094165178026},
		{0.001, 30, 0.499604367883243},
		{12, 300, 1.15956237680807e-27},
		{2, 1e5, 0.0227514817287532},
		{0.5, 5e6, 0.308537549728028},
		{2, 5e6, 0.022750158943665},
		{10, 5e6, 7.62373973583091e-24},
	} {
		kit.Near(t, fmt.Sprint(c), UpperTail(c.t, c.df), c.tail, tolerance)
	}
	for _, c := range []struct{ level, df, t float64 }{
		{0.95, 1.3, 7.50052932556203},
		{0.999999, 2.5, 290.523061595673},
		{0.95, 99999, 1.95998770777184},
		{0.95, 100001, 1.95998770729738},
		{0.9999, 5e6, 3.8905950254821},
	} {
		kit.Near(t, fmt.Sprint(c), Critical(c.level, c.df), c.t, tolerance)
	}
}

func TestQuantileIsNumpys(t *testing.T) {
	kit.Near(t, "95th percentile", Quantile([]float64{1, 2, 4, 10}, 0.95), 9.1, kit.Exact)
}
