package auroc

import "fmt"

// Curve returns the corners of the ROC curve from (0, 0) to (1, 1): the false- and true-positive rates
// as the threshold falls. Scores tied across the classes make a diagonal segment.
func (r *ROC) Curve() (fpr, tpr []float64) {
	n, m := len(r.negatives), len(r.positives)
	fpr, tpr = []float64{0}, []float64{0}
	var last [2]int
	for i, j := n, m; i > 0 || j > 0; {
		var threshold float64
		if j == 0 || i > 0 && r.negatives[i-1] > r.positives[j-1] {
			threshold = r.negatives[i-1]
		} else {
			threshold = r.positives[j-1]
		}
		var step [2]int
		for ; i > 0 && r.negatives[i-1] == threshold; i-- {
			step[0]++
		}
		for ; j > 0 && r.positives[j-1] == threshold; j-- {
			step[1]++
		}
		if len(fpr) > 1 && step[0]*last[1] == step[1]*last[0] { // no corner between the two steps
			fpr, tpr = fpr[:len(fpr)-1], tpr[:len(tpr)-1]
		}
		fpr, tpr, last = append(fpr, float64(n-i)/float64(n)), append(tpr, float64(m-j)/float64(m)), step
	}
	return fpr, tpr
}

// Recall returns the highest true-positive rate of any threshold whose false-positive rate is at most
// fpr. It does not interpolate between thresholds. It is an error unless fpr lies in [0, 1].
func (r *ROC) Recall(fpr float64) (float64, error) {
	if !(fpr >= 0 && fpr <= 1) {
		return 0, fmt.Errorf("the false-positive rate is %v; it must lie in [0, 1]", fpr)
	}
	n := len(r.negatives)
	allowed := int(fpr * float64(n) * (1 + 1e-12)) // 0.29 of 100 is 29, though 0.29 × 100 is just under it
	if allowed >= n {
		return 1, nil
	}
	_, missed := bracket(r.positives, r.negatives[n-1-allowed])
	return float64(len(r.positives)-missed) / float64(len(r.positives)), nil
}
