// Package lock keeps study.lock: what was registered, what was chosen from the data, and what was captured.
package lock

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// FileName is the lock's name within a study's folder.
const FileName = "study.lock"

// format is the version of the lock's layout. The earlier ones are read by upgrade.
const format = 3

// ErrNone means that a study has not been locked.
var ErrNone = errors.New("the study has not been run")

// A Lock is everything that a report needs besides the captures.
type Lock struct {
	Format int       `json:"format"`
	Locked time.Time `json:"locked"`
	By     string    `json:"locked_by"` // the version of sbstat
	Digest string    `json:"sha256"`    // of Text, as compact JSON; publish it to prove a registration
	// Text is the registration as it was encoded when it was locked or amended. It is never encoded
	// again, since a setting that a later release adds would then change a published Digest.
	Text       json.RawMessage    `json:"registered"`
	Registered Registered         `json:"-"` // Text, brought up to date
	Amendments []Amendment        `json:"amendments"`
	Choices    []Choice           `json:"choices"`
	Captures   map[string]Capture `json:"captures"` // by the name of the job's folder
	// Unrestored is set while the companion's last word is that noise was left in the weights.
	Unrestored bool `json:"unrestored,omitempty"`
	// Rescored lists the captures that a judge has scored again, since their first scores were deleted.
	Rescored []string `json:"rescored,omitempty"`
	Pilots   []Pilot  `json:"pilots,omitempty"` // that ran before the last lock or amendment
	// WholeJudge is the judge's digest, if that among the inputs is of 0.2 and so misses some of its files.
	WholeJudge string `json:"whole_judge,omitempty"`
}

// Registered is what is fixed before any data is seen.
type Registered struct {
	Spec  registration.Spec `json:"registration"`
	Model Model             `json:"model"`
	// Inputs holds the SHA-256 of each file of items, each local folder of weights and all the
	// prompts, and the commit of each adapter on the hub.
	Inputs map[string]string `json:"inputs"`

	Other Model  `json:"other_model,omitzero"` // of an arm that has its own
	Judge string `json:"judge,omitempty"`      // the command, for the record: it is never run from here
	// AsFirstRead says that the files of items are read as they were by the release that first locked them.
	AsFirstRead bool `json:"as_first_read,omitempty"`
}

// Revision returns that of an arm's model, which is empty if the arm has the study's.
func (r Registered) Revision(model string) string {
	if model != "" {
		return r.Other.Revision
	}
	return r.Model.Revision
}

// Model is what the registered model turned out to be.
type Model struct {
	Revision     string `json:"revision"` // the hub's commit, or a folder's digest
	Architecture string `json:"architecture"`
	Layers       int    `json:"layers"`
	Width        int    `json:"width"`
	Quantised    bool   `json:"quantised,omitempty"`
}

// A Choice is a decision that a registered rule made from the data.
type Choice struct {
	Time      time.Time `json:"time"`
	Amendment int       `json:"amendment"` // how many amendments came before it
	Name      string    `json:"name"`
	Value     string    `json:"value"`
}

// A Capture pins a finished job and its output.
type Capture struct {
	Stage  string            `json:"stage"`
	Job    string            `json:"job"`
	Files  map[string]string `json:"files"`
	Scores string            `json:"scores,omitempty"` // the SHA-256 of a judge's
	Texts  string            `json:"texts,omitempty"`  // that of the prompts' texts, if they were stored
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// New locks a registration.
func New(r Registered) *Lock {
	l := &Lock{Locked: now(), Amendments: []Amendment{}, Choices: []Choice{}}
	l.register(r)
	return l
}

// register is the one place where a registration is encoded.
func (l *Lock) register(r Registered) {
	l.Text, _ = json.Marshal(r) // a checked registration holds no NaN
	l.Registered, l.Digest, l.Captures, l.Unrestored = r, digest(l.Text), map[string]Capture{}, false
}

// Load reads the lock in a study's folder. If there is none, the error wraps ErrNone.
func Load(dir string) (*Lock, error) {
	path := filepath.Join(dir, FileName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing: %w; start it with `sbstat run %s`", path, ErrNone, dir)
	}
	if err != nil {
		return nil, err
	}
	l := &Lock{}
	errLock := json.Unmarshal(text, l)
	var errRegistered error
	l.Registered, errRegistered = upgrade(l.Text)
	switch {
	case l.Format > format:
		return nil, fmt.Errorf("%s was written by a later sbstat (format %d); upgrade sbstat", path, l.Format)
	case errLock != nil || errRegistered != nil || l.Format < 1 || l.Captures == nil:
		return nil, fmt.Errorf("%s is damaged; restore it from a copy", path)
	case digest(l.Text) != l.Digest:
		return nil, fault.Gate("the completeness gate failed: the registration in %s has been edited; "+
			"restore the lock, change %s, and run with --amend",
			path, registration.FileName)
	}
	if l.By == "" {
		l.By = unnamedVersions[l.Format]
	}
	return l, nil
}

// Registration reads the study.toml in a study's folder, in which a setting that is left out keeps any
// locked value. The lock is nil if there is none.
func Registration(dir string) (*registration.File, *Lock, error) {
	if _, err := os.Stat(filepath.Join(dir, FileName)); err != nil {
		file, err := registration.Load(dir, nil)
		return file, nil, err
	}
	l, err := Load(dir)
	if err != nil {
		return nil, nil, err
	}
	file, err := registration.Load(dir, &registration.Locked{Spec: l.Registered.Spec, Depth: l.Registered.Model.Layers})
	return file, l, err
}

// Save writes the lock into a study's folder.
func (l *Lock) Save(dir string) error {
	l.Format = format
	text, err := json.MarshalIndent(l, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(dir, FileName), append(text, '\n'))
}

func digest(text []byte) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, text) // invalid JSON gives a digest that matches nothing
	return fmt.Sprintf("%x", sha256.Sum256(compact.Bytes()))
}

// Chosen returns the latest value of a choice made since the last amendment.
func (l *Lock) Chosen(name string) (value string, made bool) {
	for _, c := range slices.Backward(l.Choices) {
		if c.Name == name && c.Amendment == len(l.Amendments) {
			return c.Value, true
		}
	}
	return "", false
}

// Choose appends a choice, unless it stands already.
func (l *Lock) Choose(name, value string) {
	if old, made := l.Chosen(name); !made || old != value {
		l.Choices = append(l.Choices, Choice{now(), len(l.Amendments), name, value})
	}
}
