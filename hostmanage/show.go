package main

import (
	"strconv"

	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "show a site's health and settings", ArgsUsage: "SITE",
		Flags: []cli.Flag{program.JSONFlag()}, Action: action(1, 1, show),
	}
}

func show(r *program.Run, o operate.Operator) error {
	d, err := o.Show(r.Context.Context, operate.Site(r.Args().First()))
	if err != nil {
		return err
	}
	if r.Bool("json") {
		return program.PrintJSON(d)
	}
	start := string(d.Start)
	if len(d.Starts) > 0 {
		start = program.Count(len(d.Starts), "line") + " of a start file; see: hostmanage starts " + string(d.URL)
	}
	rows := [][]string{
		{"site", string(d.URL)}, {"start", start}, {"status", string(d.Status)}, {"source", operate.SourceName(d.Source)},
		{"pages", strconv.Itoa(d.Pages)}, {"added", operate.Moment(d.Added)},
		{"last crawl", operate.Moment(d.LastCrawl)}, {"last success", operate.Moment(d.LastSuccess)}, {"next crawl", d.Next()},
	}
	if d.Promoted {
		rows = append(rows, []string{"promoted", "from a link, so never fetched from a private address"})
	}
	for _, warning := range d.Warnings() {
		rows = append(rows, []string{"warning", warning})
	}
	for _, block := range d.Blocks {
		rows = append(rows, []string{"blocked", block.String() + ": " + block.Reason})
	}
	rows = append(rows, nil)
	for _, option := range site.Options {
		value := operate.Phrase(option.Values(&d.Settings))
		if _, own := d.Own[option.Name]; own {
			value += "  (set for this site)"
		}
		rows = append(rows, []string{string(option.Name), value})
	}
	return program.PrintTable(rows)
}
