package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"

	"github.com/sbstat/sbstat/internal/fault"
)

// A command is one verb of the command line.
type command struct {
	name, summary string
	usage         string // what follows the name
	about         string
	example       string
	flags         []*flag // its own
	common        []*flag // those that it shares with other commands
	run           func(args []string) error
}

const overview = `sbstat asks whether a direction inside a language model detects that it is being
evaluated, causes it to sandbag, or predicts which items it sandbags.

Usage:
  sbstat COMMAND [FILE...] [flags]

Commands:
%s
Flags go before or after the files. With no file, or -, a command reads stdin.
Run 'sbstat COMMAND --help' for its flags and an example.

Exit codes: 0 done, whatever the verdict; 1 the data cannot be read or analysed;
2 wrong usage; 3 a gate or --strict failed.
`

// dispatch finds the command that args name, parses its flags and runs it.
func dispatch(args []string, c console) error {
	all := commands(c)
	if len(args) == 0 {
		return fault.Usage("name a command\n\n%s", strings.TrimSpace(overviewOf(all)))
	}
	if isHelp(args[0]) || args[0] == "help" {
		if len(args) == 1 || isHelp(args[1]) {
			return c.print(overviewOf(all))
		}
		args = []string{args[1], "--help"}
	}
	if args[0] == "--version" || args[0] == "version" {
		return c.print("sbstat " + version + "\n")
	}
	var names []string
	for _, cmd := range all {
		if cmd.name == args[0] {
			return cmd.execute(args[1:], c)
		}
		names = append(names, cmd.name)
	}
	return fault.Usage("there is no command %q%s; the command comes first, and is one of %s", args[0], suggestion(args[0], names, ""), strings.Join(names, ", "))
}

func isHelp(arg string) bool { return arg == "--help" || arg == "-help" || arg == "-h" }

func (c console) print(text string) error {
	_, err := fmt.Fprint(c.stdout, text)
	return err
}

func (cmd command) execute(args []string, c console) error {
	all := slices.Concat(cmd.flags, cmd.common)
	flags, operands, err := separate(args, all)
	if slices.ContainsFunc(flags, isHelp) {
		return c.print(cmd.help())
	}
	usage := func(problem error) error {
		return fault.Usage("%w; see 'sbstat %s --help'", problem, cmd.name)
	}
	if err != nil {
		return usage(err)
	}
	app := &cli.App{
		Name: cmd.name, HideHelp: true, HideVersion: true, Writer: c.stderr, ErrWriter: c.stderr,
		ExitErrHandler: func(*cli.Context, error) {}, // main sets the exit code
		OnUsageError: func(_ *cli.Context, err error, _ bool) error {
			if i := slices.IndexFunc(all, func(f *flag) bool { return f.rejected != nil }); i >= 0 {
				err = all[i].rejected
			}
			return usage(err)
		},
		Action: func(*cli.Context) error {
			if i := slices.IndexFunc(all, func(f *flag) bool { return f.needed && !f.given }); i >= 0 {
				return usage(fmt.Errorf("%s needs --%s %s", cmd.name, all[i].name, all[i].operand))
			}
			return cmd.run(operands)
		},
	}
	for _, f := range all {
		app.Flags = append(app.Flags, &cli.GenericFlag{Name: f.name, Value: f})
	}
	return app.Run(append([]string{cmd.name}, flags...))
}

// separate sorts args into flags, each as one word, and operands, since the flag parser would stop at
// the first file name. After "--", everything is an operand.
func separate(args []string, known []*flag) (flags, operands []string, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, _, joined := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-"), "=")
		k := slices.IndexFunc(known, func(f *flag) bool { return f.name == name })
		switch {
		case arg == "--":
			return flags, append(operands, args[i+1:]...), err
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		case isHelp(arg) || k >= 0 && (joined || known[k].IsBoolFlag()):
			flags = append(flags, arg)
		case k >= 0 && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			i++
			flags = append(flags, arg+"="+args[i])
		case err != nil:
		case k >= 0:
			err = fmt.Errorf("--%s needs a value, %s", name, known[k].operand)
		default:
			err = fmt.Errorf("there is no flag --%s%s", name, suggestion(name, flagNames(known), "--"))
		}
	}
	return flags, operands, err
}

// suggestion names the choice that word is most likely a slip for, if there is one.
func suggestion(word string, choices []string, prefix string) string {
	best, closest := "", 0.8 // Jaro-Winkler similarity; below this, a guess misleads more than it helps
	for _, choice := range choices {
		if similarity := smetrics.JaroWinkler(word, choice, 0.7, 4); similarity > closest {
			best, closest = " (did you mean "+prefix+choice+"?)", similarity
		}
	}
	return best
}
