// Package auroc measures how well a score separates two classes.
//
// The area under the ROC curve (AUROC) is the probability that a positive item scores above a
// negative one, with ties counted half. It is never flipped to lie above 0.5. Scores tie only when
// they are equal, and infinite scores rank as the extremes. No function changes its arguments.
package auroc

import (
	"cmp"
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/stats"
)

// A ROC holds the sorted scores of two classes. Make one with New.
type ROC struct {
	negatives, positives []float64
	area                 stats.Estimate
	ties                 float64 // Σ(t³ − t) over the groups of t equal scores
}

// New sorts scores into the classes that positive gives them. It is an error if the lengths differ, a
// score is NaN or a class is empty.
func New(scores []float64, positive []bool) (*ROC, error) {
	if err := cmp.Or(check.Parallel(len(scores), len(positive)), check.Ordered(scores)); err != nil {
		return nil, err
	}
	// Negatives fill one array from the front and positives from the back, without a branch to mispredict.
	all := make([]float64, len(scores))
	front, back := 0, len(all)-1
	for i, score := range scores {
		all[front], all[back] = score, score
		step := count(positive[i])
		front, back = front+1-step, back-step
	}
	r := &ROC{negatives: all[:front], positives: all[front:]}
	if len(r.negatives) == 0 || len(r.positives) == 0 {
		return nil, fmt.Errorf("AUROC needs both classes, but there are %d negatives and %d positives",
			len(r.negatives), len(r.positives))
	}

	classes := [2][]float64{r.negatives, r.positives}
	var wins, squares, ties [2]float64
	each(len(all), func(c int) { numeric.Sort(classes[c]) })
	each(len(all), func(c int) { wins[c], squares[c], ties[c] = place(classes[c], classes[1-c]) })
	m, n := float64(len(r.positives)), float64(len(r.negatives))
	r.area = stats.Estimate{
		Value: wins[1] / (m * n),
		SE:    math.Sqrt(squares[1]/(n*n)/(m*(m-1)) + squares[0]/(m*m)/(n*(n-1))),
		DF:    math.Inf(1),
	}
	r.ties = ties[0] + ties[1]
	return r, nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// each runs do for both classes, at the same time if n items are worth it.
func each(n int, do func(class int)) {
	if n < 1<<15 {
		do(0)
		do(1)
		return
	}
	parallel.For(2, do)
}

// place counts, for each score of own, the scores of other below it, ties half. It returns the total
// of those counts, their sum of squares about their mean, and own's share of Σ(t³ − t).
func place(own, other []float64) (wins, squares, ties float64) {
	var shift, sum float64 // counts are taken about the median one, which keeps the squares accurate
	shift = placement(other, own[len(own)/2])
	below := 0
	for start, end := 0, 0; start < len(own); start = end {
		score := own[start]
		for end++; end < len(own) && own[end] == score; {
			end++
		}
		// Most steps are short, and taking four at a time spares the processor a guess at each.
		for below+4 <= len(other) {
			next := other[below : below+4]
			step := count(next[0] < score) + count(next[1] < score) + count(next[2] < score) + count(next[3] < score)
			if below += step; step < 4 {
				break
			}
		}
		for below < len(other) && other[below] < score {
			below++
		}
		upTo := below
		for upTo < len(other) && other[upTo] == score {
			upTo++
		}
		k, d := float64(end-start), float64(below+upTo)/2-shift
		tied := k + float64(upTo-below)
		sum, squares, ties = sum+k*d, squares+k*d*d, ties+k*(tied*tied-1)
	}
	n := float64(len(own))
	return sum + n*shift, max(0, squares-sum*sum/n), ties
}

// Area returns the AUROC with the standard error of DeLong, DeLong and Clarke-Pearson (1988), which is
// NaN if a class has one item. The estimate's Interval is DeLong's: it can leave [0, 1] and covers too
// little near either end, where LogitInterval does better.
func (r *ROC) Area() stats.Estimate { return r.area }

// Sizes returns the number of items in each class.
func (r *ROC) Sizes() (negatives, positives int) { return len(r.negatives), len(r.positives) }
