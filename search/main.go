// Search answers one query, or serves the results page, the API and MCP.
package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"webindex/pkg/program"
	"webindex/pkg/web"
)

func main() {
	const serving = "Serving:"
	program.Main(&cli.App{
		Name:      "search",
		Usage:     "search the catalog, or serve search to visitors",
		ArgsUsage: "QUERY...",
		Description: "A query is words, \"phrases\", -exclusions, OR, parentheses, prefix*, and the filters site:, title:, url:,\n" +
			"filetype:, lang:, after: and before:. Keep a phrase's quotes from the shell: search '\"write ahead\"'.",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "n", Category: program.FreeText, Value: 10, Usage: "show `N` hits"},
			&cli.StringSliceFlag{Name: "site", Category: program.FreeText, Usage: "keep to a domain, host or URL `PREFIX`; may be repeated"},
			&cli.StringFlag{Name: "collection", Category: program.FreeText, Usage: "search the collection `NAME` (also with --mcp)"},
			&cli.BoolFlag{Name: "explain", Category: program.FreeText, Usage: "show how each score came about"},
			program.JSONFlag(),
			&cli.StringFlag{Name: "listen", Category: serving, Usage: "serve the results page, the API and MCP at `ADDR`; :8080 is on loopback, 0.0.0.0:8080 for everyone"},
			&cli.BoolFlag{Name: "mcp", Category: serving, Usage: "speak MCP on standard input and output"},
			&cli.BoolFlag{Name: "copy-templates", Category: serving, Usage: "put the pages' templates in etc/search/, to be edited"},
		},
		Action: program.Action(run),
	})
}

func run(r *program.Run) error {
	switch {
	case r.IsSet("listen"):
		return only(r, "listen", serve)
	case r.Bool("mcp"):
		return only(r, "mcp", speakMCP, "collection")
	case r.Bool("copy-templates"):
		return only(r, "copy-templates", copyTemplates)
	}
	return ask(r)
}

// only refuses a query, or a flag, that the chosen mode would ignore.
func only(r *program.Run, mode string, act func(*program.Run) error, allowed ...string) error {
	if r.NArg() > 0 {
		return program.Usagef("--%s takes no query; leave out one of the two", mode)
	}
	for _, name := range []string{"n", "site", "collection", "explain", "json", "listen", "mcp", "copy-templates"} {
		if r.IsSet(name) && name != mode && !slices.Contains(allowed, name) {
			return program.Usagef("--%s does not go with --%s; leave out one of the two", name, mode)
		}
	}
	return act(r)
}

func openPortal(r *program.Run) (*web.Portal, error) {
	portal, err := web.OpenPortal(&r.Home.Settings, r.String("collection"))
	if errors.Is(err, web.ErrNoCollection) && r.IsSet("collection") {
		err = program.Usage(err)
	}
	return portal, err
}
