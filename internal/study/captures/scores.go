package captures

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/judge"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// scoresFile lies in a job's folder, beside the replies that it scores. It has no line break, so a
// checkout cannot change its hash.
const scoresFile = "scores.json"

// judgementsFile lies beside it if the judge wrote other fields, such as its reasons. It is only for the user to read.
const judgementsFile = "judgements.jsonl"

const scoresFormat = 1

// storedScores is scoresFile. A missing score is null, since JSON has no NaN.
type storedScores struct {
	Format int        `json:"format"`
	Scores []*float64 `json:"scores"` // one for each row of the job, or null
}

// isJudged spares a judge of a further outcome the searches, the swaps and the controls, in which none is reported.
func isJudged(spec *registration.Spec, c plan.Capture) bool {
	unreported := func(s plan.Step) bool {
		return s.Op == job.Swap || s.Op == job.Patch || strings.HasPrefix(s.Direction, "random-")
	}
	reported := c.Set == prompts.Target && !slices.ContainsFunc(c.Steps, unreported)
	return c.Kind == job.Replies && (spec.Behaviour.Outcome == registration.Judged || spec.Judged() != nil && reported)
}

// score has the judge score a finished capture, and returns the digest of what it stored.
func (m *Maker) score(ctx context.Context, c plan.Capture, pin lock.Capture) (string, error) {
	o := &Output{Capture: c, folder: jobFolder(m.Dir, c)}
	if err := o.read(pin, m.Lock.Registered); err != nil {
		return "", err
	}
	asked := m.Material.Prompts(c.Set, c.Arm)
	var cases []judge.Case
	var rows []int
	for _, r := range o.Each() {
		if read := r.Only(m.Lock.Registered.Spec.Judged().Reads); !read.Joined().Silent() {
			prompt := asked[r.Origin%len(asked)].Bare
			cases = append(cases, judge.Case{Prompt: prompt, Reply: read.Text, Thought: read.Thought})
			rows = append(rows, r.Origin)
		}
	}
	m.Tell(fmt.Sprintf("judging %s: %d replies", c.Name, len(cases)))
	journal := filepath.Join(m.Dir, Folder, fmt.Sprintf("judge-%.12s.txt", m.Lock.Registered.Inputs[lock.JudgeInput]))
	judgements, err := m.Judge.Score(ctx, journal, cases)
	if err != nil {
		return "", err
	}
	stored, missing := storedScores{scoresFormat, make([]*float64, o.Table.Len())}, 0
	for i, given := range judgements {
		if math.IsNaN(given.Score) {
			missing++
		} else {
			stored.Scores[rows[i]] = &given.Score
		}
	}
	if err := o.keepFields(rows, judgements, stored); err != nil {
		return "", err
	}
	if missing > 0 && missing == len(cases) {
		return "", fmt.Errorf("the judge gave no score from %g to %g to any of the %d replies in %s; "+
			"they are kept, so mend the judge or behaviour.range and run again",
			m.Judge.Lowest, m.Judge.Highest, missing, o.folder)
	}
	if missing > 0 {
		m.Tell(fmt.Sprintf("note: %d of them have no score, and will count as missing; "+
			"to ask for those again, delete %s and run again",
			missing, filepath.Join(o.folder, scoresFile)))
	}
	text, _ := json.Marshal(stored) // every score is finite
	return fmt.Sprintf("%x", sha256.Sum256(text)), atomicfile.WriteBytes(filepath.Join(o.folder, scoresFile), text)
}

// keepFields writes judgementsFile, with the two columns that join it to the replies.
func (o *Output) keepFields(rows []int, judgements []judge.Judgement, stored storedScores) error {
	path := filepath.Join(o.folder, judgementsFile)
	if !slices.ContainsFunc(judgements, func(given judge.Judgement) bool { return len(given.Fields) > 0 }) {
		return os.RemoveAll(path) // an earlier judge's
	}
	var lines bytes.Buffer
	for i, row := range rows {
		line := map[string]any{}
		for name, value := range judgements[i].Fields {
			line[name] = value
		}
		size := len(o.Rows[0])
		line["intervention_index"], line["prompt_index"], line["score"] = row/size, row%size, stored.Scores[row]
		_ = json.NewEncoder(&lines).Encode(line) // it was read as JSON
	}
	return atomicfile.WriteBytes(path, lines.Bytes())
}

// readScores gives each row its judge's score.
func (o *Output) readScores(digest string) error {
	path := filepath.Join(o.folder, scoresFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var stored storedScores
	pinned := fmt.Sprintf("%x", sha256.Sum256(text)) == digest
	if !pinned || json.Unmarshal(text, &stored) != nil || len(stored.Scores) != o.Table.Len() {
		return fmt.Errorf("%s does not match the lock", path)
	}
	if stored.Format > scoresFormat {
		return fmt.Errorf("%s has format %d, which is later than this sbstat's", path, stored.Format)
	}
	for _, rows := range o.Rows {
		for i, r := range rows {
			if score := stored.Scores[r.Origin]; score != nil {
				rows[i].Score = *score
			}
		}
	}
	return nil
}
