package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Usage: "say why a URL is, or is not, indexed", ArgsUsage: "URL",
		Flags:  []cli.Flag{program.JSONFlag()},
		Action: action(1, 1, explain),
	}
}

func explain(r *program.Run, o operate.Operator) error {
	e, err := o.Explain(r.Context.Context, r.Args().First())
	if err != nil {
		return err
	}
	if r.Bool("json") {
		return program.PrintJSON(e)
	}
	r.Printf("%s", e.URL)
	r.Printf("%s: %s", e.State, e.Reason)
	var rows [][]string
	for _, fact := range e.Facts() {
		rows = append(rows, []string{"  " + fact.Label, strings.TrimSpace(string(fact.URL) + " " + fact.Text)})
	}
	return printTable(rows)
}
