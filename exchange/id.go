package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/peer/origin"
	"webindex/pkg/program"
)

func idCommand() *cli.Command {
	return &cli.Command{
		Name: "id", Usage: "print this server's fingerprint, to give to its peers",
		Flags: []cli.Flag{program.JSONFlag()},
		Action: action(0, func(r *program.Run) error {
			key, err := origin.LoadKey(r.Home)
			if err != nil {
				return err
			} else if r.Bool("json") {
				return program.PrintJSON(map[string]origin.ID{"id": key.ID})
			}
			r.Printf("%s", key.ID)
			return nil
		}),
	}
}
