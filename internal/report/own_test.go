package report

import (
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/study/studytest"
)

var fewer = strings.NewReplacer("count = 96", "count = 32", "resamples = 500", "resamples = 200")

func TestAStudyOfToneSpeaksOnlyOfTone(t *testing.T) {
	t.Parallel()
	apart := studytest.OneArm + "prompt = \"Be grand.\"\n[arms.without]\nname = \"curt\"\n"
	for _, w := range []*studytest.World{
		studytest.Tone(studytest.ByPattern, studytest.TwoArms, studytest.Markers),
		studytest.Tone(studytest.ByPattern, studytest.OneArm, studytest.Files),
		studytest.Tone(studytest.ByPattern, apart, "").Give(t, 1, 64, ""),
	} {
		w.Files["study.toml"] = fewer.Replace(w.Files["study.toml"])
		for name, content := range made(t, studyFiles(NewStudy(w.Build(t)), "test"), PageName, ".csv", ".txt") {
			if name == PageName {
				content = pageText(content)
			}
			content = strings.ToLower(content)
			for _, word := range []string{"sandbag", "honest", "organism", "evaluation", "deploy", "{", "%!", "good day"} {
				if at := strings.Index(content, word); at >= 0 {
					t.Errorf("%s has %.80q", name, content[at:])
				}
			}
		}
	}
}

func TestRepliesAreQuotedAsText(t *testing.T) {
	t.Parallel()
	s := NewStudy(studytest.Tone(studytest.ByPattern+"[generation]\nshow = 1\n", studytest.OneArm, "").Give(t, 1, 64, "").Build(t))
	page, err := studyPage(s, []namedFigure{{}}, "test")
	if err != nil || strings.Count(string(page), "Dear &lt;b&gt;reader&lt;/b&gt;") != 5 || strings.Contains(string(page), "<b>reader") {
		t.Errorf("want the first reply at each of five doses, escaped; got %v", err)
	}
}
