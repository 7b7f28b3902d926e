package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func unblockCommand() *cli.Command {
	return &cli.Command{
		Name: "unblock", Usage: "lift a takedown", ArgsUsage: "URL|PREFIX|HOST",
		Flags: []cli.Flag{exactFlag()}, Action: action(1, 1, unblock),
	}
}

func unblock(r *program.Run, o operate.Operator) error {
	b, err := operate.ParseBlock(r.Args().First(), r.Bool("exact"))
	if err != nil {
		return err
	}
	remaining, err := o.Unblock(r.Context.Context, b)
	if err != nil {
		return err
	}
	r.Tell("unblocked %s; it comes back with the next crawl", b)
	for _, other := range remaining {
		r.Printf("note: it is still blocked as part of %s (%s)", other, other.Reason)
	}
	return nil
}
