package main

import (
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func listCommand() *cli.Command {
	return &cli.Command{
		Name: "list", Usage: "list the sites and how they are doing",
		Flags: []cli.Flag{
			domainFlag("only sites under `DOMAIN`, or in that group"),
			&cli.StringFlag{Name: "status", Usage: "only sites that are active, failing, disabled, removing or stale"},
			program.JSONFlag(),
		},
		Action: action(0, 0, list),
	}
}

func domainFlag(usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: "domain", Aliases: []string{"d"}, Usage: usage}
}

func list(r *program.Run, o operate.Operator) (err error) {
	filter := operate.Filter{Domains: r.StringSlice("domain")}
	if r.IsSet("status") {
		if filter.Status, err = operate.ParseStatus(r.String("status")); err != nil {
			return err
		}
	}
	sites, err := o.List(r.Context.Context, filter)
	switch {
	case err != nil:
		return err
	case r.Bool("json"):
		return program.PrintJSON(sites)
	case len(sites) == 0 && (r.IsSet("status") || r.IsSet("domain")):
		r.Printf("no site matches")
		return nil
	case len(sites) == 0:
		r.Printf("no sites yet; add one with: hostmanage add URL")
		return nil
	}
	rows := [][]string{{"SITE", "STATUS", "SOURCE", "PAGES", "LAST CRAWL", "NEXT", "NOTES"}}
	for _, s := range sites {
		notes := s.Warnings()
		if s.Private {
			notes = append(notes, "private")
		}
		if s.Promoted {
			notes = append(notes, "promoted")
		}
		rows = append(rows, []string{
			string(s.URL), string(s.Status), operate.SourceName(s.Source), strconv.Itoa(s.Pages),
			operate.When(s.LastCrawl), s.Next(), strings.Join(notes, "; "),
		})
	}
	return program.PrintTable(rows)
}
