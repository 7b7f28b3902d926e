package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/pipeline/merge"
	"webindex/pkg/program"
	"webindex/pkg/spool"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Usage: "join partial files with what is held into updates",
		Action: action(0, func(r *program.Run) error {
			files, err := spool.Open(r.Context.Context, r.Home)
			if err != nil {
				return err
			}
			defer files.Close()
			merged, err := (&merge.Stage{Home: r.Home, Spool: files, Log: r.Log, Problem: r.Problem}).Run(r.Context.Context)
			if err == nil {
				r.Summary("merged %s from peers", program.Count(merged, "revision"))
			}
			return err
		}),
	}
}
