package catalog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
)

// Line is what a manifest says of one entry. The zero value says that there is none.
type Line struct {
	Hash Hash
	// Withheld says that only the hash is at hand, since the page is blocked here or on the way.
	Withheld bool
}

// Record gives a withheld or absent entry as a Received update carries it.
func (l Line) Record(u site.URL) *page.Record {
	if l == (Line{}) {
		return &page.Record{URL: u, Outcome: page.Gone}
	}
	return &page.Record{URL: u, Outcome: page.Skipped, Validators: page.Validators{Hash: page.Hash(l.Hash)}}
}

// LineOf gives the line that a record of a Received update sets.
func LineOf(record *page.Record) Line {
	return Line{Hash(record.Validators.Hash), record.Outcome == page.Skipped}
}

// Manifest lists a site's entries.
type Manifest map[Address]Line

// Set puts in a line or, for the zero one, takes the address out.
func (m Manifest) Set(a Address, l Line) {
	if l == (Line{}) {
		delete(m, a)
	} else {
		m[a] = l
	}
}

// Sums is a manifest in short.
type Sums struct {
	// Digest is the SHA-256 of each address and hash, in the order of the addresses; it is what an origin signs.
	Digest origin.Digest
	// Withheld sums up the withheld addresses in the same way; it is zero if there are none.
	Withheld [8]byte
}

// Sums sums the manifest up.
func (m Manifest) Sums() (s Sums) {
	all, withheld, some := sha256.New(), sha256.New(), false
	var b []byte
	for _, a := range slices.Sorted(maps.Keys(m)) {
		line := m[a]
		b = append(codec.AppendString(b[:0], a), line.Hash[:]...)
		if all.Write(b); line.Withheld {
			withheld.Write(b)
			some = true
		}
	}
	if s.Digest = origin.Digest(all.Sum(nil)); some {
		copy(s.Withheld[:], withheld.Sum(nil))
	}
	return s
}

// Edition is one site of a snapshot, as peers see it. It is good until the snapshot is closed, for one goroutine.
type Edition struct {
	Manifest Manifest
	graph    *graph
	snapshot *Snapshot
}

// Edition lists a site's entries. It reads no text, but for that of framesets and temporary redirects.
func (s *Snapshot) Edition(id site.ID) (*Edition, error) {
	g, err := s.graph(id)
	if err != nil {
		return nil, err
	} else if g.Signed != nil {
		return &Edition{g.givenManifest(), g, s}, nil
	}
	e := &Edition{Manifest{}, g, s}
	for n := range g.all() {
		entry, v, err := e.outline(n)
		if err != nil {
			return nil, err
		} else if entry != nil {
			e.Manifest[entry.Address] = Line{Hash: entry.hashWith(v.text, v.links)}
		}
	}
	return e, nil
}

// Scope is the one under which the site was kept.
func (e *Edition) Scope() site.Scope { return e.graph.Scope }

// outline gives a node's entry, or nil if it has none, and a version that stands for its text and links.
func (e *Edition) outline(n *node) (*Entry, version, error) {
	v, cause := *n.current(), n.finding.cause
	record := v.fetched()
	entry := &Entry{Address: Address(n.address), Outcome: v.outcome, Flags: v.flags & entryFlags, Type: record.Type, Modified: record.Modified}
	if e.graph.Signed != nil {
		entry.Target = Address(v.target)
		return entry, v, nil
	}
	if n.depth == 0 || cause == softNotFound {
		v.links = digest{}
	}
	if cause.passesOn() {
		entry.Target = Address(n.finding.other)
	}
	switch {
	case n.shown == 0 && entry.Target == "" && !v.hasLinks():
		return nil, v, nil
	case n.shown == 0:
		v.text, v.entry, entry.Type, entry.Modified = digest{}, 0, "", unixTime(0)
	case n.shown == n.made && cause != unreadFile:
		doc, err := e.snapshot.index.Document(n.shown)
		if err != nil {
			return nil, v, err
		}
		entry.Outcome, entry.Flags, entry.Type = page.Fetched, doc.Flags&shownFlags, doc.Type
		entry.Modified, v.text, v.entry = doc.Modified, textDigest(doc.Text), n.shown
		if err := e.addLinks(entry, n, &v); err != nil {
			return nil, v, err
		}
		lenders, err := e.graph.lenders(n)
		if err != nil {
			return nil, v, err
		}
		for _, lender := range lenders {
			entry.Links = append(entry.Links, EntryLink{Target: Address(lender.address), Flags: page.Lender | page.NoFollow})
		}
		if len(lenders) > 0 {
			v.links = digestOf(entry.AppendLinks(nil))
		}
	}
	if year := entry.Modified.Year(); year < 1 || year > 9999 {
		entry.Modified = unixTime(0)
	}
	return entry, v, nil
}

// Entry reads an entry that the manifest lists, and that is not withheld.
func (e *Edition) Entry(a Address) (*Entry, error) {
	if line, listed := e.Manifest[a]; !listed || line.Withheld {
		return nil, fmt.Errorf("%s is %w", a, ErrNoText)
	}
	n := e.graph.find(address(a))
	entry, v, err := e.outline(n)
	if err != nil {
		return nil, err
	}
	if entry.Links == nil {
		err = e.addLinks(entry, n, &v)
	}
	if v.entry != 0 {
		text, textErr := e.snapshot.index.Text(v.entry)
		if err = cmp.Or(err, textErr); err == nil {
			entry.Text = *text
		}
	}
	return entry, err
}

func (e *Edition) addLinks(entry *Entry, n *node, v *version) error {
	links, err := e.graph.linksOf(n, v)
	for _, l := range links {
		entry.Links = append(entry.Links, EntryLink{Address(e.graph.nodes[l.target].address), l.text, l.flags})
	}
	return err
}
