package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"webindex/pkg/backup"
	"webindex/pkg/home"
	"webindex/pkg/operate"
	"webindex/pkg/program"
)

func restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", Usage: "bring back the databases, settings and keys of a backup", ArgsUsage: "FILE",
		Description: "Stop the home's programs first. What the home held is put aside, not deleted.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "force", Usage: "restore though the home holds databases"},
			&cli.BoolFlag{Name: "check", Usage: "only verify the file, and change nothing"},
		},
		// It does not open the home, whose settings may be what is broken.
		Action: restore,
	}
}

func restore(c *cli.Context) error {
	if c.NArg() != 1 {
		return program.Usagef("restore takes the file that backup wrote, like: arcontrol restore webindex.tar.gz")
	}
	path := c.Args().First()
	if c.Bool("check") {
		label, err := backup.Check(c.Context, path)
		if err != nil {
			return err
		}
		return say("%s is sound: %s, made %s", path, contents(label), operate.Moment(label.Made))
	}
	dir, err := home.Locate(c.String("home"))
	if err != nil {
		return err
	}
	label, kept, err := backup.Restore(c.Context, dir, path, c.Bool("force"))
	if err != nil {
		return err
	}
	if err := say("restored %s to %s, as of %s", contents(label), dir, operate.Moment(label.Made)); err != nil {
		return err
	}
	return say("what the home held is in %s/*/%s; delete that once all is well", dir, kept)
}

func say(format string, args ...any) error {
	_, err := fmt.Println(program.Printable(fmt.Sprintf(format, args...)))
	return err
}
