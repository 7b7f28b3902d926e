// Parse turns dumps into .update and .excerpt files.
package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"webindex/pkg/pipeline/parse"
	"webindex/pkg/program"
)

func main() {
	program.Main(&cli.App{
		Name:        "parse",
		Usage:       "turn dumps into updates",
		ArgsUsage:   "[WARC...]",
		Description: "Without arguments, parse takes the dumps in the spool. A named WARC file (.warc, .warc.gz\nor .warc.zst) may be any crawler's; its pages of known sites are read, and it stays where it is.",
		Flags:       []cli.Flag{program.FollowFlag(), program.WorkerFlag()},
		Action:      program.Action(run),
	})
}

func run(r *program.Run) error {
	ctx, started := r.Context.Context, time.Now()
	if r.NArg() > 0 && (r.Bool("follow") || r.Bool("worker")) {
		return program.Usagef("--follow and --worker take dumps from the spool; name no file with them")
	}
	program.KeepMemoryNear(program.SmallMachine / 2)
	files, err := r.OpenSpool()
	if err != nil {
		return err
	}
	defer files.Close()
	stage := parse.New(r.Home, files, r.Log, r.Problem)
	defer stage.Close()
	switch {
	case r.Bool("worker"):
		stage.Work(ctx)
	case r.NArg() > 0:
		for i := 0; i < r.NArg() && err == nil; i++ {
			err = stage.File(ctx, r.Args().Get(i))
		}
	case r.Bool("follow"):
		return program.Follow(ctx, func(last bool) (bool, error) { return stage.Pass(ctx, last) })
	default:
		for worked := true; worked && err == nil; {
			worked, err = stage.Pass(ctx, false)
		}
	}
	if err == nil {
		dumps, pages := stage.Done()
		r.Summary("parsed %s with %s in %s", program.Count(dumps, "dump"), program.Count(pages, "URL"), time.Since(started).Round(10*time.Millisecond))
	}
	return err
}
