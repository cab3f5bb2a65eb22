package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
)

func completionCommand(c console) command {
	return command{
		name:    "completion",
		summary: "print a script that completes commands and flags in a shell",
		usage:   "bash|zsh|fish",
		about: `In bash or zsh, put  source <(sbstat completion SHELL)  in the shell's start-up file.
In fish, save the script as ~/.config/fish/completions/sbstat.fish.`,
		example: "sbstat completion bash > sbstat.bash",
		run: func(args []string) error {
			switch strings.Join(args, " ") {
			case "bash":
				return c.print(bashCompletion(commands(c)))
			case "zsh":
				return c.print("(( $+functions[compdef] )) || { autoload -U compinit && compinit -i }\n" +
					"autoload -U bashcompinit && bashcompinit\n" + bashCompletion(commands(c)))
			case "fish":
				return c.print(fishCompletion(commands(c)))
			}
			return fault.Usage("name one shell: bash, zsh or fish")
		},
	}
}

const bashScript = `_sbstat() {
  local word=${COMP_WORDS[COMP_CWORD]} words=
  if [ "$COMP_CWORD" -eq 1 ]; then
    words='%s'
  else
    case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD-1]} :$word" in
%s    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _sbstat sbstat
`

func bashCompletion(all []command) string {
	var names []string
	var cases strings.Builder
	for _, cmd := range all {
		names = append(names, cmd.name)
		flags := slices.Concat(cmd.flags, cmd.common)
		for _, f := range flags {
			if f.choices != nil && !f.hidden {
				fmt.Fprintf(&cases, "      '%s --%s '*) words='%s' ;;\n", cmd.name, f.name, strings.Join(f.choices, " "))
			}
		}
		fmt.Fprintf(&cases, "      '%s '*' :-'*) words='--%s' ;;\n", cmd.name, strings.Join(append(flagNames(flags), "help"), " --"))
	}
	return fmt.Sprintf(bashScript, strings.Join(names, " "), cases.String())
}

func fishCompletion(all []command) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `\'`) + "'" }
	var b strings.Builder
	for _, cmd := range all {
		fmt.Fprintf(&b, "complete -c sbstat -n __fish_use_subcommand -f -a %s -d %s\n", cmd.name, quote(cmd.summary))
		for _, f := range slices.Concat(cmd.flags, cmd.common) {
			if f.hidden {
				continue
			}
			fmt.Fprintf(&b, "complete -c sbstat -n '__fish_seen_subcommand_from %s' -l %s -d %s", cmd.name, f.name, quote(f.help))
			if f.choices != nil {
				fmt.Fprintf(&b, " -x -a %s", quote(strings.Join(f.choices, " ")))
			} else if !f.IsBoolFlag() {
				b.WriteString(" -r")
			}
			b.WriteString("\n")
		}
	}
	return b.String()
}
