package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

func startsCommand() *cli.Command {
	return &cli.Command{
		Name: "starts", Usage: "make a site's start URLs match a file, or list them", ArgsUsage: "SITE [FILE]",
		Description: "FILE has a URL or a path on each line; - is standard input. Only the folders that it lists are crawled.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "clear", Usage: "drop the start file, and crawl the whole site"},
			program.JSONFlag(),
		},
		Action: action(1, 2, starts),
	}
}

func starts(r *program.Run, o operate.Operator) (err error) {
	ctx, target := r.Context.Context, operate.Site(r.Args().First())
	var outcomes []operate.Outcome
	switch {
	case r.Bool("clear") && r.NArg() == 2:
		return program.Usagef("give a FILE or --clear, not both")
	case r.Bool("clear"):
		outcomes, err = o.ClearStarts(ctx, target)
	case r.NArg() == 2:
		var name, text string
		if name, text, err = readFile(r.Args().Get(1)); err == nil {
			outcomes, err = o.SetStarts(ctx, target, name, text)
		}
	}
	if err != nil {
		return err
	}
	if outcomes == nil || r.Bool("json") {
		return listStarts(r, o, target)
	}
	tellOutcomes(r, outcomes)
	return nil
}

func listStarts(r *program.Run, o operate.Operator, target operate.Target) error {
	details, err := o.Show(r.Context.Context, target)
	if err != nil {
		return err
	}
	if len(details.Starts) == 0 {
		details.Starts = []site.URL{details.Start}
	}
	if r.Bool("json") {
		return program.PrintJSON(details.Starts)
	}
	for _, start := range details.Starts {
		r.Printf("%s", start)
	}
	return nil
}
