// Arcontrol drives the pipeline: it runs retrieve, parse, exchange merge and update.
package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/pipeline/control"
	"webindex/pkg/program"
)

var stages = []struct {
	flag, letter, usage string
	step                control.Step
}{
	{"retrieve", "r", "only crawl, into dumps", control.Retrieve},
	{"parse", "p", "only turn dumps into updates", control.Parse},
	{"merge", "P", "only turn peers' partial files into updates", control.Merge},
	{"update", "u", "only merge updates into the catalog", control.Update},
}

// crawlFlags are handed on to retrieve.
var crawlFlags = []*cli.BoolFlag{
	{Name: "force", Usage: "crawl the sites, due or not"},
	{Name: "changed", Usage: "check known pages only, and discover nothing"},
	{Name: "full", Usage: "fetch every page whole, changed or not"},
}

func main() {
	var flags []cli.Flag
	for _, stage := range stages {
		flags = append(flags, &cli.BoolFlag{Name: stage.flag, Aliases: []string{stage.letter}, Usage: stage.usage})
	}
	for _, flag := range crawlFlags {
		flags = append(flags, flag)
	}
	program.Main(&cli.App{
		Name:      "arcontrol",
		Usage:     "crawl the sites that are due and make them searchable",
		ArgsUsage: "[SITE...]",
		Flags:     flags,
		Action:    program.Action(run),
		Commands:  []*cli.Command{startCommand(), demoCommand(), statusCommand(), backupCommand(), restoreCommand()},
	})
}
