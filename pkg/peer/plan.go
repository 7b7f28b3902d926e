package peer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// job is a site to bring up to an offer.
type job struct {
	*offer
	stamp spool.Stamp
	whole bool
	scope site.Scope
}

// planner decides, in one opening of the host database, what to do about all of a peer's offers.
type planner struct {
	self     origin.ID
	peer     *hostdb.Peer
	defaults site.Settings
	snapshot *catalog.Snapshot // nil while the catalog is empty
	partials map[site.ID]PartialHeader
	claim    func(site.URL) bool // keeps two peers from sending one site at a time

	db       *hostdb.Hosts
	lineages hostdb.Lineages
	pulled   site.Selection
	local    *site.Directory
	blocks   []site.Block
	offered  map[*hostdb.Host]bool
	ended    map[*hostdb.Host]bool // their origin has removed them
	taken    int

	jobs     []job
	later    []origin.Revision // than what the peer offers
	outcomes []Outcome
	turn     site.URL
	deferred bool
}

func (p *planner) plan(db *hostdb.Hosts, offers map[uint64]*offer) (err error) {
	p.db, p.offered, p.ended = db, map[*hostdb.Host]bool{}, map[*hostdb.Host]bool{}
	if p.lineages, err = db.Lineages(); err != nil {
		return err
	}
	roster, err := db.Roster()
	if err != nil {
		return err
	}
	var local []site.Bounds
	for _, host := range roster.Hosts {
		if s, _ := roster.Site(host.ID); host.Source == "" && !host.Removing {
			local = append(local, s.Bounds())
		}
	}
	p.local, p.blocks = site.NewDirectory(local), roster.Blocks
	for _, o := range slices.SortedFunc(maps.Values(offers), p.order) {
		if err := p.consider(o); err != nil {
			return err
		}
	}
	for _, host := range roster.Hosts {
		if err := p.withdraw(host); err != nil {
			return err
		}
	}
	return p.scopeJobs()
}

// order puts removals first, since one may free a site for another origin; then the sites whose turn it is.
func (p *planner) order(a, b *offer) int {
	rank := func(o *offer) int {
		switch {
		case o.revision.Removed:
			return 0
		case o.revision.Root > p.peer.Turn:
			return 1
		}
		return 2
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.revision.Root, b.revision.Root), slices.Compare(a.revision.Origin[:], b.revision.Origin[:]))
}

func (p *planner) note(root site.URL, action Action, why error) {
	p.outcomes = append(p.outcomes, Outcome{URL: root, Action: action, Reason: why.Error()})
}

func (p *planner) consider(o *offer) error {
	r := o.revision
	if r.Origin == p.self {
		return remember(p.db, p.lineages, p.self, r)
	}
	host, err := p.db.At(r.Root)
	if err != nil || !r.Removed && slices.Contains(o.route, p.self) {
		return err
	}
	var known, later origin.Revision
	l := p.lineages.Of(r.Root, r.Origin)
	if l != nil {
		known, later = l.Revision, l.Later
	}
	if host != nil {
		if waiting := p.partials[host.ID].Revision; waiting.Origin == r.Origin && waiting.Number > known.Number {
			known = waiting
		}
		p.offered[host] = p.offered[host] || !r.Removed || known.Outranks(r)
	}
	if later.Outranks(r) && later.Number >= known.Number {
		p.later = append(p.later, later)
	} else if known.Outranks(r) {
		p.later = append(p.later, known)
	}
	switch {
	case known.Outranks(r), o.waiting:
		return nil
	case r.Removed && (l == nil || known == r):
		return nil
	case !r.Removed && !p.pulled.Holds(r.Root) && (host == nil || host.Source != p.peer.Name):
		return nil
	case known != r && r.Verify() != nil:
		p.note(r.Root, Failed, r.Verify())
		return nil
	case r.Removed:
		p.ended[host] = p.ended[host] || l.Pins()
		l.Revision = r
		return p.db.SaveLineage(l)
	}
	if err := p.refuse(host, r); err != nil {
		p.note(r.Root, Skipped, err)
		return nil
	}
	return p.take(host, o, l, known != r)
}

// refuse says why a revision that is in order is not taken.
func (p *planner) refuse(host *hostdb.Host, r origin.Revision) error {
	if err := admit(p.lineages, host, p.peer.Name, r); err != nil {
		return err
	}
	if _, isPinned := pinOf(p.lineages, r.Root); !isPinned && host != nil {
		if waiting := p.partials[host.ID].Revision; waiting.Number > 0 && waiting.Origin != r.Origin && !p.ended[host] {
			return foreignOrigin(r, waiting.Origin)
		}
	}
	if outer, shadows := shadowed(p.local, r.Bounds()); shadows && (host == nil || host.Receipt.Offered) {
		p.offered[host] = false
		return fmt.Errorf("it lies within %s, which is crawled here", outer)
	}
	for _, b := range p.blocks {
		if b.Prefix && b.Covers(r.Root) {
			return fmt.Errorf("it is blocked as %s: %s", b, b.Reason)
		}
	}
	return nil
}

// take makes a job of an offer, unless all of it is held.
func (p *planner) take(host *hostdb.Host, o *offer, l *hostdb.Lineage, news bool) (err error) {
	r, isNew := o.revision, host == nil
	var receipt catalog.Receipt
	if isNew {
		host = &hostdb.Host{Source: p.peer.Name, Receipt: hostdb.Receipt{Offered: true, Route: o.route}}
		adopt(host, p.defaults, origin.Statement{}, r.Statement)
	} else if err := p.follow(host, o, l); err != nil || host.Disabled {
		return err
	} else if p.snapshot != nil {
		if receipt, err = p.snapshot.Receipt(host.ID); err != nil {
			return err
		}
	}
	held := receipt.Revision == r && receipt.Sums.Digest == r.Digest && !host.Receipt.Whole
	// Only the source has a say in what is withheld; any peer may bring a revision in full.
	if host.Source == p.peer.Name && held && receipt.Sums.Withheld == o.withheld ||
		host.Source != p.peer.Name && (held || o.withheld != [8]byte{} && receipt.Revision.Number > 0) {
		return nil
	}
	if news = news || isNew; news && p.peer.MaxSites > 0 && p.taken == p.peer.MaxSites {
		p.note(r.Root, Postponed, fmt.Errorf("the peer's --max-sites is %d", p.peer.MaxSites))
		return nil
	} else if !p.claim(r.Root) {
		p.deferred = true
		return nil
	} else if news {
		p.taken, p.turn = p.taken+1, r.Root
	}
	host.Crawl++
	err = p.db.Save(host)
	p.offered[host] = true
	p.jobs = append(p.jobs, job{offer: o, stamp: spool.Stamp{Site: host.ID, Crawl: host.Crawl, Part: 1}, whole: host.Receipt.Whole && !p.partials[host.ID].Whole})
	return err
}

// follow keeps a site's source, route and pin up to date. An origin that offers its site itself takes the place of a relay.
func (p *planner) follow(host *hostdb.Host, o *offer, l *hostdb.Lineage) (err error) {
	p.ended[host] = false
	if l != nil && l.Unpinned && l.Revision == o.revision {
		l.Unpinned = false
		err = p.db.SaveLineage(l)
	}
	direct := host.Receipt.Offered && o.revision.Origin == p.peer.ID && l != nil && l.Pins()
	if host.Source == p.peer.Name && !slices.Equal(host.Receipt.Route, o.route) || host.Source != p.peer.Name && direct {
		host.Source, host.Receipt.Route = p.peer.Name, o.route
		err = errors.Join(err, p.db.Save(host))
	}
	return err
}

// withdraw removes a site that its origin has removed, or that its source has offered before and offers no longer.
func (p *planner) withdraw(host *hostdb.Host) error {
	_, isPinned := pinOf(p.lineages, host.Root)
	switch {
	case host.Source == "" || host.Removing:
		return nil
	case p.ended[host]:
		p.note(host.Root, Removed, errors.New("its origin has removed it"))
	case host.Source == p.peer.Name && !p.offered[host] && (isPinned || host.Receipt.Offered):
		p.note(host.Root, Removed, errors.New("it is no longer offered"))
	default:
		return nil
	}
	host.Removing = true
	return p.db.Save(host)
}

// scopeJobs says for each job which of its pages are not to be kept here.
func (p *planner) scopeJobs() error {
	if len(p.jobs) == 0 {
		return nil
	}
	roster, err := p.db.Roster()
	if err != nil {
		return err
	}
	for i := range p.jobs {
		j := &p.jobs[i]
		s, _ := roster.Site(j.stamp.Site)
		s.Root, s.Settings.Subdomains = j.revision.Root, j.revision.Subdomains
		j.scope = site.NewScope(s, roster.Directory, roster.Blocks)
		for _, inner := range j.scope.Inner {
			if slices.Contains(p.local.OnHost(inner.Root), inner) {
				p.note(inner.Root, Skipped, fmt.Errorf("this part of %s is crawled here", s.Root))
			}
		}
	}
	return nil
}
