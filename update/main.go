// Update merges .update files into the catalog and publishes it.
package main

import (
	"errors"
	"time"

	"github.com/urfave/cli/v2"

	"webindex/pkg/catalog"
	"webindex/pkg/pipeline/update"
	"webindex/pkg/program"
	"webindex/pkg/spool"
)

func main() {
	program.Main(&cli.App{
		Name:        "update",
		Usage:       "merge updates into the catalog and publish it",
		Description: "Every run also applies removals, blocks, exclusions and accepted holds, and indexes\nthe stored text again if etc/stoplist has changed. A second update waits for the first.",
		Flags:       []cli.Flag{program.FollowFlag()},
		Action:      program.Action(func(r *program.Run) error { return merge(r, false) }),
		Commands: []*cli.Command{
			{
				Name: "rebuild", Usage: "remake the index from the stored text",
				Action: program.Action(func(r *program.Run) error { return merge(r, true) }),
			},
			checkCommand, statsCommand, dumpCommand,
		},
	})
}

func merge(r *program.Run, rebuild bool) (err error) {
	if r.NArg() > 0 {
		return program.Usagef("update takes its files from the spool, and no argument such as %q; see update --help", r.Args().First())
	}
	program.KeepMemoryNear(program.SmallMachine)
	ctx, started := r.Context.Context, time.Now()
	files, err := spool.Open(ctx, r.Home)
	if err != nil {
		return err
	}
	defer files.Close()
	stage := update.New(r.Home, files, r.Log, r.Problem)
	defer func() { err = errors.Join(err, stage.Close()) }()
	if rebuild {
		stage.Rebuild()
	}
	if r.Bool("follow") {
		return program.Follow(ctx, func(last bool) (bool, error) { return stage.Pass(ctx, last) })
	}
	if _, err := stage.Pass(ctx, true); err != nil {
		return err
	}
	did := "merged " + program.Count(stage.Merged(), "file")
	if rebuild {
		did = "rebuilt the index"
	}
	r.Summary("%s in %s", did, time.Since(started).Round(10*time.Millisecond))
	return nil
}

// reading runs a command on the current snapshot.
func reading(read func(*program.Run, *catalog.Snapshot) error) cli.ActionFunc {
	return program.Action(func(r *program.Run) error {
		if r.NArg() > 0 && r.Command.ArgsUsage == "" {
			return program.Usagef("update %s takes no argument", r.Command.Name)
		}
		snapshot, err := catalog.Open(r.Home)
		if err != nil {
			return err
		}
		return errors.Join(read(r, snapshot), snapshot.Close())
	})
}
