// Externurls promotes the hosts that the crawled sites link to, and so grows the catalog.
package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func main() {
	program.Main(&cli.App{
		Name:      "externurls",
		Usage:     "make sites of the hosts that your sites link to, most linked first",
		UsageText: "externurls [-d DOMAIN] [-n 10] [-i | --dry-run]",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "domain", Aliases: []string{"d"}, Usage: "only hosts under `DOMAIN`, or in that group"},
			&cli.IntFlag{Name: "number", Aliases: []string{"n"}, Value: 10, Usage: "promote at most `N` sites; 0 means all"},
			&cli.BoolFlag{Name: "interactive", Aliases: []string{"i"}, Usage: "show each candidate, and ask"},
			&cli.BoolFlag{Name: "dry-run", Usage: "list what would be promoted, and change nothing"},
			&cli.BoolFlag{Name: "nofollow", Usage: "with --dry-run, also list hosts that only nofollow, ugc or sponsored links lead to"},
			&cli.IntFlag{Name: "max-pages", Value: operate.PromotedMaxPages, Usage: "fetch at most `N` URLs of each promoted site"},
			&cli.BoolFlag{Name: "rejected", Usage: "list the hosts that were rejected"},
			&cli.StringFlag{Name: "reconsider", Usage: "offer a rejected `HOST` again"},
			program.JSONFlag(),
		},
		Action: program.Action(func(r *program.Run) error { return operate.AsUsage(run(r, operate.Operator{Home: r.Home})) }),
	})
}

func run(r *program.Run, o operate.Operator) error {
	offer := operate.Offer{Domains: r.StringSlice("domain"), Unendorsed: r.Bool("nofollow") || r.Bool("interactive")}
	switch {
	case r.NArg() > 0:
		return program.Usagef("externurls takes no arguments; to pick a domain, write -d %s", r.Args().First())
	case r.Int("number") < 0:
		return program.Usagef("-n %d is below zero; give the most sites to promote, or 0 for all", r.Int("number"))
	case r.Bool("interactive") && (r.Bool("dry-run") || r.Bool("json")):
		return program.Usagef("-i saves each answer and prints no JSON; leave out -i to list")
	case r.Bool("nofollow") && !r.Bool("dry-run") && !r.Bool("interactive"):
		return program.Usagef("hosts that no link endorses are not promoted unattended; add --dry-run, or review them with -i")
	case r.Bool("rejected"):
		return listRejected(r, o)
	case r.IsSet("reconsider"):
		return o.Reconsider(r.Context.Context, r.String("reconsider"))
	case r.Bool("dry-run"):
		return list(r, o, offer)
	case r.Bool("interactive"):
		return review(r, o, offer)
	}
	return promote(r, o, offer)
}

func promote(r *program.Run, o operate.Operator, offer operate.Offer) error {
	top, err := o.TopCandidates(r.Context.Context, offer, r.Int("number"))
	if err != nil {
		return err
	}
	promoted, err := o.Promote(r.Context.Context, top, r.Int("max-pages"))
	if err != nil {
		return err
	}
	if r.Bool("json") {
		r.Terminal = false // so that the lines below are only logged
	}
	for _, c := range promoted {
		r.Summary("promoted %s, %s", c.URL, operate.LinkedBy(c))
	}
	if len(promoted) == 0 {
		r.Summary("%s", nothingToOffer)
	}
	if r.Bool("json") {
		return program.PrintJSON(promoted)
	}
	return nil
}

const nothingToOffer = "no candidate: crawls record the hosts that your sites link to"
