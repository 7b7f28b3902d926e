package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func addCommand() *cli.Command {
	return &cli.Command{
		Name: "add", Usage: "add a site; its scope is the URL's folder", ArgsUsage: "URL",
		Flags: settingFlags(), Action: action(1, 1, add),
	}
}

func add(r *program.Run, o operate.Operator) error {
	host, added, err := o.Add(r.Context.Context, r.Args().First(), givenSettings(r))
	if err != nil {
		return err
	}
	if added {
		r.Printf("added %s", host.Root)
	} else {
		r.Printf("already have %s", host.Root)
	}
	return nil
}
