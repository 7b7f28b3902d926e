package program

import (
	"strconv"

	"github.com/urfave/cli/v2"

	"webindex/pkg/site"
)

// SettingFlags are the site settings as flags.
func SettingFlags() []cli.Flag {
	const category = "Site settings (defaults are in etc/webindex.toml):"
	var flags []cli.Flag
	for _, option := range site.Options {
		name := string(option.Name)
		switch option.Kind {
		case site.SwitchOption:
			flags = append(flags, &cli.BoolFlag{Name: name, Category: category, Usage: option.Help})
		case site.ListOption:
			flags = append(flags, &cli.StringSliceFlag{Name: name, Category: category, Usage: option.Help})
		default:
			flags = append(flags, &cli.StringFlag{Name: name, Category: category, Usage: option.Help})
		}
	}
	return flags
}

// GivenSettings gives the settings that the command line names.
func (r *Run) GivenSettings() site.Overrides {
	given := site.Overrides{}
	for _, option := range site.Options {
		switch name := string(option.Name); {
		case !r.IsSet(name):
		case option.Kind == site.SwitchOption:
			given[option.Name] = []string{strconv.FormatBool(r.Bool(name))}
		case option.Kind == site.ListOption:
			given[option.Name] = r.StringSlice(name)
		default:
			given[option.Name] = []string{r.String(name)}
		}
	}
	return given
}
