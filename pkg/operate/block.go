package operate

import (
	"context"
	"strings"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

// ParseBlock reads what is to be taken down. A host or a folder is blocked with
// all that is in it, unless exact is set; a final * makes any URL a prefix.
func ParseBlock(typed string, exact bool) (site.Block, error) {
	text, starred := strings.CutSuffix(strings.TrimSpace(typed), "*")
	if strings.Contains(text, "*") {
		return site.Block{}, mistakef("%q has a * before its end; name one URL, folder or host, or use the setting exclude", typed)
	}
	u, err := parseURL(text)
	if err != nil {
		return site.Block{}, err
	}
	if folder := u.Folder(); !starred && !exact && (u == folder || u+"/" == folder) {
		return site.Block{URL: folder, Prefix: true}, nil
	}
	return site.Block{URL: u, Prefix: starred}, nil
}

func sameBlock(a, b site.Block) bool {
	return a.Prefix == b.Prefix && a.URL.TwinHost() == b.URL.TwinHost() && a.URL.Target() == b.URL.Target()
}

// Block takes pages down at the next update, and keeps them out until Unblock.
func (o Operator) Block(ctx context.Context, block site.Block) error {
	if block.Reason = strings.TrimSpace(block.Reason); block.Reason == "" {
		return mistakef("a takedown needs its reason; add --reason 'who asked, and why'")
	}
	return hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error { return db.SaveBlock(block) })
}

// Blocks lists the takedowns.
func (o Operator) Blocks(ctx context.Context) (blocks []site.Block, err error) {
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		blocks, err = db.Blocks()
		return err
	})
	return append([]site.Block{}, blocks...), err
}

// Unblock lifts a takedown, and makes the sites that it touched due, so that their
// pages come back. It gives the other takedowns that still cover its URL.
func (o Operator) Unblock(ctx context.Context, block site.Block) (remaining []site.Block, err error) {
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		roster, err := db.Roster()
		if err != nil {
			return err
		}
		lifted := false
		for _, b := range roster.Blocks {
			if sameBlock(b, block) {
				lifted, err = true, db.DeleteBlock(b)
			} else if b.Covers(block.URL) {
				remaining = append(remaining, b)
			}
			if err != nil {
				return err
			}
		}
		switch {
		case lifted:
			return hasten(db, roster, block)
		case len(remaining) > 0:
			return mistakef("%s is blocked as part of %s; lift that with: hostmanage unblock '%[2]s'", block.URL, remaining[0])
		}
		return mistakef("%s is not blocked; see what is with: hostmanage block", block)
	})
	return remaining, err
}

func hasten(db *hostdb.Hosts, roster *hostdb.Roster, lifted site.Block) error {
	owner, _, _ := roster.Directory.Owner(lifted.URL)
	for _, host := range roster.Hosts {
		if host.Source == "" && (host.ID == owner.ID || lifted.Covers(host.Root)) {
			host.Early = true
			if err := db.Save(host); err != nil {
				return err
			}
		}
	}
	return nil
}
