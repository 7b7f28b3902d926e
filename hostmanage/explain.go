package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/operate/live"
	"webindex/pkg/program"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Usage: "say why a URL is, or is not, indexed", ArgsUsage: "URL",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "live", Usage: "also fetch it now, and show the request, the response, the links and the text"},
			program.JSONFlag(),
		},
		Action: action(1, 1, explain),
	}
}

func explain(r *program.Run, o operate.Operator) error {
	e, err := o.Explain(r.Context.Context, r.Args().First())
	if err != nil {
		return err
	}
	var hops []live.Hop
	if r.Bool("live") {
		if hops, err = live.Fetch(r.Context.Context, o, e); err != nil {
			return err
		}
	}
	if r.Bool("json") {
		return program.PrintJSON(struct {
			*operate.Explanation
			Live []live.Hop `json:"live,omitempty"`
		}{e, hops})
	}
	r.Printf("%s", e.URL)
	r.Printf("%s: %s", e.State, e.Reason)
	var rows [][]string
	for _, fact := range e.Facts() {
		rows = append(rows, []string{"  " + fact.Label, strings.TrimSpace(string(fact.URL) + " " + fact.Text)})
	}
	if err := program.PrintTable(rows); err != nil {
		return err
	}
	for _, hop := range hops {
		printHop(r, hop)
	}
	return nil
}

func printHop(r *program.Run, hop live.Hop) {
	r.Printf("")
	r.Printf("%s, just now: %s", hop.URL, hop.Verdict)
	var links strings.Builder
	for _, link := range hop.Links {
		fmt.Fprintf(&links, "%-8s  %s  %s\n", link.Fate, link.URL, link.Text)
	}
	for _, part := range []struct{ heading, text string }{
		{"request", hop.Request}, {"response", hop.Response}, {"links", links.String()}, {"title", hop.Title},
		{"description", hop.Description}, {"keywords", hop.Keywords}, {"language", string(hop.Language)}, {"text", hop.Text},
	} {
		if part.text != "" {
			r.Printf("%s:", part.heading)
		}
		for line := range strings.Lines(part.text) {
			r.Printf("  %s", strings.TrimSpace(line))
		}
	}
}
