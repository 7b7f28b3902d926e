// Package peer answers: what changed since a peer last asked, and can we trust it?
//
// docs/exchange.md specifies the protocol. Neither side keeps a history: the
// one that pulls compares what it holds with what is offered, so a cut
// transfer, a relay, a restored backup and a year's absence are all one case.
package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

// DefaultPort is where a server listens unless it is told otherwise.
const DefaultPort = "2710"

// Defaults are a new peer's interval and limits.
var Defaults = hostdb.Peer{
	Every: site.Duration(time.Hour), MaxSize: 32 << 30,
	MaxTime: site.Duration(30 * time.Minute), Timeout: site.Duration(30 * time.Second),
}

// Summary is a peer with the sites that come from it.
type Summary struct {
	*hostdb.Peer
	Sites int `json:"sites"`
	Pages int `json:"pages"`
}

// List gives the peers by name.
func List(ctx context.Context, h *home.Home) ([]Summary, error) {
	list := []Summary{}
	err := hostdb.With(ctx, h, func(db *hostdb.Hosts) error {
		peers, err := db.Peers()
		if err != nil || len(peers) == 0 {
			return err
		}
		hosts, err := db.All()
		for _, p := range peers {
			s := Summary{Peer: p}
			for _, host := range hosts {
				if host.Source == p.Name && !host.Removing {
					s.Sites, s.Pages = s.Sites+1, s.Pages+host.Holdings.Pages
				}
			}
			list = append(list, s)
		}
		return err
	})
	return list, err
}

var peerName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,63}$`)

// Pair changes a peer's record; with add, it makes one if there is none. It
// gives the record, and how many of the peer's sites go since they are no longer pulled.
func Pair(ctx context.Context, h *home.Home, name hostdb.PeerName, add bool, change func(*hostdb.Peer) error) (p *hostdb.Peer, dropped int, err error) {
	if !peerName.MatchString(string(name)) || strings.EqualFold(string(name), "local") {
		return nil, 0, program.Usagef("%q cannot name a peer; use up to 64 letters, digits, dots and dashes, and not the word local", name)
	}
	key, err := origin.LoadKey(h)
	if err != nil {
		return nil, 0, err
	}
	err = hostdb.With(ctx, h, func(db *hostdb.Hosts) error {
		if p, err = db.Peer(name); add && errors.Is(err, hostdb.ErrNoPeer) {
			p = new(Defaults)
			p.Name = name
		} else if err != nil {
			return asUsage(err)
		}
		was := p.ID
		if err := change(p); err != nil {
			return program.Usage(err)
		}
		rekeyed := was != origin.ID{} && was != p.ID
		if add && rekeyed {
			return program.Usagef("the peer %s has another id; if its key has changed, say so with: exchange peer set %s --id %s", p.Name, p.Name, p.ID)
		}
		if err := checkPeer(db, h, p, key.ID); err != nil {
			return err
		}
		if rekeyed {
			if err := unpinOrigin(db, was); err != nil {
				return err
			}
		}
		pulled, _ := h.Settings.Groups.Select(p.Pull...)
		p.Early = true
		dropped, err = eachSiteOf(db, p.Name, func(host *hostdb.Host) (bool, error) {
			host.Removing = host.Receipt.Offered && !pulled.Holds(host.Root)
			return host.Removing, nil
		})
		return errors.Join(err, db.SavePeer(p))
	})
	return p, dropped, err
}

func asUsage(err error) error {
	if errors.Is(err, hostdb.ErrNoPeer) {
		return program.Usage(err)
	}
	return err
}

func checkPeer(db *hostdb.Hosts, h *home.Home, p *hostdb.Peer, self origin.ID) error {
	peers, err := db.Peers()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(peers, func(o *hostdb.Peer) bool { return o.ID == p.ID && o.Name != p.Name }); i >= 0 {
		return program.Usagef("that id belongs to the peer %s; change it with: exchange peer set %s", peers[i].Name, peers[i].Name)
	}
	_, shareErr := h.Settings.Groups.Select(p.Share...)
	_, pullErr := h.Settings.Groups.Select(p.Pull...)
	switch {
	case p.ID == origin.ID{}:
		return program.Usagef("a peer needs --id ID, which `exchange id` prints on the other server")
	case p.ID == self:
		return program.Usagef("that id is this server's own; give the one that `exchange id` prints on the other server")
	case shareErr != nil || pullErr != nil:
		return program.Usage(cmp.Or(shareErr, pullErr))
	case len(p.Pull) > 0 && p.Address == "":
		return program.Usagef("to pull from %s, say where it listens with --address HOST:PORT", p.Name)
	case p.MaxSites < 0 || p.MaxSize <= 0 || p.MaxTime <= 0 || p.Timeout <= 0:
		return program.Usagef("--max-size, --max-time and --timeout must be above 0, and --max-sites 0 (no limit) or more")
	}
	return nil
}

func unpinOrigin(db *hostdb.Hosts, id origin.ID) error {
	lineages, err := db.Lineages()
	for l := range lineages.Each {
		if err == nil && l.Revision.Origin == id {
			l.Unpinned = true
			err = db.SaveLineage(l)
		}
	}
	return err
}

// eachSiteOf saves and counts those of a peer's sites that change says it has changed.
func eachSiteOf(db *hostdb.Hosts, name hostdb.PeerName, change func(*hostdb.Host) (bool, error)) (changed int, err error) {
	hosts, err := db.All()
	for _, host := range hosts {
		if err != nil || host.Source != name || host.Removing {
			continue
		}
		var save bool
		if save, err = change(host); save && err == nil {
			changed++
			err = db.Save(host)
		}
	}
	return changed, err
}

// NarrowedNotice says why a site that was taken over is not crawled yet.
const NarrowedNotice = "disabled, since its origin has a start file, exclusions or takedowns for it; bring those with hostmanage export and import, then run hostmanage enable"

// Unpair forgets a peer, and counts its sites. They go at the next update or, with takeOver, are crawled here, but for the narrowed ones.
func Unpair(ctx context.Context, h *home.Home, name hostdb.PeerName, takeOver bool) (sites int, narrowed []site.URL, err error) {
	err = hostdb.With(ctx, h, func(db *hostdb.Hosts) error {
		p, err := db.Peer(name)
		if err != nil {
			return asUsage(err)
		}
		sites, err = eachSiteOf(db, p.Name, func(host *hostdb.Host) (bool, error) {
			if takeOver {
				enabled := !host.Disabled
				err := db.SetSource(host, "")
				if enabled && host.Disabled {
					narrowed = append(narrowed, host.Root)
				}
				return true, err
			}
			host.Removing = true
			_, err := db.Unpin(host.Root)
			return true, err
		})
		return errors.Join(err, db.DeletePeer(p.Name))
	})
	return sites, narrowed, err
}

// Unpin lets the next origin that offers a site have it.
func Unpin(ctx context.Context, h *home.Home, typed string) (root site.URL, err error) {
	u, err := site.Parse(typed)
	if err != nil {
		return "", program.Usage(err)
	}
	err = hostdb.With(ctx, h, func(db *hostdb.Hosts) error {
		root = u.Folder()
		if host, err := db.Find(typed); err == nil {
			root = host.Root
		}
		pinned, err := db.Unpin(root)
		if err == nil && !pinned {
			return program.Usagef("no origin is pinned for %s; name the site by the URL that `exchange pull` gave", root)
		}
		return err
	})
	return root, err
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9._-]*$`)

// ParseAddress reads HOST, HOST:PORT or :PORT; an IPv6 address needs brackets only before a port.
func ParseAddress(typed string) (string, error) {
	text := strings.TrimSpace(typed)
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.Trim(text, "[]"), DefaultPort
	}
	_, addrErr := netip.ParseAddr(host)
	_, portErr := strconv.ParseUint(port, 10, 16)
	if text == "" || portErr != nil || strings.Trim(text, "0123456789") == "" || addrErr != nil && !hostName.MatchString(host) {
		return "", fmt.Errorf("%q is not an address; write it like search.example.org:%s", typed, DefaultPort)
	}
	return net.JoinHostPort(host, port), nil
}
