package operate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"webindex/pkg/hostdb"
	"webindex/pkg/peer"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

// Target names the sites that an action is for. The zero value names none.
type Target struct {
	Sites   []string // SITE arguments, as typed
	ID      site.ID
	Domains []string // domains and groups, as typed; "all" is every site
}

// Outcome is what an action did to one site.
type Outcome struct {
	URL     site.URL
	Changes []string // in a few words each; none if the site was so already
}

func (o Outcome) String() string {
	return fmt.Sprintf("%s: %s", o.URL, cmp.Or(strings.Join(o.Changes, "; "), "no change"))
}

// edit changes all the target's sites, or none.
func (o Operator) edit(ctx context.Context, target Target, change func(*hostdb.Hosts, *hostdb.Host) ([]string, error)) (outcomes []Outcome, err error) {
	err = hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error {
		hosts, err := o.resolve(db, target)
		if err != nil {
			return err
		}
		for _, host := range hosts {
			changes, err := change(db, host)
			if err == nil {
				err = db.Save(host)
			}
			if err != nil {
				return err
			}
			outcomes = append(outcomes, Outcome{host.Root, changes})
		}
		return nil
	})
	return outcomes, err
}

// resolve gives the target's sites by id. It reads the whole list only if it must.
func (o Operator) resolve(db *hostdb.Hosts, target Target) (hosts []*hostdb.Host, err error) {
	if len(target.Domains) > 0 {
		picked, err := o.selection(target.Domains)
		if err == nil {
			hosts, err = db.All()
		}
		if err != nil {
			return nil, err
		}
		hosts = slices.DeleteFunc(hosts, func(h *hostdb.Host) bool { return h.Removing || !picked.Holds(h.Root) })
	}
	for _, typed := range target.Sites {
		host, err := findSite(db, typed)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, host)
	}
	if target.ID != 0 {
		if host, err := db.Get(target.ID); err != nil {
			return nil, err
		} else if host != nil {
			hosts = append(hosts, host)
		}
	}
	if len(hosts) == 0 {
		return nil, mistakef("%w %s; see the sites with: hostmanage list", hostdb.ErrNoSite, cmp.Or(strings.Join(target.Domains, ", "), "any more"))
	}
	slices.SortFunc(hosts, func(a, b *hostdb.Host) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(hosts), nil
}

func staying(host *hostdb.Host) error {
	if host.Removing {
		return mistakef("%s is being removed; to keep it, add it again with: hostmanage add %s", host.Root, host.Start)
	}
	return nil
}

// Change is what Set does to each site.
type Change struct {
	Settings site.Overrides
	Reset    []site.OptionName // back to the settings file's
	Now      bool              // make the next crawl due at once
	Promoted *bool
	Source   *hostdb.PeerName // "" takes the site over
}

// Set changes the target's sites.
func (o Operator) Set(ctx context.Context, target Target, change Change) (outcomes []Outcome, err error) {
	if change.Settings, err = tidy(change.Settings); err != nil {
		return nil, Mistake{err}
	}
	for _, name := range change.Reset {
		if _, err := site.FindOption(name); err != nil {
			return nil, Mistake{err}
		}
	}
	return o.edit(ctx, target, func(db *hostdb.Hosts, host *hostdb.Host) ([]string, error) {
		if err := staying(host); err != nil {
			return nil, err
		}
		changes, err := o.resettle(host, change)
		if err != nil {
			return nil, err
		}
		if change.Promoted != nil && *change.Promoted != host.Promoted {
			host.Promoted = *change.Promoted
			changes = append(changes, fmt.Sprintf("promoted %t", host.Promoted))
		}
		if change.Source != nil && *change.Source != host.Source {
			enabled := !host.Disabled
			if err := handOver(db, host, *change.Source); err != nil {
				return nil, err
			}
			if changes = append(changes, "source "+SourceName(host.Source)); enabled && host.Disabled {
				changes = append(changes, peer.NarrowedNotice)
			}
		}
		if change.Now && host.Source == "" && !host.Disabled {
			host.Early = true
			changes = append(changes, "due now")
		} else if change.Now {
			changes = append(changes, "not crawled here, so not due")
		}
		return changes, nil
	})
}

func (o Operator) resettle(host *hostdb.Host, change Change) (changes []string, err error) {
	before, err := host.Site(o.defaults())
	if err != nil {
		return nil, err
	}
	for _, name := range change.Reset {
		delete(host.Overrides, name)
	}
	host.Override(change.Settings)
	after, err := host.Site(o.defaults())
	for _, option := range site.Options {
		if was, is := option.Values(&before.Settings), option.Values(&after.Settings); !slices.Equal(was, is) {
			changes = append(changes, fmt.Sprintf("%s %s (was %s)", option.Name, Phrase(is), Phrase(was)))
		}
	}
	return changes, err
}

// Enable lets the target's sites be crawled, or stops that; their pages stay searchable.
func (o Operator) Enable(ctx context.Context, target Target, enabled bool) ([]Outcome, error) {
	return o.edit(ctx, target, func(_ *hostdb.Hosts, host *hostdb.Host) ([]string, error) {
		if err := staying(host); err != nil || host.Disabled != enabled {
			return nil, err
		}
		if host.Disabled = !enabled; enabled {
			return []string{"enabled"}, nil
		}
		return []string{"disabled; its pages stay searchable"}, nil
	})
}

// Remove has the next update take the target's sites out. A promoted one is rejected too, or the same links would bring it back.
func (o Operator) Remove(ctx context.Context, target Target) ([]Outcome, error) {
	var promoted []hostdb.ExternalHost
	outcomes, err := o.edit(ctx, target, func(_ *hostdb.Hosts, host *hostdb.Host) ([]string, error) {
		host.Removing = true
		changes := []string{"being removed; its pages go at the next update"}
		if host.Promoted {
			promoted = append(promoted, hostdb.ExternalHost(host.Root.TwinHost()))
			changes = append(changes, "it will not be promoted again")
		}
		if host.Source != "" {
			changes = append(changes, fmt.Sprintf("the peer %s sends it again unless you block it or stop pulling its domain", host.Source))
		}
		return changes, nil
	})
	if err != nil {
		return nil, err
	}
	if err := o.Reject(ctx, promoted...); err != nil {
		return outcomes, err
	}
	return outcomes, hostdb.With(ctx, o.Home, func(db *hostdb.Hosts) error { return warnOfHeirs(db, outcomes) })
}

// warnOfHeirs names the enclosing site that would bring a removed one's pages back, in public even if that was private.
func warnOfHeirs(db *hostdb.Hosts, removed []Outcome) error {
	roster, err := db.Roster()
	if err != nil {
		return err
	}
	for i, outcome := range removed {
		heir, _, enclosed := roster.Directory.Owner(outcome.URL)
		if !enclosed {
			continue
		}
		if _, where, _ := roster.Scope(heir.ID).Placer().Place(outcome.URL); where == site.Inside {
			removed[i].Changes = append(outcome.Changes, fmt.Sprintf("its URLs now belong to %s, which brings them back unless you exclude or block them", heir.Root))
		}
	}
	return nil
}

// Accept has the next update apply the removals that it holds back.
func (o Operator) Accept(ctx context.Context, target Target) ([]Outcome, error) {
	return o.edit(ctx, target, func(_ *hostdb.Hosts, host *hostdb.Host) ([]string, error) {
		if host.Holdings.Held == 0 {
			return []string{"no removals are held"}, nil
		}
		host.Accepted = host.Holdings.HeldCrawl
		return []string{"accepted; the next update takes out " + program.Count(host.Holdings.Held, "page")}, nil
	})
}
