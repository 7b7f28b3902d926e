package peer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
)

// pinOf gives the origin that a site is bound to, if there is one.
func pinOf(lineages hostdb.Lineages, root site.URL) (origin.ID, bool) {
	for _, l := range lineages.At(root) {
		if l.Pins() {
			return l.Revision.Origin, true
		}
	}
	return origin.ID{}, false
}

// admit says why a peer may not send this revision of a site; the host is nil for a new one.
func admit(lineages hostdb.Lineages, host *hostdb.Host, from hostdb.PeerName, r origin.Revision) error {
	pin, isPinned := pinOf(lineages, r.Root)
	switch {
	case host != nil && host.Source == "":
		return fmt.Errorf("it is crawled here; to take it from the peer instead, run: hostmanage set %s --source %s", host.Root, from)
	case isPinned && pin != r.Origin:
		return foreignOrigin(r, pin)
	case !isPinned && host != nil && !host.Receipt.Offered && host.Source != from:
		return fmt.Errorf("it is awaited from the peer %s", host.Source)
	}
	return nil
}

func foreignOrigin(r origin.Revision, pin origin.ID) error {
	return fmt.Errorf("it is signed by %s, but its origin is %s; if it has changed hands, run: exchange unpin %s", r.Origin, pin, r.Root)
}

// Accept makes a partial file's revision the site's latest, if it is: it pins
// the origin, and gives the host the origin's settings. It stores the lineage, but not the host.
func Accept(db *hostdb.Hosts, lineages hostdb.Lineages, host *hostdb.Host, defaults site.Settings, header PartialHeader) error {
	r := header.Revision
	if at, err := db.At(r.Root); err != nil || at != host || r.Removed {
		return errors.Join(err, ErrUnwanted)
	}
	if admit(lineages, host, header.Peer, r) != nil {
		return ErrUnwanted
	}
	l, previous := lineages.Of(r.Root, r.Origin), origin.Statement{}
	if l != nil && l.Revision.Outranks(r) {
		return nil // a rerun, whose later files were accepted before
	} else if l == nil {
		l = &hostdb.Lineage{Revision: r}
		lineages.Add(l)
	} else if l.Pins() {
		previous = l.Revision.Statement
	}
	if _, err := db.Peer(header.Peer); err == nil && previous.Root == "" {
		host.Source, host.Receipt.Route = header.Peer, header.Route
	}
	if l.Revision, l.Unpinned = r, false; !l.Later.Outranks(r) {
		l.Later = origin.Revision{}
	}
	adopt(host, defaults, previous, r.Statement)
	return db.SaveLineage(l)
}

// ErrUnwanted means that a site was removed, or has changed hands, since a partial file of it was pulled.
var ErrUnwanted = errors.New("its site is no longer taken from there")

// adopt gives a host the origin's address and settings. What the operator has
// set here stands until the origin changes that setting; only the bounds always follow.
func adopt(host *hostdb.Host, defaults site.Settings, was, is origin.Statement) {
	host.Root, host.Start = is.Root, is.Root.WithTarget(is.Start)
	if was.Promoted != is.Promoted {
		host.Promoted = is.Promoted
	}
	if was.Adult != is.Adult {
		host.Override(site.Overrides{"adult": {strconv.FormatBool(is.Adult)}})
	}
	if was.Excerpt != is.Excerpt && (was.Excerpt != "" || is.Excerpt != site.ExcerptAuto) {
		host.Override(site.Overrides{"excerpt": {string(is.Excerpt)}})
	}
	if current, _ := host.Site(defaults); current.Settings.Subdomains != is.Subdomains {
		host.Override(site.Overrides{"subdomains": {strconv.FormatBool(is.Subdomains)}})
	}
}

// shadowed gives a site crawled here from which the offered one would take URLs.
func shadowed(local *site.Directory, offered site.Bounds) (site.URL, bool) {
	path := offered.Root.Path()
	for host, more := offered.Root.TwinHost(), true; more; _, host, more = strings.Cut(host, ".") {
		for _, b := range local.OnHost(site.URL("http://" + host + "/")) {
			overlaps := strings.HasPrefix(path, b.Root.Path()) || strings.HasPrefix(b.Root.Path(), path)
			if overlaps && (b.Subdomains || host == offered.Root.TwinHost()) && offered.Narrower(b) {
				return b.Root, true
			}
		}
	}
	return "", false
}
