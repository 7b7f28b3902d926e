// Retrieve crawls the sites that are due into dumps.
package main

import (
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"webindex/pkg/hostdb"
	"webindex/pkg/meter"
	"webindex/pkg/pipeline/retrieve"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

func main() {
	program.Main(&cli.App{
		Name:      "retrieve",
		Usage:     "crawl the sites that are due into dumps",
		ArgsUsage: "[SITE...]",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "force", Usage: "crawl the sites whether they are due or not"},
			&cli.BoolFlag{Name: "changed", Usage: "check the known pages now, and look for no new ones"},
			&cli.BoolFlag{Name: "full", Usage: "download every page again, changed or not"},
			&cli.StringFlag{Name: "url", Usage: "fetch the one page at `URL` now"},
			&cli.BoolFlag{Name: "queue", Usage: "only queue the jobs, for workers to run"},
			program.WorkerFlag(),
		},
		Action: program.Action(run),
	})
}

func run(r *program.Run) error {
	request, err := readRequest(r)
	if err != nil {
		return err
	}
	program.KeepMemoryNear(program.SmallMachine / 2)
	files, err := r.OpenSpool()
	if err != nil {
		return err
	}
	defer files.Close()
	out := &report{run: r, unattended: !r.Terminal && len(request.Sites) == 0 && request.URL == ""}
	stage := &retrieve.Stage{Home: r.Home, Spool: files, Log: r.Log, Request: request, Problem: r.Problem, NotDue: out.notDue, Ended: out.ended}
	switch ctx := r.Context.Context; {
	case r.Bool("worker"):
		stage.Ended = out.log
		return stage.Work(ctx)
	case r.Bool("queue"):
		out.queued, err = stage.Queue(ctx)
	case r.Terminal:
		m := meter.Start(os.Stdout, stage.Progress)
		if program.IsTerminal(os.Stderr) {
			r.Stderr = m
		}
		err = stage.Run(ctx)
		m.Stop()
	default:
		err = stage.Run(ctx)
	}
	if errors.Is(err, hostdb.ErrNoSite) {
		return program.Usage(err)
	} else if err != nil {
		return err
	}
	return out.finish()
}

func readRequest(r *program.Run) (request retrieve.Request, err error) {
	request = retrieve.Request{Sites: r.Args().Slice(), Force: r.Bool("force"), Changed: r.Bool("changed"), Full: r.Bool("full")}
	if r.Bool("worker") && (r.NArg() > 0 || request.Force || request.Changed || request.Full || r.IsSet("url") || r.Bool("queue")) {
		return request, program.Usagef("a worker runs whatever is queued; choose what to crawl with: retrieve --queue")
	}
	for _, typed := range request.Sites {
		if _, err := site.Parse(typed); err != nil {
			return request, program.Usage(err)
		}
	}
	if !r.IsSet("url") {
		return request, nil
	}
	if request.Changed || len(request.Sites) > 0 {
		return request, program.Usagef("--url fetches one page; give it without --changed and without sites")
	}
	if request.URL, err = site.Parse(r.String("url")); err != nil {
		return request, program.Usage(err)
	}
	return request, nil
}
