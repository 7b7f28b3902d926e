package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func disableCommand() *cli.Command {
	return &cli.Command{
		Name: "disable", Usage: "stop crawling sites; their pages stay searchable", ArgsUsage: "SITE...", Flags: targetFlags(),
		Action: onTarget(func(r *program.Run, o operate.Operator, target operate.Target) ([]operate.Outcome, error) {
			return o.Enable(r.Context.Context, target, false)
		}),
	}
}
