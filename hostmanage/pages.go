package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/catalog"
	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func pagesCommand() *cli.Command {
	return &cli.Command{
		Name: "pages", Usage: "list every known URL of a site, with its state and the reason", ArgsUsage: "SITE",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "state", Usage: "only URLs in this `STATE`, like indexed or disallowed"},
			&cli.BoolFlag{Name: "broken", Usage: "list broken links, with the pages that hold them"},
			&cli.BoolFlag{Name: "held", Usage: "list the pages that hostmanage accept would take out"},
			program.JSONFlag(),
		},
		Action: action(1, 1, pages),
	}
}

func pages(r *program.Run, o operate.Operator) (err error) {
	ctx, target := r.Context.Context, operate.Site(r.Args().First())
	var list []catalog.Page
	switch {
	case r.Bool("broken") && r.Bool("held"), r.IsSet("state") && (r.Bool("broken") || r.Bool("held")):
		return program.Usagef("give only one of --state, --broken and --held")
	case r.Bool("broken"):
		return broken(r, o, target)
	case r.Bool("held"):
		list, err = o.Held(ctx, target)
	default:
		list, err = o.Pages(ctx, target, r.String("state"))
	}
	switch {
	case err != nil:
		return err
	case r.Bool("json"):
		return program.PrintJSON(list)
	case len(list) == 0 && (r.Bool("held") || r.IsSet("state")):
		r.Printf("no such pages")
		return nil
	case len(list) == 0:
		r.Printf("no pages yet; crawl the site with: arcontrol --force %s", r.Args().First())
		return nil
	}
	rows := [][]string{{"STATE", "URL", "REASON"}}
	for _, p := range list {
		rows = append(rows, []string{string(p.State), string(p.URL), p.Reason})
	}
	return program.PrintTable(rows)
}

func broken(r *program.Run, o operate.Operator, target operate.Target) error {
	links, err := o.Broken(r.Context.Context, target)
	switch {
	case err != nil:
		return err
	case r.Bool("json"):
		return program.PrintJSON(links)
	case len(links) == 0:
		r.Printf("no broken links")
	}
	for _, link := range links {
		r.Printf("%s: %s", link.URL, link.Reason)
		for _, c := range link.LinkedFrom {
			r.Printf("  on %s %s", c.From, operate.Cite(c))
		}
		if more := link.Linkers - len(link.LinkedFrom); more > 0 {
			r.Printf("  and on %s", program.Count(more, "more page"))
		}
	}
	return nil
}
