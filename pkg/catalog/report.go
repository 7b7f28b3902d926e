package catalog

import (
	"cmp"
	"slices"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// MaxCitations is the most links to one URL that a report names.
const MaxCitations = 20

// Page is a URL's state, and the reason for it in plain words.
type Page struct {
	URL    site.URL   `json:"url"`
	State  page.State `json:"state"`
	Reason string     `json:"reason"`
}

// Citation is a link, seen from its target.
type Citation struct {
	From     site.URL `json:"from"`
	Text     string   `json:"text,omitempty"`
	NoFollow bool     `json:"nofollow,omitempty"`
	Redirect bool     `json:"redirect,omitempty"`

	depth uint32
}

// Cited is a URL with the pages of its site that link or redirect to it.
type Cited struct {
	Page
	LinkedFrom []Citation `json:"linked_from"` // nearest to a start first; at most MaxCitations
	Linkers    int        `json:"linkers"`     // how many there are in all
}

// Explanation is all that the catalog knows of one URL.
type Explanation struct {
	Cited
	Start  bool `json:"start,omitempty"`   // crawls begin here
	Listed bool `json:"sitemap,omitempty"` // a sitemap names it
	Depth  int  `json:"depth"`             // links from the nearest start, or -1 if none leads here

	Tried    time.Time `json:"tried,omitzero"`   // when a crawl last came to it
	Fetched  time.Time `json:"fetched,omitzero"` // when it last gave a new answer
	Modified time.Time `json:"modified,omitzero"`
	Status   int       `json:"status,omitempty"`
	Type     page.Type `json:"type,omitempty"`

	DuplicateOf  site.URL  `json:"duplicate_of,omitempty"`
	RedirectsTo  site.URL  `json:"redirects_to,omitempty"`
	Held         bool      `json:"held,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	Failure      string    `json:"failure,omitempty"`
}

func (g *graph) page(n *node) Page {
	return Page{g.url(n.address), n.finding.cause.state(), g.reason(n)}
}

// sorted lists the site's own nodes that pass a test, by URL.
func (g *graph) sorted(keep func(*node) bool) []*node {
	var nodes []*node
	for n := range g.all() {
		if n.finding.cause != offSite && keep(n) {
			nodes = append(nodes, n)
		}
	}
	slices.SortFunc(nodes, func(a, b *node) int { return cmp.Compare(a.address, b.address) })
	return nodes
}

// Pages lists every URL of a site that was ever seen, by URL.
func (s *Snapshot) Pages(id site.ID) ([]Page, error) {
	return s.pages(id, func(*node) bool { return true })
}

// Held lists the pages that stay only because a mass removal is held.
func (s *Snapshot) Held(id site.ID) ([]Page, error) {
	return s.pages(id, func(n *node) bool { return n.has(heldMark) })
}

func (s *Snapshot) pages(id site.ID, keep func(*node) bool) ([]Page, error) {
	g, err := s.graph(id)
	if err != nil {
		return nil, err
	}
	nodes := g.sorted(keep)
	pages := make([]Page, len(nodes))
	for i, n := range nodes {
		pages[i] = g.page(n)
	}
	return pages, nil
}

// Broken lists the linked URLs of a site that are not found or do not answer, with the pages that hold the links.
func (s *Snapshot) Broken(id site.ID) ([]Cited, error) {
	g, err := s.graph(id)
	if err != nil {
		return nil, err
	}
	cited, err := g.cite(g.sorted(func(n *node) bool {
		return n.failing != 0 || n.finding.cause.state() == page.StateNotFound || n.leaving.cause.state() == page.StateNotFound
	}))
	return slices.DeleteFunc(cited, func(c Cited) bool { return c.Linkers == 0 }), err
}

// Explain tells what a site's crawls have shown of a URL in any spelling; it gives nil for one that they never met.
func (s *Snapshot) Explain(id site.ID, u site.URL) (*Explanation, error) {
	g, err := s.graph(id)
	if err != nil || len(g.nodes) <= 1 {
		return nil, err
	}
	n := g.find(g.address(u))
	if n == nil || n.finding.cause == offSite {
		return nil, nil
	}
	cited, err := g.cite([]*node{n})
	if err != nil {
		return nil, err
	}
	record := n.latest.fetched()
	e := &Explanation{
		Cited: cited[0], Start: n.has(startMark), Listed: n.has(listedMark), Depth: int(n.depth%strayDepth) - 1,
		Tried: unixTime(n.tried), Modified: record.Modified, Status: int(record.Status), Type: record.Type,
		Held: n.has(heldMark), FailingSince: unixTime(n.failing), Failure: n.failure,
	}
	if record.Status != 0 {
		e.Fetched = record.At
	}
	if e.State == page.StateDuplicate {
		e.DuplicateOf = g.url(n.finding.other)
	}
	if n.latest.redirects() {
		e.RedirectsTo = g.url(n.latest.target)
	}
	return e, nil
}

// cite finds the links and redirects that lead to each of the nodes.
func (g *graph) cite(nodes []*node) ([]Cited, error) {
	cited, lastFrom := make([]Cited, len(nodes)), make([]*node, len(nodes))
	position := make([]int32, len(g.nodes))
	for i, n := range nodes {
		cited[i], position[n.number] = Cited{Page: g.page(n), LinkedFrom: []Citation{}}, int32(i+1)
	}
	add := func(from *node, target number, c Citation) {
		i := position[target] - 1
		if i < 0 || lastFrom[i] == from || from.number == target {
			return
		}
		c.From, c.depth, lastFrom[i] = g.url(from.address), from.depth-1, from
		at, _ := slices.BinarySearchFunc(cited[i].LinkedFrom, c, func(a, b Citation) int {
			return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.From, b.From))
		})
		if cited[i].Linkers++; at < MaxCitations {
			all := slices.Insert(cited[i].LinkedFrom, at, c)
			cited[i].LinkedFrom = all[:min(len(all), MaxCitations)]
		}
	}
	for n := range g.all() {
		if v := n.current(); v.redirects() {
			if target := g.find(v.target); target != nil {
				add(n, target.number, Citation{Redirect: true})
			}
		}
	}
	if len(nodes) == 0 {
		return cited, nil
	}
	return cited, g.eachLinks(func(n *node, v *version, links []link) {
		if v != n.current() || n.finding.cause == softNotFound {
			return
		}
		for _, l := range links {
			if l.flags&page.Lender == 0 {
				add(n, l.target, Citation{Text: l.text, NoFollow: l.flags&page.NoFollow != 0})
			}
		}
	})
}
