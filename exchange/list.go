package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"webindex/pkg/operate"
	"webindex/pkg/peer"
	"webindex/pkg/program"
)

func listCommand() *cli.Command {
	return &cli.Command{
		Name: "list", Usage: "list the peers, and how the pulls from them have gone",
		Flags: []cli.Flag{program.JSONFlag()}, Action: action(0, list),
	}
}

func list(r *program.Run) error {
	peers, err := peer.List(r.Context.Context, r.Home)
	switch {
	case err != nil:
		return err
	case r.Bool("json"):
		return program.PrintJSON(peers)
	case len(peers) == 0:
		r.Printf("no peers yet; pair with one: exchange peer add NAME --id ID")
		return nil
	}
	rows := [][]string{{"PEER", "ADDRESS", "SHARE", "PULL", "SITES", "LAST SUCCESS", "FAILURES", "RECEIVED", "SENT", "ID"}}
	for _, p := range peers {
		rows = append(rows, []string{
			string(p.Name), cmp.Or(p.Address, "-"), domains(p.Share), domains(p.Pull), strconv.Itoa(p.Sites),
			operate.When(p.LastSuccess), strconv.Itoa(p.Failures), size(p.Received), size(p.Sent), p.ID.String(),
		})
	}
	if err := program.PrintTable(rows); err != nil {
		return err
	}
	for _, p := range peers {
		if p.LastError != "" {
			r.Printf("%s: failed %s: %s", p.Name, operate.When(p.LastAttempt), p.LastError)
		}
		for _, root := range slices.Sorted(maps.Keys(p.Skipped)) {
			r.Printf("%s: skipped %s: %s", p.Name, root, p.Skipped[root])
		}
	}
	return nil
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
