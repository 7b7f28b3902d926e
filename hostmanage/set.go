package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

func setCommand() *cli.Command {
	return &cli.Command{
		Name: "set", Usage: "change the settings of sites, or make them due", ArgsUsage: "SITE...",
		Description: "A list, like --exclude, is replaced whole; '' empties it. Turn a switch off with --NAME=false.\n" +
			"On a terminal, with one site and no flags, it opens a form.",
		Flags: slices.Concat(targetFlags(), []cli.Flag{
			&cli.BoolFlag{Name: "now", Aliases: []string{"force"}, Usage: "crawl at the next retrieve, whatever the interval"},
			&cli.StringSliceFlag{Name: "reset", Usage: "let the setting `NAME` follow the settings file again"},
			&cli.StringFlag{Name: "source", Usage: "take the site over (local), or hand it to a `PEER`"},
			&cli.BoolFlag{Name: "promoted", Usage: "keep the site off private networks; --promoted=false vouches for a promoted site"},
		}, program.SettingFlags()),
		Action: onTarget(set),
	}
}

func set(r *program.Run, o operate.Operator, target operate.Target) ([]operate.Outcome, error) {
	change := operate.Change{Settings: r.GivenSettings(), Now: r.Bool("now")}
	for _, name := range strings.FieldsFunc(strings.Join(r.StringSlice("reset"), ","), func(c rune) bool { return c == ',' }) {
		change.Reset = append(change.Reset, site.OptionName(strings.Trim(name, "- ")))
	}
	if r.IsSet("promoted") {
		change.Promoted = new(r.Bool("promoted"))
	}
	if r.IsSet("source") {
		change.Source = new(operate.ParseSource(r.String("source")))
	}
	if len(change.Settings)+len(change.Reset) == 0 && !change.Now && change.Promoted == nil && change.Source == nil {
		if !canAsk(r) || len(target.Sites) != 1 || len(target.Domains) > 0 {
			return nil, program.Usagef("name what to change, like --delay 2s or --now; see hostmanage set --help")
		}
		details, err := o.Show(r.Context.Context, target)
		if err == nil {
			change.Settings, err = askSettings(r, string(details.URL), nil, details.Settings)
		}
		if err != nil {
			return nil, err
		}
	}
	return o.Set(r.Context.Context, target, change)
}
