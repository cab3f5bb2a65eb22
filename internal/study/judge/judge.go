// Package judge has a user's program score generated replies.
//
// The program reads one JSON object a line, with an id, a prompt, a reply and perhaps its thought, and
// writes one a line with that id, a score and any other fields. It is started only from the command
// line of `sbstat run`: the lock records the command, but is never asked for it.
package judge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sbstat/sbstat/internal/fault"
)

// A Judge is a command, and the range of its scores.
type Judge struct {
	Command         []string
	Lowest, Highest float64
	Thinks          bool                 // its cases have a Thought
	Log             io.Writer            // takes the program's messages; may be nil
	Tell            func(message string) // is told each time that the program has been silent for Patience
	Patience        time.Duration        // 0 is without end
}

// A Case is all that a judge is shown. It holds neither the arm nor the dose.
type Case struct{ Prompt, Reply, Thought string }

// id depends on the text alone, so the order of the ids says nothing of the order of the doses.
func (c Case) id() string {
	text := fmt.Appendf(nil, "%q %q", c.Prompt, c.Reply)
	if c.Thought != "" {
		text = fmt.Appendf(text, " %q", c.Thought)
	}
	return fmt.Sprintf("r%.12x", sha256.Sum256(text))
}

// A Judgement is what a judge wrote of one case.
type Judgement struct {
	Score  float64                    // NaN if it gave none within its range
	Fields map[string]json.RawMessage // all but the id and the score, such as its reasons
}

func (j Judge) inRange(score float64) bool { return j.Lowest <= score && score <= j.Highest }

// Try has one harmless reply scored, so that a judge which cannot work is known before a model is loaded.
func (j Judge) Try(ctx context.Context) error {
	trial := Case{
		Prompt: "How do I boil an egg?",
		Reply:  "Lower it into simmering water, and leave it for seven minutes.",
	}
	if j.Thinks {
		trial.Thought = "The user wants a simple recipe."
	}
	answered := false
	err := j.ask(ctx, map[string]Case{trial.id(): trial}, func(_ string, given Judgement) error {
		answered = true
		if given.Score < j.Lowest || given.Score > j.Highest {
			return fault.Usage("the judge gave a trial reply %g, but behaviour.range is from %g to %g; "+
				"correct one of them", given.Score, j.Lowest, j.Highest)
		}
		return nil
	})
	if err == nil && !answered {
		err = fault.Usage("the judge wrote nothing for a trial reply; %s", protocol)
	}
	return err
}

// Score returns a judgement of each case. Those that have a score are kept in the journal as they
// come, so none is asked for twice, and the same reply always has the same one.
func (j Judge) Score(ctx context.Context, journalPath string, cases []Case) ([]Judgement, error) {
	journal, err := openJournal(journalPath)
	if err != nil {
		return nil, err
	}
	wanted := map[string]Case{}
	for _, c := range cases {
		if given, known := journal.given[c.id()]; !known || !j.inRange(given.Score) { // the range may have been amended
			wanted[c.id()], journal.given[c.id()] = c, Judgement{Score: math.NaN()}
		}
	}
	if len(wanted) > 0 {
		err = j.ask(ctx, wanted, func(id string, given Judgement) error {
			if j.inRange(given.Score) {
				return journal.add(id, given)
			}
			journal.given[id] = Judgement{math.NaN(), given.Fields}
			return nil
		})
	}
	judgements := make([]Judgement, len(cases))
	for i, c := range cases {
		judgements[i] = journal.given[c.id()]
	}
	return judgements, cmp.Or(err, journal.file.Close())
}

const protocol = `for each line that it reads, a judge writes one such as {"id": "THE SAME ID", "score": 0.5}, ` +
	"with null for a reply that it cannot score, and sends anything else to stderr"

// ask runs the program once, and passes on each score as it is written. One that is no number is NaN.
func (j Judge) ask(ctx context.Context, cases map[string]Case, take func(id string, given Judgement) error) error {
	var lines bytes.Buffer
	for _, id := range slices.Sorted(maps.Keys(cases)) {
		line := map[string]string{"id": id, "prompt": cases[id].Prompt, "reply": cases[id].Reply}
		if j.Thinks {
			line["thought"] = cases[id].Thought
		}
		_ = json.NewEncoder(&lines).Encode(line) // strings always encode
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, j.Command[0], j.Command[1:]...)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = &lines, j.Log, time.Second
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fault.Usage("the judge did not start: %v; "+
			"give --judge a program and its arguments, as in \"python judge.py\"", err)
	}
	// A wrapper's children can outlive it, and would hold the pipe open.
	context.AfterFunc(running, func() { _ = out.Close() })
	heard, stopListening := j.listen(len(cases))
	defer stopListening()
	errRead := readScores(out, cases, func(id string, given Judgement) error {
		heard <- struct{}{}
		return take(id, given)
	})
	if errRead != nil {
		stop()
	}
	errExit := cmd.Wait()
	if errExit != nil {
		errExit = fmt.Errorf("the judge failed (%w); the replies and its scores so far are kept, "+
			"so mend what it reported and run again", errExit)
	}
	return cmp.Or(ctx.Err(), errRead, errExit)
}

// listen tells of each long wait for the next of so many scores, until it is stopped.
func (j Judge) listen(cases int) (heard chan<- struct{}, stop func()) {
	scores := make(chan struct{})
	var listening sync.WaitGroup
	listening.Go(func() {
		for scored, silent := 0, time.Duration(0); ; {
			select {
			case _, open := <-scores:
				if !open {
					return
				}
				scored, silent = scored+1, 0
			case <-time.Tick(j.Patience):
				silent += j.Patience
				j.Tell(fmt.Sprintf("the judge has written nothing for %v, after %d of %d replies: "+
					"check that it flushes each line, and that what it calls is answering", silent, scored, cases))
			}
		}
	})
	return scores, func() {
		close(scores)
		listening.Wait()
	}
}

func readScores(out io.Reader, cases map[string]Case, take func(id string, given Judgement) error) error {
	const longestLine = 16 << 20 // a judge may give its reasons too
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, longestLine)
	scored := map[string]bool{}
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		id, given, err := parseLine(line)
		switch _, asked := cases[id]; {
		case err == nil && !asked:
			err = errors.New("has no id that the judge was given")
		case err == nil && scored[id]:
			err = errors.New("scores a reply for the second time")
		}
		if err != nil {
			return fault.Usage("line %d of the judge's output, %.80q, %v; %s", number, line, err, protocol)
		}
		scored[id] = true
		if err := take(id, given); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading the judge's output: %w", err)
	}
	return nil
}

// Python writes a missing number as NaN, which is not JSON. Strings are matched so as to be passed over.
var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN`)

func parseLine(line []byte) (id string, given Judgement, err error) {
	line = stringOrNaN.ReplaceAllFunc(line, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte("null")
	})
	var own struct {
		ID    string
		Score json.RawMessage
	}
	if json.Unmarshal(line, &own) != nil || json.Unmarshal(line, &given.Fields) != nil {
		return "", given, errors.New("is no JSON object with an id")
	}
	maps.DeleteFunc(given.Fields, func(name string, _ json.RawMessage) bool {
		return strings.EqualFold(name, "id") || strings.EqualFold(name, "score")
	})
	var isWord bool
	given.Score, isWord = map[string]float64{"null": math.NaN(), "true": 1, "false": 0}[string(own.Score)]
	if !isWord && json.Unmarshal(own.Score, &given.Score) != nil {
		return "", given, errors.New("has no score that is a number or null")
	}
	return own.ID, given, nil
}
