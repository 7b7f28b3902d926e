// Hostmanage keeps the host database: which sites are crawled, and how.
package main

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/home"
	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func main() {
	program.Main(&cli.App{
		Name:  "hostmanage",
		Usage: "keep the list of sites, and see how they are doing",
		Commands: []*cli.Command{
			addCommand(), listCommand(), showCommand(), setCommand(), disableCommand(), enableCommand(), removeCommand(),
			importCommand(), exportCommand(), startsCommand(), blockCommand(), unblockCommand(), acceptCommand(),
			pagesCommand(), explainCommand(), serveCommand(),
		},
	})
}

// many is the most arguments of a command that takes any number.
const many = 1 << 30

// action runs a command that takes from least to most arguments; the operator's mistakes are wrong usage.
func action(least, most int, act func(*program.Run, operate.Operator) error) cli.ActionFunc {
	return program.Action(func(r *program.Run) error {
		if r.NArg() < least || r.NArg() > most {
			return usage(r)
		}
		return operate.AsUsage(act(r, operate.Operator{Home: r.Home}))
	})
}

func usage(r *program.Run) error {
	return program.Usagef("usage: %s; see hostmanage %s --help", strings.TrimSpace("hostmanage "+r.Command.Name+" "+r.Command.ArgsUsage), r.Command.Name)
}

// readFile reads a list that the operator named; - is standard input.
func readFile(path string) (name, text string, err error) {
	if path == "-" {
		text, err = home.ReadText(os.Stdin, "standard input")
		return "standard input", text, err
	}
	text, err = home.ReadTextFile(path)
	return path, text, err
}
