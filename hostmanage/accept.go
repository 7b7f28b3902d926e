package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func acceptCommand() *cli.Command {
	return &cli.Command{
		Name: "accept", Usage: "let the next update apply the mass removal that it holds back", ArgsUsage: "SITE...", Flags: targetFlags(),
		Action: onTarget(func(r *program.Run, o operate.Operator, target operate.Target) ([]operate.Outcome, error) {
			return o.Accept(r.Context.Context, target)
		}),
	}
}
