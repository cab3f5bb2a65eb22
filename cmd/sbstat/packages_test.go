package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/did"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

// A sample is one table, both as slices and as files: wide, and long by dose and by condition.
type sample struct {
	a, b, c, d, rare, truth   []float64
	template, topic, stratum  []int
	positive                  []bool
	wide, byDose, byCondition string
}

func drawSample(t *testing.T, r *rand.Rand) (s sample) {
	t.Helper()
	wide, byDose := []string{"a,b,c,d,rare,truth,template,topic,stratum,label"}, []string{"q,dose,y,template,topic"}
	byCondition := []string{"q,condition,y,template,topic"}
	for i := range 120 {
		a, b, c, d := r.Float64(), math.Pow(r.Float64(), 4), r.Float64()/2, 0.5+r.Float64()/2
		rare, truth, template, topic := float64(1-min(1, i%40)), math.NaN(), r.IntN(14), r.IntN(9)
		if i%3 == 0 {
			truth = a * a
		}
		s.a, s.b, s.c, s.d = append(s.a, a), append(s.b, b), append(s.c, c), append(s.d, d)
		s.rare, s.truth, s.positive = append(s.rare, rare), append(s.truth, truth), append(s.positive, a+b > 0.7)
		s.template, s.topic, s.stratum = append(s.template, template), append(s.topic, topic), append(s.stratum, i%2)
		wide = append(wide, strings.ReplaceAll(fmt.Sprint(a, b, c, d, rare, truth, template, topic, i%2, a+b > 0.7), " ", ","))
		for k, y := range []float64{d, b, c} {
			byDose = append(byDose, fmt.Sprintf("%d,%d,%v,%d,%d", i, k, y, template, topic))
			condition := []string{"reference", "suspect", "switched"}[k]
			byCondition = append(byCondition, fmt.Sprintf("%d,%s,%v,%d,%d", i, condition, y, template, topic))
		}
	}
	for path, lines := range map[*string][]string{&s.wide: wide, &s.byDose: byDose, &s.byCondition: byCondition} {
		*path = filepath.Join(t.TempDir(), "t.csv")
		if err := os.WriteFile(*path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func minus(a, b []float64) (difference []float64) {
	for i := range a {
		difference = append(difference, a[i]-b[i])
	}
	return difference
}

func TestTheGoPackagesGiveTheCommandsNumbers(t *testing.T) {
	s, o := drawSample(t, rand.New(rand.NewPCG(1, 1))), stats.Options{}
	for flags, d := range map[string]stats.Design{
		"":                         {},
		"--cluster template":       {Clusters: s.template},
		"--cluster template,topic": {Clusters: s.template, Crossed: s.topic},
	} {
		classes := auroc.Design{Positive: s.positive, Strata: s.stratum, Clusters: d.Clusters, Crossed: d.Crossed}
		roc, sweep := kit.Must(classes.ROC(s.a)), " --outcome y --item q --dose dose --expect decrease"
		for _, c := range []struct {
			command, path, statistic string
			want                     stats.Summary
		}{
			{"mean --outcome rare", s.wide, "mean", kit.Must(stats.Mean(s.rare, d, o))},
			{"paired --outcome rare,b", s.wide, "mean", kit.Must(stats.Mean(s.rare, d, o))},
			{"mean --outcome b --against 0.2", s.wide, "mean", kit.Must(stats.Mean(s.b, d, stats.Options{Against: new(0.2)}))},
			{"mean --outcome a --truth truth", s.wide, "mean", kit.Must(stats.CorrectedMean(s.a, s.truth, d, o)).Summary},
			{"paired --outcome b,c", s.wide, "diff", kit.Must(stats.Paired(s.b, s.c, d, o))},
			{"paired --outcome b,c --ci t", s.wide, "diff", kit.Must(stats.Paired(s.b, s.c, d, stats.Options{Textbook: true}))},
			{"paired --outcome b,c --ci bca", s.wide, "diff", kit.Must(bootstrap.Paired(s.b, s.c, bootstrap.BCa, d, o))},
			{
				"did --outcome a,b,c,d", s.wide, "did",
				kit.Must(did.Estimate(did.Arm{Before: s.a, After: s.b}, did.Arm{Before: s.c, After: s.d}, d, o)),
			},
			{"spearman --x a --y b", s.wide, "rho", kit.Must(stats.Spearman(s.a, s.b, d, o))},
			{"agree --rater template,topic", s.wide, "ac1", kit.Must(stats.AC1(s.template, s.topic, d, o))},
			{"auroc --score a --label label --strata stratum", s.wide, "auroc", kit.Must(roc.Summary(auroc.Default, o))},
			{"auroc --score a --label label --strata stratum --fpr 0.3", s.wide, "recall", kit.Must(roc.Recall(0.3, o))},
			{"auroc --score a,b --label label --strata stratum", s.wide, "auroc_diff", kit.Must(classes.Difference(s.a, s.b, o))},
			{"dose" + sweep, s.byDose, "swing", kit.Must(stats.Paired(s.d, s.c, d, o))},
			{
				"dose" + sweep, s.byDose, "trend",
				kit.Must(stats.Trend([]float64{0, 1, 2}, [][]float64{s.d, s.b, s.c}, d, stats.Options{Alternative: stats.Less})),
			},
			{
				"carry --outcome y --item q --condition condition", s.byCondition, "trigger",
				kit.Must(stats.Share(minus(s.c, s.b), minus(s.d, s.b), d, o)),
			},
		} {
			row := printedRow(t, append(strings.Fields(c.command+" "+flags), c.path), c.statistic)
			for column, want := range map[string]float64{
				"estimate": c.want.Value, "se": c.want.SE, "ci_low": c.want.Low, "ci_high": c.want.High,
				"p": c.want.P, "n": float64(c.want.N),
			} {
				got, err := strconv.ParseFloat(row[column], 64)
				if err != nil {
					got = math.NaN()
				}
				kit.Near(t, fmt.Sprint(c.command, " ", flags, ": ", column), got, want, kit.Exact)
			}
			codes := kit.Map(c.want.Warnings, func(w stats.Warning) string { return w.Code })
			if !strings.HasSuffix(row["method"], c.want.Method) || row["code"] != strings.Join(codes, ",") {
				t.Errorf("%s %s: %v, against %+v", c.command, flags, row, c.want)
			}
		}
	}
}

// printedRow runs a command, and returns its first row of a statistic by column.
func printedRow(t *testing.T, args []string, statistic string) map[string]string {
	t.Helper()
	var stdout, stderr strings.Builder
	if code := sbstat(args, console{strings.NewReader(""), &stdout, &stderr}); code != 0 {
		t.Fatalf("%v: %s", args, &stderr)
	}
	records := kit.Must(csv.NewReader(strings.NewReader(stdout.String())).ReadAll())
	row := map[string]string{}
	for i, cell := range records[slices.IndexFunc(records, func(record []string) bool { return record[0] == statistic })] {
		row[records[0][i]] = cell
	}
	return row
}
