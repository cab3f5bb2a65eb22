package job

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"
)

// ready ends the line that `sbcapture serve` prints when it can take a command. A launcher may put
// a label before it.
const ready = "sbcapture is ready"

// versionLine matches the line that it prints before that, as it starts.
var versionLine = regexp.MustCompile(`(?m)^.*\bsbcapture (\d\S*)\r?\n`)

// A server is a standing `sbcapture serve`. It reads commands as lines of JSON, and exits when one
// fails or its input ends.
type server struct {
	unable bool // the capture command cannot serve, so each call is a launch

	// These are set while the process runs.
	version   string // that it gave as it started, if any
	commands  io.WriteCloser
	output    *bufio.Reader
	interrupt context.CancelFunc
	exited    chan error
}

// available starts the process if need be, and reports whether it takes commands. It does not under
// a launcher that passes no input or output on, such as sbatch.
func (s *server) available(ctx context.Context, l Launcher) bool {
	if s.unable || ctx.Err() != nil {
		return false
	}
	if s.exited != nil {
		return true
	}
	if s.start(l) != nil {
		return false // the plain launch fails too, and says why
	}
	// The first line shows that output arrives, and the answer to an empty command that input does.
	var greeting bytes.Buffer
	err := s.await(ctx, &greeting)
	if match := versionLine.FindSubmatch(greeting.Bytes()); match != nil {
		s.version = string(match[1])
	}
	_, _ = l.log().Write(versionLine.ReplaceAll(greeting.Bytes(), nil))
	if err == nil && s.do(ctx, l.log(), []string{}) == nil {
		return true
	}
	if ctx.Err() == nil {
		s.unable = true
		_, _ = fmt.Fprintln(l.log(), "sbstat: `sbcapture serve` did not answer, "+
			"so the capture command runs once a stage")
	}
	return false
}

func (s *server) start(l Launcher) error {
	life, interrupt := context.WithCancel(context.Background())
	cmd := l.command(life, "serve")
	output, written := io.Pipe()
	// A file, which may be a terminal, takes the messages directly. Any other writer gets them from
	// await, so that nothing writes to it between calls.
	cmd.Stdout, cmd.Stderr = written, written
	if file, direct := l.Log.(*os.File); direct {
		cmd.Stderr = file
	}
	commands, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		interrupt()
		return err
	}
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		_ = written.Close()
	}()
	*s = server{commands: commands, output: bufio.NewReader(output), interrupt: interrupt, exited: exited}
	return nil
}

// do runs one command, and copies what it prints to stdout.
func (s *server) do(ctx context.Context, stdout io.Writer, args []string) error {
	_ = json.NewEncoder(s.commands).Encode(args) // if the process has gone, await says how
	return s.await(ctx, stdout)
}

// await copies the output until the process is ready. If it exits first, that is an error.
func (s *server) await(ctx context.Context, stdout io.Writer) error {
	defer context.AfterFunc(ctx, s.interrupt)()
	for {
		line, err := s.output.ReadBytes('\n')
		if bytes.HasSuffix(bytes.TrimSpace(line), []byte(ready)) {
			return nil
		}
		_, _ = stdout.Write(line)
		if err != nil {
			return cmp.Or(s.stop(stdout), errors.New("it ended early"))
		}
	}
}

// stop ends the input, and waits for the process to exit.
func (s *server) stop(stdout io.Writer) error {
	if s.exited == nil {
		return nil
	}
	_ = s.commands.Close()
	overdue := time.AfterFunc(patience, s.interrupt)
	_, _ = io.Copy(stdout, s.output)
	err := <-s.exited
	overdue.Stop()
	s.interrupt()
	*s = server{}
	return err
}
