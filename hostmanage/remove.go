package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func removeCommand() *cli.Command {
	return &cli.Command{
		Name: "remove", Usage: "forget sites; the next update takes their pages out", ArgsUsage: "SITE...", Flags: targetFlags(),
		Action: onTarget(func(r *program.Run, o operate.Operator, target operate.Target) ([]operate.Outcome, error) {
			return o.Remove(r.Context.Context, target)
		}),
	}
}
