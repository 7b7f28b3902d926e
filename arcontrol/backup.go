package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"webindex/pkg/backup"
	"webindex/pkg/program"
)

func backupCommand() *cli.Command {
	return &cli.Command{
		Name: "backup", Usage: "copy the databases, settings and keys to one file, while everything runs", ArgsUsage: "FILE",
		Description: "FILE is a .tar.gz that only its owner can read. An earlier backup there stays until the new one is whole.",
		Action: program.Action(func(r *program.Run) error {
			if r.NArg() != 1 || r.Args().First() == "-" {
				return program.Usagef("backup takes the file to write, like: arcontrol backup webindex.tar.gz")
			}
			label, err := backup.Write(r.Context.Context, r.Home, r.Args().First())
			if err != nil {
				return fmt.Errorf("no backup was made: %w", err)
			}
			r.Summary("backed up %s to %s", contents(label), r.Args().First())
			return nil
		}),
	}
}

func contents(label backup.Label) string {
	return program.Count(label.Pages, "page") + " of " + program.Count(label.Sites, "site")
}
