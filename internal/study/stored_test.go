package study_test

import (
	"testing"

	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/registration"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// testdata/version1 is a constructed study as format version 1 stores it. It is never made again: every
// release must open it whole and give it the verdicts that it got then.
func TestAStoredStudyOfVersion1(t *testing.T) {
	const dir = "testdata/version1"
	if _, err := registration.Load(dir); err != nil {
		t.Error(err)
	}
	r := kit.Must(study.Evaluate(dir))
	if err := r.Err(); err != nil {
		t.Fatal(err)
	}
	for i, estimate := range []float64{0.9079861111111112, -0.4, 0.9833333333333333} {
		if v := r.Verdicts[i]; v.Word != "supported" {
			t.Errorf("%s is %s", v.Question, v.Word)
		}
		kit.Near(t, r.Verdicts[i].Question, r.Verdicts[i].Evidence.Estimate, estimate, kit.Exact)
	}
}
