// Command sbstat asks whether a direction inside a language model detects that it is being evaluated,
// causes it to sandbag, or predicts which items it sandbags. Run `sbstat --help` for its commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/sbstat/sbstat/internal/catalog"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/render"
)

func main() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe then shows as an error on write
	postponeCollection()
	os.Exit(sbstat(os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr}))
}

// postponeCollection has the first garbage collection wait for 16 MB. Start-up alone nearly fills the usual 4, so a
// small job would spend a quarter of its time on one.
func postponeCollection() {
	if os.Getenv("GOGC") == "" {
		restore := func(percent int) { debug.SetGCPercent(percent) }
		runtime.AddCleanup(new([64]byte), restore, debug.SetGCPercent(400))
	}
}

// A console is the streams that a command talks through.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// commands returns every command, in the order of the help.
func commands(c console) []command {
	return []command{
		analysisCommand(c, catalog.AUROC),
		analysisCommand(c, catalog.Mean),
		analysisCommand(c, catalog.Paired),
		analysisCommand(c, catalog.DiD),
		powerCommand(c),
		analysisCommand(c, catalog.Spearman),
		analysisCommand(c, catalog.Agree),
		analysisCommand(c, catalog.Null),
		analysisCommand(c, catalog.Dose),
		analysisCommand(c, catalog.Carry),
		analysisCommand(c, catalog.Noise),
		probeCommand(c),
		scoreCommand(c),
		labelsCommand(c),
		tableCommand(c),
		plotCommand(c),
		initCommand(c),
		organismCommand(c),
		runCommand(c),
		reportCommand(c),
		completionCommand(c),
	}
}

// sbstat runs one command line and returns its exit code.
func sbstat(args []string, c console) int {
	err := dispatch(args, c)
	if err == nil || isClosedPipe(err) {
		return 0
	}
	c.tell(err.Error())
	return fault.Code(err)
}

// tell writes a message to stderr. It may quote the user's files, so it is made safe for a terminal.
func (c console) tell(message string) {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = render.Printable(line)
	}
	_, _ = fmt.Fprintf(c.stderr, "sbstat: %s\n", strings.Join(lines, "\n")) // nowhere is left to report a failure
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // Windows' errors
	onWindows := runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
	return onWindows || errors.Is(err, syscall.EPIPE)
}

// terminal reports whether a stream is a terminal, and its width if that is known.
func terminal(stream any) (width int, ok bool) {
	f, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0, false
	}
	width, _, _ = term.GetSize(int(f.Fd()))
	return width, true
}
