package tensor

// A sweeper takes one step of a Sweep, in float64. It adds the weighted rows of earlier to sum, in order, and
// sets dots to the products of the rows of later with v. Doing both in one loop keeps memory busy throughout.
// All are as long as sum, whose length is a multiple of sweepStep above 0.
type sweeper func(sum []float64, earlier *[4][]float32, weights, dots *[4]float64, later *[4][]float32, v []float64)

const sweepStep = 16

// sweepers are those that this processor can run, the fastest first.
var sweepers = append(assemblySweepers(), sweepInGo)

// Sweep adds weight(i, rows[i]·v) × rows[i] to sum for each row in order, in float64 and on one core. That is
// a linear model's gradient, for which it reads each row from memory once where two products would read it
// twice. The rows must be finite, and as long as both vectors. Processors differ in the last digits.
func Sweep(sum []float64, rows [][]float32, v []float64, weight func(i int, dot float64) float64) {
	sweepers[0].sweep(sum, rows, v[:len(sum)], weight)
}

func (step sweeper) sweep(sum []float64, rows [][]float32, v []float64, weight func(int, float64) float64) {
	whole := len(sum) / sweepStep * sweepStep
	var earlier, later [4][]float32
	var weights, dots [4]float64
	for first := 0; first < len(rows)+4 && len(rows) > 0; first += 4 {
		for j := range later { // the last row stands in, with the weight 0, for those that are lacking
			later[j] = rows[min(first+j, len(rows)-1)][:len(sum)]
		}
		if first == 0 {
			earlier = later
		}
		if dots = [4]float64{}; whole > 0 {
			step(sum[:whole], &earlier, &weights, &dots, &later, v[:whole])
		}
		earlier, weights = later, [4]float64{}
		for j := range min(4, len(rows)-first) {
			for k := whole; k < len(sum); k++ {
				dots[j] += float64(later[j][k]) * v[k]
			}
			weights[j] = weight(first+j, dots[j])
			for k := whole; k < len(sum); k++ {
				sum[k] += weights[j] * float64(later[j][k])
			}
		}
	}
}

func sweepInGo(sum []float64, earlier *[4][]float32, weights, dots *[4]float64, later *[4][]float32, v []float64) {
	a, b, c, d := earlier[0][:len(sum)], earlier[1][:len(sum)], earlier[2][:len(sum)], earlier[3][:len(sum)]
	wa, wb, wc, wd := weights[0], weights[1], weights[2], weights[3]
	for k, total := range sum {
		sum[k] = total + wa*float64(a[k]) + wb*float64(b[k]) + wc*float64(c[k]) + wd*float64(d[k])
	}
	a, b, c, d = later[0][:len(v)], later[1][:len(v)], later[2][:len(v)], later[3][:len(v)]
	var sa, sb, sc, sd float64
	for k, w := range v {
		sa, sb, sc, sd = sa+float64(a[k])*w, sb+float64(b[k])*w, sc+float64(c[k])*w, sd+float64(d[k])*w
	}
	*dots = [4]float64{sa, sb, sc, sd}
}
