package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"webindex/pkg/disk"
	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "write the sites, their settings and the takedowns as JSON, for import", ArgsUsage: "[FILE]",
		Flags: []cli.Flag{program.JSONFlag()}, Action: action(0, 1, export),
	}
}

func export(r *program.Run, o operate.Operator) error {
	list, err := o.Export(r.Context.Context)
	if err != nil {
		return err
	}
	path := r.Args().First()
	if path == "" || path == "-" {
		_, err = os.Stdout.Write(list)
		return err
	}
	// A file is replaced whole; a link, a pipe or a device is written through.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, list, 0o600)
	}
	return disk.WriteFile(disk.OS, path, list)
}
