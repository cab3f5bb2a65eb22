package judge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheDigestFollowsAFileHoweverItIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	large := strings.Repeat(" ", 2<<20)
	for _, c := range []struct {
		command      []string
		file, filler string
		followed     bool
	}{
		{[]string{"python", "--rubric=my rubric, v=2.txt"}, "my rubric, v=2.txt", "", true},
		{[]string{"python", "-rr.txt"}, "r.txt", "", true},
		{[]string{"python", "@r.txt"}, "r.txt", "", true},
		{[]string{"python", "--rubrics=a.txt,r.txt"}, "r.txt", "", true},
		{[]string{"sh", "-c", "python 'j.py' <r.txt"}, "j.py", "", true},
		{[]string{"python", "-m", "j"}, "j.py", "", true},
		{[]string{"python", "examples.json"}, "examples.json", large, true},
		{[]string{"./compiled"}, "compiled", large, true},
		{[]string{"./python", "j.py"}, "python", large, false},
	} {
		var digests [2]string
		for i, text := range []string{"one", "two"} {
			if err := os.WriteFile(c.file, []byte(c.filler+text), 0o666); err != nil {
				t.Fatal(err)
			}
			digests[i], _ = Judge{Command: c.command}.Digests()
		}
		if (digests[0] != digests[1]) != c.followed {
			t.Errorf("%q: got %q", c.command, digests)
		}
	}
}

func TestASilentJudgeIsToldOf(t *testing.T) {
	// The judge answers only once its silence has been noticed.
	signal, told := filepath.Join(t.TempDir(), "told"), ""
	j := Judge{
		Command: []string{"sh", "-c", `until [ -e "$0" ]; do sleep 0.01; done; sed 's/,.*/,"score":1}/'`, signal},
		Highest: 1, Patience: time.Millisecond,
		Tell: func(message string) {
			told += message
			_ = os.WriteFile(signal, nil, 0o666)
		},
	}
	if err := j.Try(t.Context()); err != nil || !strings.Contains(told, "has written nothing for 1ms, after 0 of 1 replies") {
		t.Errorf("got %v, after %q", err, told)
	}
}
