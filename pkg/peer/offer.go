package peer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
)

const (
	maxRoute  = 32
	maxOffers = 250_000
	// maxOfferSize is above that of an offer with the longest root, start and route.
	maxOfferSize = 10 << 10
)

// offer is a revision as one server can supply it.
type offer struct {
	revision origin.Revision
	withheld [8]byte
	// waiting says that the server shares the site, but does not hold all of the revision just now.
	waiting bool
	route   []origin.ID // ends with the server that offers

	site site.ID // at that server; not sent
}

// key is never 0, which stands for the list of offers.
func (o *offer) key() uint64 {
	return shortHash(append([]byte(o.revision.Root), o.revision.Origin[:]...)) | 1
}

func (o *offer) sum() uint64 { return shortHash(o.append(nil)) }

func (o *offer) append(b []byte) []byte {
	b = append(append(codec.AppendString(b, o.revision.Bytes()), o.withheld[:]...), 0)
	if o.waiting {
		b[len(b)-1] = 1
	}
	for _, id := range o.route {
		b = append(b, id[:]...)
	}
	return b
}

func decodeOffer(data []byte) (*offer, error) {
	d, o := codec.NewDecoder(data), &offer{}
	signed := d.Bytes()
	copy(o.withheld[:], d.Fixed(len(o.withheld)))
	o.waiting = d.UpTo(1) == 1
	for d.Len() >= len(origin.ID{}) && len(o.route) < maxRoute {
		o.route = append(o.route, origin.ID(d.Fixed(len(origin.ID{}))))
	}
	if len(data) > maxOfferSize {
		d.Fail()
	}
	err := finish(d)
	if err == nil {
		o.revision, err = origin.ParseRevision(signed)
	}
	return o, err
}

// shelf is what one peer is offered from one snapshot.
type shelf struct {
	key      origin.Key
	snapshot *catalog.Snapshot // nil while the catalog is empty
	shared   site.Selection
	lineages hostdb.Lineages
	offers   map[uint64]*offer

	standing map[*hostdb.Lineage]bool // our own whose sites are still ours
	drafts   []draft
	private  map[site.URL]bool // where that has changed
}

// draft is a site of ours that may need a new revision.
type draft struct {
	statement origin.Statement
	basis     string
	site      site.ID
}

// stock fills the shelf. The host database is open only to be read, and again
// if there is something to sign; sites are summed up in between.
func (s *shelf) stock(ctx context.Context, h *home.Home, problem func(error)) error {
	var hosts []*hostdb.Host
	err := hostdb.With(ctx, h, func(db *hostdb.Hosts) (err error) {
		if hosts, err = db.All(); err == nil {
			s.lineages, err = db.Lineages()
		}
		return err
	})
	if err != nil {
		return err
	}
	s.offers, s.standing, s.private = map[uint64]*offer{}, map[*hostdb.Lineage]bool{}, map[site.URL]bool{}
	for _, host := range hosts {
		current, err := host.Site(h.Settings.Site.Settings)
		if err = errors.Join(err, context.Cause(ctx)); err == nil {
			err = s.consider(host, current.Settings.Private, problem)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", host.Root, err)
		}
	}
	for l := range s.lineages.Each {
		switch root := l.Revision.Root; {
		case l.Private || s.private[root] || !s.shared.Holds(root):
		case l.Revision.Removed && !s.standing[l]:
			s.add(&offer{revision: l.Revision})
		case l.Revision.Origin == s.key.ID && !s.standing[l]:
			s.drafts = append(s.drafts, draft{statement: origin.Statement{Root: root, Removed: true}})
		}
	}
	if len(s.drafts)+len(s.private) == 0 {
		return nil
	}
	return hostdb.With(ctx, h, s.sign)
}

func (s *shelf) add(o *offer) {
	if o.route = append(slices.Clip(o.route), s.key.ID); len(o.route) <= maxRoute {
		s.offers[o.key()] = o
	}
}

func (s *shelf) consider(host *hostdb.Host, private bool, problem func(error)) (err error) {
	for _, l := range s.lineages.At(host.Root) {
		if l.Private != private {
			s.private[l.Revision.Root] = private
		}
	}
	own := s.lineages.Of(host.Root, s.key.ID)
	if host.Removing {
		return nil
	} else if private || !s.shared.Holds(host.Root) {
		s.standing[own] = true
		return nil
	}
	var receipt catalog.Receipt
	if s.snapshot != nil {
		if receipt, err = s.snapshot.Receipt(host.ID); err != nil {
			return err
		}
	}
	alive, basis := own != nil && !own.Revision.Removed, fmt.Sprintf("%d/", host.ID)
	switch {
	case receipt.Revision.Number > 0:
		s.add(&offer{receipt.Revision, receipt.Sums.Withheld, receipt.Sums.Digest != receipt.Revision.Digest, host.Receipt.Route, host.ID})
	case host.Source != "" && !alive: // a site that is handed over stays ours until its new origin sends it
	case receipt.Tag != 0:
		if err := s.considerOwn(host.ID, own, fmt.Sprintf("%s%x", basis, receipt.Tag)); err != nil {
			problem(fmt.Errorf("cannot offer %s: %w", host.Root, err))
			s.holdOn(own)
		}
	case alive && strings.HasPrefix(own.Basis, basis):
		s.holdOn(own)
	}
	return nil
}

// holdOn keeps a lost or damaged catalog from emptying the peers' too.
func (s *shelf) holdOn(own *hostdb.Lineage) {
	if own != nil {
		s.standing[own] = true
		s.add(&offer{revision: own.Revision, waiting: true})
	}
}

func (s *shelf) considerOwn(id site.ID, own *hostdb.Lineage, basis string) error {
	if s.standing[own] = true; own != nil && own.Basis == basis {
		s.add(&offer{revision: own.Revision, site: id})
		return nil
	}
	edition, err := s.snapshot.Edition(id)
	if err != nil || len(edition.Manifest) == 0 && own == nil {
		return err
	}
	held, _ := s.snapshot.Site(id)
	s.drafts = append(s.drafts, draft{origin.Statement{
		Root: held.Root, Start: held.Start.Target(), Excerpt: held.Settings.Excerpt, Promoted: held.Promoted,
		Subdomains: held.Settings.Subdomains, Adult: held.Settings.Adult, Narrowed: edition.Scope().Narrowed(),
		Digest: edition.Manifest.Sums().Digest,
	}, basis, id})
	return nil
}

// sign numbers the drafts. They are durable before anybody sees them, so no number is given out twice.
func (s *shelf) sign(db *hostdb.Hosts) (err error) {
	if s.lineages, err = db.Lineages(); err != nil {
		return err
	}
	for _, d := range s.drafts {
		l := s.lineages.Of(d.statement.Root, s.key.ID)
		if l == nil {
			l = &hostdb.Lineage{Own: true}
		}
		if l.Basis = d.basis; l.Revision.Statement != d.statement {
			l.Revision = s.key.Sign(d.statement, l.Revision.Number+1)
		}
		s.add(&offer{revision: l.Revision, site: d.site})
		err = errors.Join(err, db.SaveLineage(l))
	}
	for root, private := range s.private {
		for _, l := range s.lineages.At(root) {
			l.Private = private
			err = errors.Join(err, db.SaveLineage(l))
		}
	}
	return err
}

// remember takes note of a revision that is later than the one we know. An
// origin takes up its own, so that its next number jumps past it; a relay keeps it to pass on.
func remember(db *hostdb.Hosts, lineages hostdb.Lineages, self origin.ID, later origin.Revision) error {
	l := lineages.Of(later.Root, later.Origin)
	switch {
	case l == nil && later.Origin != self, l != nil && (!later.Outranks(l.Revision) || l.Later.Number >= later.Number), later.Verify() != nil:
		return nil
	case l == nil:
		l = &hostdb.Lineage{Own: true, Revision: later}
		lineages.Add(l)
	case later.Origin == self:
		l.Revision, l.Basis = later, ""
	default:
		l.Later = later
	}
	return db.SaveLineage(l)
}
