package operate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"webindex/pkg/hostdb"
	"webindex/pkg/site"
)

// Imported counts what an import brought.
type Imported struct {
	Added  int `json:"added"`
	Known  int `json:"known"` // sites that were there already
	Blocks int `json:"blocks"`
	// Unpaired are the sources of added sites that name no peer of this home, so that nothing fetches those sites yet.
	Unpaired []hostdb.PeerName `json:"unpaired,omitempty"`
}

// Import adds the sites of an exported host list or of a plain list of URLs: all of them, or none.
// Every site gets the overrides. Nothing is removed, and no site loses its promoted mark.
func (o Operator) Import(ctx context.Context, name, text string, overrides site.Overrides) (imported Imported, err error) {
	if overrides, err = tidy(overrides); err != nil {
		return imported, Mistake{err}
	}
	if strings.TrimSpace(text) == "" {
		return imported, mistakef("%s is empty; give a list of URLs, or what hostmanage export wrote", name)
	}
	list, err := readHostList(name, text)
	if err != nil {
		return imported, err
	}
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		if imported, err = importSites(db, list.sites, overrides); err != nil {
			return err
		}
		for _, block := range list.blocks {
			if err := db.SaveBlock(block); err != nil {
				return err
			}
		}
		for _, notice := range list.informed {
			if err := db.SetInformed(notice.Host, notice.At); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return Imported{}, err
	}
	imported.Blocks = len(list.blocks)
	return imported, o.Reject(ctx, list.rejected...)
}

func importSites(db *hostdb.Hosts, sites []listedSite, overrides site.Overrides) (imported Imported, err error) {
	seen := map[site.ID]bool{}
	for _, s := range sites {
		host, added, err := db.Add(s.Start, s.overrides)
		if err != nil {
			return imported, err
		}
		switch {
		case added:
			imported.Added++
			if host.Source = s.Source; s.Source != "" && !slices.Contains(imported.Unpaired, s.Source) {
				if peer, err := db.Peer(s.Source); errors.Is(err, hostdb.ErrNoPeer) {
					imported.Unpaired = append(imported.Unpaired, s.Source)
				} else if err != nil {
					return imported, err
				} else {
					host.Source = peer.Name
				}
			}
		case !seen[host.ID]:
			imported.Known++
		}
		seen[host.ID] = true
		host.Override(overrides)
		host.Promoted, host.Disabled = host.Promoted || s.Promoted, host.Disabled || s.Disabled
		if len(s.Starts) > 0 {
			for i, start := range s.Starts {
				s.Starts[i], _ = site.Bounds{Root: host.Root}.Spell(start)
			}
			replaceStarts(host, s.Starts)
		}
		if err := db.Save(host); err != nil {
			return imported, err
		}
	}
	return imported, nil
}
