package catalog

// A frameset or a temporary redirect goes to peers with other pages' text in
// it. Its entry names those pages by Lender links, so that a takedown of one of
// them reaches the copy too. A signed entry cannot be cut, so all of it is withheld.

import (
	"slices"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// lenders lists the frames and the redirects' targets through which a node may have got text.
func (g *graph) lenders(n *node) ([]*node, error) {
	way, met := []*node{n}, map[*node]bool{n: true}
	meet := func(next *node) {
		if next != nil && !met[next] && next.place == site.Inside && next.current().answered() {
			way, met[next] = append(way, next), true
		}
	}
	for i := 0; i < len(way) && len(way) < maxFrames*maxHops; i++ {
		switch v := way[i].current(); {
		case v.redirects():
			meet(g.find(v.target))
		case v.flags&page.Frameset != 0:
			links, err := g.linksOf(way[i], v)
			if err != nil {
				return nil, err
			}
			for _, l := range links {
				if l.flags&page.Frame != 0 {
					meet(g.nodes[l.target])
				}
			}
		}
	}
	return way[1:], nil
}

// BorrowsOnly reports whether all the pages whose text an entry holds beside its own pass a test.
func (e *Entry) BorrowsOnly(kept func(Address) bool) bool {
	return !slices.ContainsFunc(e.Links, func(l EntryLink) bool { return l.Flags&page.Lender != 0 && !kept(l.Target) })
}

// borrowsUnkept reports whether a received record holds the text of a URL that is not this site's to keep.
func (e *editor) borrowsUnkept(record *page.Record) bool {
	return slices.ContainsFunc(record.Links, func(l page.Link) bool {
		if l.Flags&page.Lender == 0 {
			return false
		}
		_, place, _ := e.placer.Place(l.URL)
		return place != site.Inside
	})
}

// emptyBorrowers withholds the received entries that hold the text of a URL which is no longer the site's to keep.
func (e *editor) emptyBorrowers() {
	unkept := func(l link) bool { return l.flags&page.Lender != 0 && e.nodes[l.target].place != site.Inside }
	var borrowers []*node
	e.w.note(e.eachLinks(func(n *node, _ *version, links []link) {
		if slices.ContainsFunc(links, unkept) {
			borrowers = append(borrowers, n)
		}
	}))
	for _, n := range borrowers {
		e.empty(n)
	}
}
