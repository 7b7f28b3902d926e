package main

import (
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func addCommand() *cli.Command {
	return &cli.Command{
		Name: "add", Usage: "add a site; its scope is the URL's folder", ArgsUsage: "URL",
		Description: "On a terminal, with no setting given, it opens a form.",
		Flags:       program.SettingFlags(), Action: action(0, 1, add),
	}
}

func add(r *program.Run, o operate.Operator) (err error) {
	typed, given := r.Args().First(), r.GivenSettings()
	if len(given) == 0 && canAsk(r) {
		if given, err = askSettings(r, "Add a site", &typed, r.Home.Settings.Site.Settings); err != nil {
			return err
		}
	} else if r.NArg() == 0 {
		return usage(r)
	}
	added, err := o.Add(r.Context.Context, typed, given)
	if err != nil {
		return err
	}
	r.Tell("%s", added)
	for _, caveat := range added.Caveats {
		r.Printf("note: %s", caveat)
	}
	if r.Terminal && added.New && len(added.Caveats) == 0 {
		r.Printf("crawl it now with: arcontrol %s", added.URL)
	}
	return nil
}
