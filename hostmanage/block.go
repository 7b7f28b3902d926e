package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func blockCommand() *cli.Command {
	return &cli.Command{
		Name: "block", Usage: "take a page, a folder or a host down, or list the takedowns", ArgsUsage: "[URL|PREFIX|HOST]",
		Description: "A folder or a host goes with all that is in it; a final * makes any URL a prefix.\n" +
			"The takedown outlasts crawls, promotion and exchange, until hostmanage unblock.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "why, for the record; required"},
			exactFlag(), program.JSONFlag(),
		},
		Action: action(0, 1, block),
	}
}

func exactFlag() cli.Flag {
	return &cli.BoolFlag{Name: "exact", Usage: "only this URL, though it names a folder"}
}

func block(r *program.Run, o operate.Operator) error {
	if r.NArg() == 0 && r.IsSet("reason") {
		return usage(r)
	} else if r.NArg() == 0 {
		return listBlocks(r, o)
	}
	b, err := operate.ParseBlock(r.Args().First(), r.Bool("exact"))
	if err != nil {
		return err
	}
	b.Reason = r.String("reason")
	if err := o.Block(r.Context.Context, b); err != nil {
		return err
	}
	if r.Bool("json") {
		return program.PrintJSON(b)
	}
	r.Tell("blocked %s (%s); it leaves the catalog at the next update", b, b.Reason)
	return nil
}

func listBlocks(r *program.Run, o operate.Operator) error {
	blocks, err := o.Blocks(r.Context.Context)
	switch {
	case err != nil:
		return err
	case r.Bool("json"):
		return program.PrintJSON(blocks)
	case len(blocks) == 0:
		r.Printf("nothing is blocked")
		return nil
	}
	rows := [][]string{{"BLOCKED", "REASON"}}
	for _, b := range blocks {
		rows = append(rows, []string{b.String(), b.Reason})
	}
	return program.PrintTable(rows)
}
