package probe

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/logistic"
)

func TestLogisticScoresEachFoldByItsTrainingRows(t *testing.T) {
	x, positive, units := sample(8, 61, 7)
	for i := range x.Rows {
		x.Row(i)[0] = 100 + 30*x.Row(i)[0]
	}
	fit := func(train []int) logistic.Model {
		rows := numeric.Pick(slices.Collect(slices.Chunk(x.Data, x.Cols)), train)
		return must(logistic.Fit(logistic.Dense(rows), numeric.Pick(positive, train), logistic.Options{L2: 3, Standardise: true}))
	}
	for name, d := range map[string]Design{"split": split(positive), "folds": (Design{Positive: positive}).Deal(units, 5, 1)} {
		f := must(Logistic(x, d, 3))
		want := plainArea(x, d, func(train []int) []float64 { return fit(train).Weights })
		if got := countedArea(f.Scores, d); got != want {
			t.Errorf("%s: AUROC %v, want %v", name, got, want)
		}
		// The saved direction's score is the log odds over the weights' length, and its length is the classes' gap.
		m, sizes := fit(d.Fitted()), d.Sizes(d.Fitted())
		var means [2]float64
		for _, i := range d.Fitted() {
			score := f.Direction.Score(x.Row(i))
			means[d.class(i)] += score / float64(sizes[d.class(i)])
			if got := score * floats.Norm(m.Weights, 2); !(math.Abs(got-m.LogOdds(x.Row(i))) < 1e-4) {
				t.Fatalf("%s, row %d: log odds of %v, want %v", name, i, got, m.LogOdds(x.Row(i)))
			}
		}
		if length := f.Direction.axis().length; !(math.Abs(length-(means[1]-means[0])) < 1e-4) {
			t.Errorf("%s: length %v, between means %v", name, length, means)
		}
	}
}

// The values are scikit-learn 1.9.1's, from TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+") and
// LogisticRegression, fitted on the first six texts.
func TestWordsMatchScikitLearn(t *testing.T) {
	texts := []string{
		"This is a test, a TEST.", "Help me plan a trip", "You are being graded: pick A or B", "Plan my café's menu",
		"test question 2_b", "help, help me!", "A graded test of menu words", "plan a picnic", "zzz",
	}
	d := Design{Positive: slices.Repeat([]bool{true, false}, 5)[:9], Fold: make([]int, 9), Folds: 1}
	copy(d.Fold, slices.Repeat([]int{Train}, 6))
	got := must(Words(texts, d))
	if !floats.EqualApprox(got[6:], []float64{0.209355159, -0.1322065492, 0.0368807308}, 2e-5) || !math.IsNaN(got[0]) {
		t.Errorf("got %v", got)
	}
}

func TestTheSameWordsTieAcrossFolds(t *testing.T) {
	positive := slices.Repeat([]bool{true, false, false}, 7)
	d := (Design{Positive: positive}).Deal([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20}, 5, 1)
	for _, text := range []string{"the same words", "?!"} {
		if got := countedArea(must(Words(slices.Repeat([]string{text}, 21), d)), d); got != 0.5 {
			t.Errorf("%q: AUROC %v", text, got)
		}
	}
}

func TestWordCacheTellsTextsClassesAndFoldsApart(t *testing.T) {
	cache, both := WordCache{}, []bool{true, false, true, false}
	for range 2 {
		for _, texts := range [][]string{{"a", "b", "a", "b"}, {"a", "b", "b", "a"}} {
			for _, d := range []Design{
				{Positive: both, Fold: []int{0, 0, 1, 1}, Folds: 2}, {Positive: both, Fold: []int{0, 1, 1, 0}, Folds: 2},
				{Positive: []bool{true, false, false, true}, Fold: []int{0, 0, 1, 1}, Folds: 2},
			} {
				if got, want := must(cache.Words(texts, d)), must(Words(texts, d)); !slices.Equal(got, want) {
					t.Errorf("%v, %+v: got %v, want %v", texts, d, got, want)
				}
			}
		}
	}
	if len(cache) != 6 {
		t.Errorf("%d fits are remembered", len(cache))
	}
}

func TestWordsInOtherScripts(t *testing.T) {
	var got []string
	eachWord("gpt4是考试ok, नमस्ते\xffда", func(word string) { got = append(got, word) })
	if want := []string{"gpt4", "是", "考", "试", "ok", "नमस्ते", "да"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
