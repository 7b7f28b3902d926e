package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

// targetFlags name sites by domain, beside the SITE arguments.
func targetFlags() []cli.Flag {
	return []cli.Flag{
		domainFlag("every site under `DOMAIN`, or in that group"),
		&cli.BoolFlag{Name: "all", Usage: "every site"},
	}
}

func givenTarget(r *program.Run) (operate.Target, error) {
	target := operate.Target{Sites: r.Args().Slice(), Domains: r.StringSlice("domain")}
	if r.Bool("all") {
		target.Domains = append(target.Domains, "all")
	}
	if len(target.Sites)+len(target.Domains) == 0 {
		return target, program.Usagef("name a site, or several with -d DOMAIN or --all")
	}
	return target, nil
}

// onTarget runs a command that changes the sites named, and says what it did to each.
func onTarget(act func(*program.Run, operate.Operator, operate.Target) ([]operate.Outcome, error)) cli.ActionFunc {
	return action(0, many, func(r *program.Run, o operate.Operator) error {
		target, err := givenTarget(r)
		if err != nil {
			return err
		}
		outcomes, err := act(r, o, target)
		if err == nil {
			tellOutcomes(r, outcomes)
		}
		return err
	})
}

func tellOutcomes(r *program.Run, outcomes []operate.Outcome) {
	for _, outcome := range outcomes {
		r.Tell("%s", outcome)
	}
}
