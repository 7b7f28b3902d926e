// Hostmanage keeps the host database: which sites are crawled, and how.
package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func main() {
	program.Main(&cli.App{
		Name:  "hostmanage",
		Usage: "keep the list of sites, and see how they are doing",
		Commands: []*cli.Command{
			addCommand(), listCommand(),
		},
	})
}

// many is the most arguments of a command that takes any number.
const many = 1 << 30

// action runs a command that takes from least to most arguments; the operator's mistakes are wrong usage.
func action(least, most int, act func(*program.Run, operate.Operator) error) cli.ActionFunc {
	return program.Action(func(r *program.Run) error {
		if r.NArg() < least || r.NArg() > most {
			return program.Usagef("usage: hostmanage %s [flags] %s", r.Command.Name, r.Command.ArgsUsage)
		}
		err := act(r, operate.Operator{Home: r.Home})
		if _, ok := errors.AsType[operate.Mistake](err); ok {
			return program.Usage(err)
		}
		return err
	})
}
