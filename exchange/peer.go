package main

import (
	"cmp"
	"encoding"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer"
	"webindex/pkg/program"
)

func peerCommand() *cli.Command {
	return &cli.Command{
		Name: "peer", Usage: "pair with other servers",
		Subcommands: []*cli.Command{
			{
				Name: "add", Usage: "pair with a server", ArgsUsage: "NAME --id ID", Flags: peerFlags(),
				Description: "DOMAINS is a comma list of domains, groups and site URLs, or all, or none.",
				Action:      action(1, func(r *program.Run) error { return pair(r, true) }),
			},
			{
				Name: "set", Usage: "change a peer's settings", ArgsUsage: "NAME", Flags: peerFlags(),
				Action: action(1, func(r *program.Run) error { return pair(r, false) }),
			},
			{
				Name: "remove", Usage: "forget a peer; its sites go at the next update", ArgsUsage: "NAME",
				Flags:  []cli.Flag{&cli.BoolFlag{Name: "take-over", Usage: "keep its sites, and crawl them here"}},
				Action: action(1, unpair),
			},
			listCommand(),
		},
	}
}

func peerFlags() []cli.Flag {
	defaults := peer.Defaults
	return []cli.Flag{
		&cli.StringFlag{Name: "id", Usage: "the `ID` that exchange id prints on that server"},
		&cli.StringFlag{Name: "address", Usage: "where it listens, as `HOST:PORT` (the port is " + peer.DefaultPort + " unless given)"},
		&cli.StringSliceFlag{Name: "share", Usage: "let it pull the sites under `DOMAINS`", DefaultText: "none"},
		&cli.StringSliceFlag{Name: "pull", Usage: "pull its sites under `DOMAINS`", DefaultText: "none"},
		&cli.StringFlag{Name: "every", Usage: "`TIME` between pulls", DefaultText: defaults.Every.String()},
		&cli.IntFlag{Name: "max-sites", Usage: "fetch at most `N` sites in one pull", DefaultText: "0, no limit"},
		&cli.StringFlag{Name: "max-size", Usage: "end a pull once `SIZE` has come, after decompression", DefaultText: defaults.MaxSize.String()},
		&cli.StringFlag{Name: "max-time", Usage: "end a pull after `TIME`", DefaultText: defaults.MaxTime.String()},
		&cli.StringFlag{Name: "timeout", Usage: "end a pull when an answer, or 16 KB of one, takes longer than `TIME`", DefaultText: defaults.Timeout.String()},
	}
}

func readPeerFlags(r *program.Run, p *hostdb.Peer) (err error) {
	for name, field := range map[string]encoding.TextUnmarshaler{"id": &p.ID, "every": &p.Every, "max-size": &p.MaxSize, "max-time": &p.MaxTime, "timeout": &p.Timeout} {
		if r.IsSet(name) {
			if err := field.UnmarshalText([]byte(r.String(name))); err != nil {
				return fmt.Errorf("--%s: %w", name, err)
			}
		}
	}
	for name, field := range map[string]*[]string{"share": &p.Share, "pull": &p.Pull} {
		if r.IsSet(name) {
			*field = slices.DeleteFunc(home.SplitList(r.StringSlice(name)...), func(item string) bool { return strings.EqualFold(item, "none") })
		}
	}
	if r.IsSet("max-sites") {
		p.MaxSites = r.Int("max-sites")
	}
	if !r.IsSet("address") {
		return nil
	} else if p.Address = r.String("address"); p.Address != "" {
		p.Address, err = peer.ParseAddress(p.Address)
	}
	return err
}

func pair(r *program.Run, add bool) error {
	name := r.Args().First()
	if !add && !slices.ContainsFunc(peerFlags(), func(f cli.Flag) bool { return r.IsSet(f.Names()[0]) }) {
		return program.Usagef("say what to change, like: exchange peer set %s --share example.org", name)
	}
	p, dropped, err := peer.Pair(r.Context.Context, r.Home, hostdb.PeerName(name), add, func(p *hostdb.Peer) error { return readPeerFlags(r, p) })
	if err != nil {
		return err
	}
	from := ""
	if len(p.Pull) > 0 {
		from = fmt.Sprintf(" from %s every %s", p.Address, p.Every)
	}
	r.Tell("%s: shares %s; pulls %s%s", p.Name, domains(p.Share), domains(p.Pull), from)
	if dropped > 0 {
		r.Tell("%s no longer pulled from it will go at the next update", program.Count(dropped, "site"))
	}
	return nil
}

func domains(list []string) string { return cmp.Or(strings.Join(list, ","), "none") }

func unpair(r *program.Run) error {
	name := r.Args().First()
	sites, narrowed, err := peer.Unpair(r.Context.Context, r.Home, hostdb.PeerName(name), r.Bool("take-over"))
	switch {
	case err != nil:
		return err
	case sites == 0:
		r.Tell("removed the peer %s; no sites came from it", name)
	case r.Bool("take-over"):
		r.Tell("removed the peer %s; its %s will stay, and be crawled here from now on", name, program.Count(sites, "site"))
	default:
		r.Tell("removed the peer %s; its %s will go at the next update", name, program.Count(sites, "site"))
	}
	for _, root := range narrowed {
		r.Tell("%s: %s", root, peer.NarrowedNotice)
	}
	return nil
}
