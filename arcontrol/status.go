package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
)

// maxLines is how many peers, workers or problems the screen shows; --json has them all.
const maxLines = 6

func statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Usage: "show the backlog, failed files, stale sites, peers and workers",
		Description: "The exit status is 0 if all is well, 3 if a site, peer or file needs attention,\nand 1 if a database or the spool cannot be read.",
		Flags:       []cli.Flag{program.JSONFlag()},
		Action:      program.Action(status),
	}
}

func status(r *program.Run) (err error) {
	if r.NArg() > 0 {
		return program.Usagef("status takes no argument; for one site, run: hostmanage show %s", r.Args().First())
	}
	s := operate.Operator{Home: r.Home}.Standing(r.Context.Context)
	if err := r.Err(); err != nil {
		return err
	}
	if r.Bool("json") {
		err = program.PrintJSON(s)
	} else {
		err = program.PrintTable(screen(s))
	}
	switch {
	case err != nil || s.Healthy:
		return err
	case len(s.Faults) > 0:
		return program.ExitStatus(program.ExitFailed)
	}
	return program.ExitStatus(program.ExitPartial)
}

func screen(s operate.Standing) (rows [][]string) {
	add := func(label string, lines ...string) {
		if len(lines) > maxLines {
			lines = append(lines[:maxLines-1:maxLines-1], fmt.Sprintf("and %d more; see them with --json", len(lines)-maxLines+1))
		}
		for _, line := range lines {
			rows, label = append(rows, []string{label, line}), ""
		}
	}
	switch {
	case len(s.Faults) > 0:
		add("status", "BROKEN; the figures leave out what cannot be read")
	case !s.Healthy:
		add("status", "ATTENTION: "+program.Count(len(s.Problems), "problem"))
	default:
		add("status", "ok")
	}
	add("catalog", fmt.Sprintf("%s, last changed: %s", program.Count(s.Pages, "page"), operate.When(s.Published)))
	add("sites", fmt.Sprintf("%d in all, %d being crawled, %d due, %d stale, %d failing; %s held",
		s.Sites, s.Crawling, s.Due, s.Stale, s.Failing, program.Count(s.Held, "removal")))
	var queues, workers, peers []string
	for _, queue := range s.Backlog {
		queues = append(queues, program.Count(queue.Files, strings.TrimSuffix(queue.Name, "s")))
	}
	add("spool", strings.Join(append(queues, program.Count(len(s.Failed), "failed file")), ", "))
	for _, w := range s.Workers {
		workers = append(workers, fmt.Sprintf("%s on %s (process %d): %d in hand, %d done", w.Stage, w.Machine, w.Process, w.Busy, w.Done))
	}
	add("workers", workers...)
	for _, p := range s.Peers {
		peers = append(peers, fmt.Sprintf("%s: %s, last pulled: %s", p.Name, program.Count(p.Sites, "site"), operate.When(p.LastSuccess)))
	}
	add("peers", peers...)
	add("faults", s.Faults...)
	add("problems", s.Problems...)
	return rows
}
