package main

import (
	"fmt"
	"strings"
)

func overviewOf(all []command) string {
	var list strings.Builder
	for _, cmd := range all {
		fmt.Fprintf(&list, "  %-11s %s\n", cmd.name, cmd.summary)
	}
	return fmt.Sprintf(overview, list.String())
}

func (cmd command) help() string {
	var b strings.Builder
	fmt.Fprintf(&b, "sbstat %s: %s\n\nUsage:\n  sbstat %[1]s %[3]s\n\n%s\n\nExample:\n  %s\n",
		cmd.name, cmd.summary, strings.ReplaceAll(cmd.usage, "\n", "\n      "), cmd.about, strings.ReplaceAll(cmd.example, "\n", "\n  "))
	listFlags(&b, "Flags", cmd.flags)
	listFlags(&b, "Common flags", cmd.common)
	return b.String()
}

func listFlags(b *strings.Builder, title string, flags []*flag) {
	const column = 26
	heading := "\n" + title + ":\n"
	for _, f := range flags {
		if f.hidden {
			continue
		}
		left := strings.TrimRight("  --"+f.name+" "+f.operand, " ")
		if len(left) > column-2 {
			left += "\n" + strings.Repeat(" ", column)
		}
		fmt.Fprintf(b, "%s%-*s%s\n", heading, column, left, f.help)
		heading = ""
	}
}
