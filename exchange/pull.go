package main

import (
	"errors"
	"fmt"
	"net"

	"github.com/urfave/cli/v2"

	"webindex/pkg/hostdb"
	"webindex/pkg/peer"
	"webindex/pkg/program"
	"webindex/pkg/spool"
)

func pullCommand() *cli.Command {
	return &cli.Command{
		Name: "pull", Usage: "fetch what has changed at the peers into partial files", ArgsUsage: "[PEER...]",
		Description: "A named peer is asked whether it is due or not. Make the files searchable with: arcontrol -P -u",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "force", Usage: "ask every peer, due or not"},
			&cli.BoolFlag{Name: "dry-run", Usage: "list what would come, and change nothing"},
			program.JSONFlag(),
		},
		Action: program.Action(pull),
	}
}

func pull(r *program.Run) error {
	ctx := r.Context.Context
	files, err := spool.Open(ctx, r.Home)
	if err != nil {
		return err
	}
	defer files.Close()
	var names []hostdb.PeerName
	for _, name := range r.Args().Slice() {
		names = append(names, hostdb.PeerName(name))
	}
	puller := &peer.Puller{Home: r.Home, Spool: files, Dial: new(net.Dialer).DialContext, Force: r.Bool("force"), DryRun: r.Bool("dry-run")}
	reports, err := puller.Pull(ctx, names...)
	if err != nil {
		return err
	}
	say := r.Summary
	if r.Bool("json") {
		say, err = func(string, ...any) {}, program.PrintJSON(reports)
	} else if puller.DryRun {
		say = r.Printf
	}
	if len(reports) == 0 {
		say("there is no peer to pull from; name one with: exchange peer add NAME --id ID --address HOST:PORT --pull DOMAINS")
	}
	for _, report := range reports {
		tell(r, report, say)
	}
	return err
}

// tell names each failure every time, and a skipped site once unless somebody is asking.
func tell(r *program.Run, report *peer.Report, say func(string, ...any)) {
	fetched := 0
	for _, o := range report.Sites {
		line := fmt.Sprintf("%s: %s %s", report.Peer, o.Action, o.URL)
		switch {
		case o.Action == peer.Added || o.Action == peer.Changed:
			fetched++
			say("%s: revision %d, %s, %d deleted", line, o.Revision, program.Count(o.Pages, "page"), o.Deleted)
		case o.Action == peer.Failed, o.Action == peer.Skipped && !r.Bool("dry-run") && (!o.Repeated || r.Bool("force") || r.NArg() > 0):
			r.Problem(errors.New(line + ": " + o.Reason))
		default:
			say("%s: %s", line, o.Reason)
		}
	}
	switch {
	case report.NotDue:
		say("%s: not due yet; ask it now with --force", report.Peer)
	case report.Error != "":
		r.Problem(fmt.Errorf("%s: %s", report.Peer, report.Error))
	case r.Bool("dry-run"):
		say("%s: %s would come", report.Peer, program.Count(fetched, "site"))
	default:
		say("%s: fetched %s; %s received, %s sent", report.Peer, program.Count(fetched, "site"), size(report.Received), size(report.Sent))
	}
}
