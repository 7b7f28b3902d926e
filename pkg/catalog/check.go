package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"webindex/pkg/disk"
	"webindex/pkg/index"
	"webindex/pkg/site"
)

// Check reads the whole snapshot, and reports the first damage or disagreement
// between the pages and the index as codec.ErrCorrupt.
func (s *Snapshot) Check(ctx context.Context) error {
	type filing struct {
		site   site.ID
		url    site.URL
		hidden bool
	}
	filings := map[entry]filing{}
	err := s.index.Check(ctx, func(doc index.Document, standing index.Standing) error {
		filings[doc.ID] = filing{doc.Site, doc.URL, standing.Hidden}
		return nil
	})
	if err != nil {
		return disk.Classify(err)
	}
	free, err := s.head.free()
	if err != nil {
		return err
	}
	inbound := 0
	for _, each := range s.sites {
		g, err := s.graph(each.ID)
		if err = errors.Join(err, context.Cause(ctx)); err == nil {
			err = g.check()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", each.Root, err)
		}
		for n := range g.all() {
			inbound += int(bit(n.inbound != 0))
			for id := range n.entries() {
				if filings[id] != (filing{g.id, g.url(n.address), id != n.shown}) || id > s.head.lastPage || free.Contains(uint32(id)) {
					return damaged(fmt.Sprintf("the index disagrees with the catalog on %s", g.url(n.address)))
				}
				delete(filings, id)
			}
		}
	}
	for _, left := range filings {
		return damaged(fmt.Sprintf("the index holds %s, and the catalog does not", left.url))
	}
	err = scan(s.db, []byte{inboundSpace}, func(_, _ []byte) error { inbound--; return nil })
	if err == nil && inbound != 0 {
		err = damaged("the links between sites disagree with the sites' own")
	}
	return err
}

func (n *node) entries() map[entry]bool {
	entries := map[entry]bool{n.made: true, n.shown: true}
	for v := range n.versions {
		entries[v.entry] = true
	}
	delete(entries, 0)
	return entries
}

// check compares a site's links with their digests, and its counts with its nodes.
func (g *graph) check() error {
	intact := map[*version]bool{}
	var spelled []byte
	err := g.eachLinks(func(_ *node, v *version, links []link) {
		spelled = spelled[:0]
		for _, l := range links {
			spelled = spellLink(spelled, g.nodes[l.target].address, l.text, l.flags)
		}
		intact[v] = digestOf(spelled) == v.links
	})
	if err != nil {
		return err
	}
	for n := range g.all() {
		for v := range n.versions {
			if v.hasLinks() && !intact[v] || v.target != "" && g.find(v.target) == nil {
				return damaged(fmt.Sprintf("the links of %s are missing or altered", g.url(n.address)))
			}
		}
		if n.finding.cause.indexed() && n.shown == 0 {
			return damaged(fmt.Sprintf("%s has lost its text", g.url(n.address)))
		}
	}
	if !maps.Equal(g.countStates(), g.States) {
		return damaged("its counts of pages are wrong")
	}
	return nil
}
