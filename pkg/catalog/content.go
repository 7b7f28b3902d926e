package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// ErrNoText means that a URL has no searchable text.
var ErrNoText = errors.New("not in the catalog")

// Content is a searchable page or file.
type Content struct {
	Site     site.ID
	URL      site.URL
	State    page.State // indexed, duplicate or file
	Type     page.Type
	Flags    page.Flags // only NoSnippet and Adult
	Modified time.Time
	Text     *page.Text // empty for a file
	Links    []page.Link
}

// Content gives the text of the page at a URL in any spelling, without its links; or ErrNoText.
// It reads that page alone.
func (s *Snapshot) Content(u site.URL) (*Content, error) {
	owner, spelled, ok := s.Directory().Owner(u)
	if !ok {
		return nil, fmt.Errorf("%s is %w", u, ErrNoText)
	}
	find := func(a address) (*node, error) { return readNode(s.db, owner.ID, a) }
	n, err := find(addressOf(spelled, owner.Root))
	if err == nil {
		n, err = credited(n, find)
	}
	if err != nil {
		return nil, err
	} else if n == nil || n.shown == 0 {
		return nil, fmt.Errorf("%s is %w", u, ErrNoText)
	}
	source := n
	if n.finding.cause == borrowedText {
		if source, err = find(n.finding.other); err != nil {
			return nil, err
		}
	}
	return s.content(owner.ID, owner.Root, n, cmp.Or(source, n))
}

// Contents gives a site's searchable pages and files with their text and links, by URL.
func (s *Snapshot) Contents(id site.ID) iter.Seq2[*Content, error] {
	return func(yield func(*Content, error) bool) {
		g, err := s.graph(id)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, n := range g.sorted(func(n *node) bool { return n.shown != 0 }) {
			source := g.source(n)
			c, err := s.content(id, g.Scope.Site.Root, n, source)
			var links []link
			if err == nil {
				links, err = g.linksOf(source, source.current())
			}
			for _, l := range links {
				if l.flags&page.Lender == 0 {
					c.Links = append(c.Links, page.Link{URL: g.url(g.nodes[l.target].address), Text: l.text, Flags: l.flags})
				}
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
	}
}

func (s *Snapshot) content(id site.ID, root site.URL, n, source *node) (*Content, error) {
	text, err := s.index.Text(n.shown)
	record := source.current().fetched()
	return &Content{
		Site: id, URL: n.address.url(root), State: n.finding.cause.state(),
		Type: record.Type, Flags: record.Flags & shownFlags, Modified: record.Modified, Text: text,
	}, err
}

// shownFlags are the flags that matter to a searcher.
const shownFlags = page.NoSnippet | page.Adult

// source is the node whose answer a node shows: itself, or the end of its temporary redirect.
func (g *graph) source(n *node) *node {
	if !n.latest.redirects() || n.shown == 0 || n.shown != n.made {
		return n
	}
	return cmp.Or(g.follow(n), n)
}

// maxHops is above the longest chain of redirects that a crawl follows.
const maxHops = 128

// follow gives the end of a node's redirects, or nil where they loop.
func (g *graph) follow(n *node) *node {
	for range maxHops {
		if n == nil || !n.latest.redirects() {
			return n
		}
		n = g.find(n.latest.target)
	}
	return nil
}

// credited follows duplicates and redirects to the node that stands for a URL, if there is one.
func credited(n *node, find func(address) (*node, error)) (_ *node, err error) {
	for hops := 0; n != nil && n.finding.cause.passesOn() && err == nil; hops++ {
		if hops == maxHops {
			return nil, nil
		}
		n, err = find(n.finding.other)
	}
	return n, err
}
