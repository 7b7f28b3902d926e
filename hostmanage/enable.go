package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func enableCommand() *cli.Command {
	return &cli.Command{
		Name: "enable", Usage: "crawl disabled sites again", ArgsUsage: "SITE...", Flags: targetFlags(),
		Action: onTarget(func(r *program.Run, o operate.Operator, target operate.Target) ([]operate.Outcome, error) {
			return o.Enable(r.Context.Context, target, true)
		}),
	}
}
