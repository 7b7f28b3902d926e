// Exchange shares catalogs between servers, so that a site is crawled once however many hold it.
package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/program"
)

func main() {
	program.Main(&cli.App{
		Name:     "exchange",
		Usage:    "share catalogs with peers",
		Commands: []*cli.Command{idCommand(), peerCommand(), serveCommand(), pullCommand(), mergeCommand(), unpinCommand(), listCommand()},
	})
}

// action runs a command that takes exactly so many arguments.
func action(arguments int, act func(*program.Run) error) cli.ActionFunc {
	return program.Action(func(r *program.Run) error {
		if r.NArg() != arguments {
			return program.Usagef("usage: %s; see %s --help", strings.TrimSpace(r.Command.HelpName+" "+r.Command.ArgsUsage), r.Command.HelpName)
		}
		return act(r)
	})
}
