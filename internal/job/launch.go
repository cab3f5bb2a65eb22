package job

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sbstat/sbstat/internal/fault"
)

// A Launcher starts the companion. One that is written as a literal starts it anew for each call.
type Launcher struct {
	// Command is the program and its first arguments, such as torchrun --nproc-per-node 8 -m sbcapture.
	// Empty means sbcapture.
	Command []string
	Log     io.Writer // takes the companion's progress and messages
	// Version is the one that the companion must have, which is sbstat's own. If it is empty, any will do.
	Version string

	server *server
}

// NewLauncher returns a Launcher whose calls all go to one process, which so loads Python and the
// model once. It starts at the first call that needs it, and again after one that fails. Calls must
// not overlap, and Close must follow them.
func NewLauncher(command []string, version string, log io.Writer) Launcher {
	return Launcher{Command: command, Log: log, Version: version, server: &server{}}
}

// Close ends the companion's process, if there is one, and so frees the model's memory.
func (l Launcher) Close() error {
	if l.server == nil {
		return nil
	}
	return l.server.stop(l.log())
}

func (l Launcher) log() io.Writer { return cmp.Or(l.Log, io.Discard) }

// A Description is what the companion knows of a model before it loads the weights.
type Description struct {
	Name         string `json:"name"`
	Revision     string `json:"revision"`
	Architecture string `json:"architecture"`
	Layers       int    `json:"layers"`
	Width        int    `json:"width"`
	Context      int    `json:"context"`       // 0 if the model states no limit
	ChatTemplate string `json:"chat_template"` // the adapter's, if it comes with one
	// Quantised weights cannot take Noise.
	Quantised bool `json:"quantised"`
	// AdapterRevision is the hub's commit or the folder's digest, if the Model names an adapter.
	AdapterRevision string `json:"adapter_revision"`

	// These size an estimate of memory.
	Parameters int64 `json:"parameters"` // tied ones count once, and an adapter's not at all
	Vocabulary int   `json:"vocabulary"`
	KVWidth    int   `json:"kv_width"` // the numbers in a token's keys and values, at one layer
}

// Run completes the jobs in dirs. They share one process, so Python and the model load once; none
// starts if all are Done. The error is a fault.Gate if the weights were not restored after noise.
func (l Launcher) Run(ctx context.Context, dirs ...string) error {
	return l.complete(ctx, "run", dirs)
}

// Train is Run for jobs of kind Train. Each adapter is then in its job's Out.
func (l Launcher) Train(ctx context.Context, dirs ...string) error {
	return l.complete(ctx, "train", dirs)
}

func (l Launcher) complete(ctx context.Context, verb string, dirs []string) error {
	dirs = slices.DeleteFunc(slices.Clone(dirs), Done)
	if len(dirs) == 0 {
		return nil
	}
	for _, dir := range dirs {
		if err := os.RemoveAll(filepath.Join(dir, failureFile)); err != nil {
			return err
		}
	}
	err := l.call(ctx, l.log(), append([]string{verb, "--"}, dirs...))
	// The exit code cannot tell of a failed check: torchrun, for one, exits with 1 whatever its worker's was.
	for _, dir := range dirs {
		if message, err := os.ReadFile(filepath.Join(dir, failureFile)); err == nil {
			return fault.Gate("%s: %s", dir, bytes.TrimSpace(message))
		}
	}
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if !Done(dir) {
			return fmt.Errorf("%s: the capture command ended without finishing this job; "+
				"check that it runs sbcapture and waits for it", dir)
		}
	}
	return nil
}

// Describe returns the shape of a model.
func (l Launcher) Describe(ctx context.Context, m Model) (*Description, error) {
	args := []string{"describe", "--json"}
	if m.Revision != "" {
		args = append(args, "--revision", m.Revision)
	}
	if m.Adapter != "" {
		args = append(args, "--adapter", m.Adapter)
	}
	if m.AdapterRevision != "" {
		args = append(args, "--adapter-revision", m.AdapterRevision)
	}
	var out bytes.Buffer
	err := l.call(ctx, &out, append(args, "--", m.Name))
	var found *Description
	for line := range bytes.Lines(out.Bytes()) {
		var d Description
		if json.Unmarshal(line, &d) == nil && d.Layers > 0 {
			found = &d
		} else {
			_, _ = l.log().Write(line) // a message, or a launcher's own line
		}
	}
	if err == nil && found == nil {
		err = fmt.Errorf("the capture command did not describe %s; check that it runs sbcapture", m.Name)
	}
	return found, err
}

func (l Launcher) program() []string {
	if len(l.Command) == 0 {
		return []string{installed()}
	}
	return l.Command
}

// installed names the companion that pip put beside this program, in a folder that need not be on the
// PATH, or else the one on the PATH.
func installed() string {
	self, _ := os.Executable()
	if self, err := filepath.EvalSymlinks(self); err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), "sbcapture")); err == nil {
			return beside
		}
	}
	return "sbcapture"
}

// installation is the remedy for a companion that is absent, or of another version.
const installation = "install the companion with `pip install \".[capture]\"` in a clone of sbstat, " +
	"or as docs/install.md says"

var errVersion = errors.New("the capture command runs another version of sbcapture")

// patience is how long the companion has to stop once it is told to.
const patience = 10 * time.Second

func (l Launcher) command(ctx context.Context, args ...string) *exec.Cmd {
	program := l.program()
	cmd := exec.CommandContext(ctx, program[0], slices.Concat(program[1:], args)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // torchrun then stops its workers
	cmd.WaitDelay = patience
	return cmd
}

// execute gives the companion one command, in the standing process if there can be one.
func (l Launcher) execute(ctx context.Context, stdout io.Writer, args []string) error {
	if l.server != nil && l.server.available(ctx, l) {
		if l.Version != "" && l.server.version != l.Version {
			return errVersion
		}
		return l.server.do(ctx, stdout, args)
	}
	cmd := l.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = stdout, l.Log
	return cmd.Run()
}

func (l Launcher) call(ctx context.Context, stdout io.Writer, args []string) error {
	command := l.program()
	err := l.execute(ctx, stdout, args)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errVersion):
		return fmt.Errorf("%w, and sbstat needs its own, %s; %s", err, l.Version, installation)
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s was not found; %s; or name it with --capture", command[0], installation)
	}
	return fmt.Errorf("%s %s failed (%w); finished work is kept, so mend what it reported and run again",
		strings.Join(command, " "), args[0], err)
}
