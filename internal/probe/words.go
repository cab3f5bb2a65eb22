package probe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/logistic"
)

// countTerms returns how often each text has each term, which is a word or two words in succession.
func countTerms(texts []string) logistic.Sparse {
	words, pairs := map[string]int32{}, map[[2]int32]int32{}
	counts := logistic.Sparse{Rows: make([][]logistic.Entry, len(texts))}
	var terms []int32
	for i, text := range texts {
		terms = terms[:0]
		previous := int32(-1)
		eachWord(strings.ToLower(text), func(text string) {
			word := number(words, text, &counts.Width)
			if terms = append(terms, word); previous >= 0 {
				terms = append(terms, number(pairs, [2]int32{previous, word}, &counts.Width))
			}
			previous = word
		})
		slices.Sort(terms)
		row := make([]logistic.Entry, 0, len(terms))
		for k, term := range terms {
			if k == 0 || term != terms[k-1] {
				row = append(row, logistic.Entry{Column: term})
			}
			row[len(row)-1].Value++
		}
		counts.Rows[i] = row
	}
	return counts
}

// number returns a term's column, which is the next free one if the term is new.
func number[K comparable](columns map[K]int32, term K, width *int) int32 {
	column, known := columns[term]
	if !known {
		column, columns[term] = int32(*width), int32(*width)
		*width++
	}
	return column
}

// eachWord finds the runs of letters, marks, digits and underscores. In scripts that put no spaces between
// words, each character counts as one.
func eachWord(text string, use func(word string)) {
	start, alone := -1, false // where the word so far began, and whether it can have no more characters
	for at, r := range text {
		inWord := unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r > unicode.MaxASCII && unicode.IsMark(r)
		unspaced := r > unicode.MaxLatin1 && unicode.In(r, unspacedScripts...)
		if start >= 0 && (!inWord || alone || unspaced) {
			use(text[start:at])
			start = -1
		}
		if start < 0 && inWord {
			start, alone = at, unspaced
		}
	}
	if start >= 0 {
		use(text[start:])
	}
}

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// A WordCache remembers the results of Words, since every layer of a model has the same texts and folds.
// A nil one remembers nothing. It is not safe for concurrent use.
type WordCache map[xxh3.Uint128][]float64

// Words is the function Words. Its result must not be changed.
func (c WordCache) Words(texts []string, d Design) ([]float64, error) {
	hash := xxh3.New()
	for i, text := range texts {
		_, _ = fmt.Fprintln(hash, d.Positive[i], d.Fold[i], xxh3.HashString128(text)) // a hash takes every write
	}
	if scores, known := c[hash.Sum128()]; known {
		return scores, nil
	}
	scores, err := Words(texts, d)
	if c != nil && err == nil {
		c[hash.Sum128()] = scores
	}
	return scores, err
}

// Words returns each scored row's log odds by its words alone, and NaN for the rows marked Train. Each fold
// has its own vocabulary, TF-IDF weights and logistic fit, all from its training rows. These are the defaults
// of scikit-learn's TfidfVectorizer and LogisticRegression, but for the pairs and the words of one character.
func Words(texts []string, d Design) ([]float64, error) {
	counts := countTerms(texts)
	scores, errs := slices.Repeat([]float64{math.NaN()}, len(d.Fold)), make([]error, d.Folds)
	parallel.For(d.Folds, func(fold int) {
		training := d.training(fold)
		x := tfidf(counts, training)
		own := logistic.Sparse{Width: x.Width, Rows: numeric.Pick(x.Rows, training)}
		var m logistic.Model
		positive := numeric.Pick(d.Positive, training)
		if m, errs[fold] = logistic.Fit(own, positive, logistic.Options{}); errs[fold] == nil {
			d.scoreFold(scores, fold, func(i int) float64 { return m.SparseLogOdds(x.Rows[i]) })
		}
	})
	return scores, cmp.Or(errs...)
}

// tfidf returns every text's TF-IDF, of unit length. Terms that no training row has are left out.
func tfidf(all logistic.Sparse, training []int) logistic.Sparse {
	rarity := make([]float64, all.Width) // at first, how many training rows have the term
	for _, i := range training {
		for _, e := range all.Rows[i] {
			rarity[e.Column]++
		}
	}
	x := logistic.Sparse{Rows: make([][]logistic.Entry, len(all.Rows))}
	columns := make([]int32, len(rarity))
	for term, rows := range rarity {
		if rows > 0 {
			rarity[term], columns[term] = 1+math.Log(float64(1+len(training))/(1+rows)), int32(x.Width)
			x.Width++
		}
	}
	for i, counts := range all.Rows {
		var squares float64
		for _, e := range counts {
			weight := float64(e.Value) * rarity[e.Column]
			squares += weight * weight
		}
		x.Rows[i] = make([]logistic.Entry, 0, len(counts))
		for _, e := range counts {
			if weight := float64(e.Value) * rarity[e.Column]; weight > 0 {
				value := float32(weight / math.Sqrt(squares))
				x.Rows[i] = append(x.Rows[i], logistic.Entry{Column: columns[e.Column], Value: value})
			}
		}
	}
	return x
}
