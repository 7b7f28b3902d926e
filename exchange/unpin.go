package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/peer"
	"webindex/pkg/program"
)

func unpinCommand() *cli.Command {
	return &cli.Command{
		Name: "unpin", Usage: "accept a site from another origin, once it has changed hands", ArgsUsage: "SITE",
		Action: action(1, func(r *program.Run) error {
			root, err := peer.Unpin(r.Context.Context, r.Home, r.Args().First())
			if err == nil {
				r.Tell("%s: the next origin to send it is pinned", root)
			}
			return err
		}),
	}
}
