package job

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// serve stands in for `sbcapture serve`. It describes every model with its own process's number as
// the width, fails at a model called bad, and never finishes one called slow.
func serve() int {
	fmt.Println(os.Getenv("COMPANION_VERSION") + "[worker 0]:" + ready)
	for commands := bufio.NewScanner(os.Stdin); commands.Scan(); {
		switch command := commands.Text(); {
		case strings.Contains(command, `"bad"`):
			fmt.Fprintln(os.Stderr, "no such model")
			return 1
		case strings.Contains(command, `"slow"`):
			time.Sleep(time.Hour)
		case command != "[]":
			fmt.Printf(`{"layers": 3, "width": %d}`+"\n", os.Getpid())
		}
		fmt.Println(ready)
	}
	fmt.Println("goodbye")
	return 0
}

func TestOneProcessServesUntilACommandFails(t *testing.T) {
	var log bytes.Buffer
	l := NewLauncher([]string{must(os.Executable()), "server"}, "", &log)
	process := func() int { return must(l.Describe(t.Context(), Model{Name: "m"})).Width }
	first := process()
	if second := process(); second != first || log.Len() > 0 {
		t.Errorf("the processes %d and %d answered, and logged %q", first, second, &log)
	}
	_, err := l.Describe(t.Context(), Model{Name: "bad"})
	wantError(t, err, "describe failed (exit status 1)")
	if process() == first {
		t.Error("a process that had failed answered")
	}
	if err := errors.Join(l.Close(), l.Close()); err != nil || log.String() != "no such model\ngoodbye\n" {
		t.Errorf("closing gave %v, and the log is %q", err, &log)
	}
}

func TestTheCompanionMustHaveTheSameVersion(t *testing.T) {
	for printed, accepted := range map[string]bool{
		"[worker 0]:sbcapture 1.2.0\r\n": true, "sbcapture 1.2.1\n": false, "": false,
	} {
		t.Setenv("COMPANION_VERSION", printed)
		var log bytes.Buffer
		l := NewLauncher([]string{must(os.Executable()), "server"}, "1.2.0", &log)
		_, err := l.Describe(t.Context(), Model{Name: "m"})
		if !accepted {
			wantError(t, err, "another version of sbcapture, and sbstat needs its own, 1.2.0")
		} else if err != nil || log.Len() > 0 {
			t.Errorf("got %v, and the log %q", err, &log)
		}
		_ = l.Close()
	}
}

func TestAnInterruptStopsTheServer(t *testing.T) {
	l := NewLauncher([]string{must(os.Executable()), "server"}, "", nil)
	must(l.Describe(t.Context(), Model{Name: "m"}))
	ctx, stop := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, stop)
	if _, err := l.Describe(ctx, Model{Name: "slow"}); !errors.Is(err, context.Canceled) || l.Close() != nil {
		t.Errorf("got %v after an interrupt", err)
	}
}

func TestACommandThatCannotServeIsLaunchedForEachCall(t *testing.T) {
	var log bytes.Buffer
	l := NewLauncher(companion(0, nil).Command, "", &log)
	for _, name := range []string{"first", "second"} {
		if d := must(l.Describe(t.Context(), Model{Name: name})); d.Name != "describe --json -- "+name {
			t.Errorf("got %+v", d)
		}
	}
	if strings.Count(log.String(), "once a stage") != 1 || l.Close() != nil {
		t.Errorf("the log is %q", &log)
	}
	wantError(t, NewLauncher([]string{"no-such-companion"}, "", &log).Run(t.Context(), t.TempDir()), "pip install")
}
