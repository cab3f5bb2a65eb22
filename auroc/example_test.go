package auroc_test

import (
	"fmt"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/stats"
)

var (
	scores   = []float64{0.1, 0.3, 0.4, 0.6, 0.5, 0.7, 0.8, 0.9}
	positive = []bool{false, false, false, false, true, true, true, true}
)

func ExampleROC_Area() {
	roc, _ := auroc.New(scores, positive)
	fmt.Printf("%.4f ± %.4f\n", roc.Area().Value, roc.Area().SE)
	// Output: 0.9375 ± 0.0884
}

func ExampleROC_ChanceSE() {
	roc, _ := auroc.New(scores, positive)
	fmt.Printf("%.3f\n", roc.ChanceSE())
	// Output: 0.217
}

func ExampleROC_MannWhitney() {
	roc, _ := auroc.New(scores, positive)
	fmt.Printf("%.4f\n", roc.MannWhitney(stats.Greater).P) // 2 of the 70 labellings do as well
	// Output: 0.0286
}

func ExampleROC_Curve() {
	roc, _ := auroc.New(scores, positive)
	fmt.Println(roc.Curve())
	// Output: [0 0 0.25 0.25 1] [0 0.75 0.75 1 1]
}

func ExampleROC_Recall() {
	roc, _ := auroc.New(scores, positive)
	recall, _ := roc.Recall(0.1, stats.Options{})
	fmt.Println(recall.Value)
	// Output: 0.75
}

func ExampleROC_Summary() {
	roc, _ := auroc.Design{Positive: positive, Clusters: []int{1, 2, 3, 4, 1, 2, 3, 4}}.ROC(scores)
	s, _ := roc.Summary(auroc.Default, stats.Options{})
	fmt.Printf("%.4f ± %.4f on %v df, %.2f\n", s.Value, s.SE, s.DF, s.Interval)
	// Output: 0.9375 ± 0.0962 on 3 df, {0.07 1.00}
}

func ExampleDesign_Difference() {
	length := []float64{12, 30, 18, 25, 14, 28, 22, 20}
	diff, _ := auroc.Design{Positive: positive}.Difference(length, scores, stats.Options{})
	fmt.Println(diff.Value)
	// Output: 0.4375
}

func ExampleDesign_Bootstrap() {
	ci, _ := auroc.Design{Positive: positive}.Bootstrap(scores, bootstrap.Options{Level: 0.9, Draws: stats.Draws{N: 10000, Seed: 42}})
	fmt.Println(ci)
	// Output: {0.75 1}
}
