package catalog

import (
	"cmp"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"webindex/pkg/codec"
	"webindex/pkg/index"
	"webindex/pkg/site"
)

const (
	// maxAliases is how many duplicates of a page, and redirects to it, pass on links from other sites.
	maxAliases = 32
	// memoryDays is how long a URL is remembered once nothing leads to it and nothing is kept of it.
	memoryDays = 366
)

// relink brings link text and importance in line with the states. If the site's
// links stand as they did, it only serves the altered pages.
func (e *editor) relink(altered []bool) {
	if e.w.failed() {
		return
	}
	credit, linkage := e.credits()
	changed := linkage != e.Linkage
	if changed {
		e.Linkage = linkage
		e.rank(credit, altered)
		e.listAliases(credit, altered)
		e.w.recount(e.site)
	}
	// The labels take the edges' room.
	if e.dropEdges(); !changed && !slices.Contains(altered, true) {
		return
	}
	labels := e.gatherLabels(credit, func(n number) bool { return changed || altered[n] })
	outer := e.w.openInbound().within(e.Scope.Site)
	defer outer.close()
	for n := range e.all() {
		if n.shown != 0 && (changed || altered[n.number]) {
			e.w.note(e.w.index.SetLinkText(n.shown, index.InnerLinks, labels.of(n.number)))
		}
		if n.shown != 0 && altered[n.number] {
			outer.present(n, e.Scope.Site.Root)
		}
		if changed {
			e.setInbound(n, labels.inbound(n, e.Scope.Site.Settings.Private))
		}
	}
	if changed {
		e.collect(labels)
	}
}

// credits gives for each node the page, file or outside URL that links to it
// count for, or 0; and a hash of all that link text and importance depend on.
func (e *editor) credits() (credit []number, linkage uint64) {
	credit = make([]number, len(e.nodes))
	find := func(a address) (*node, error) { return e.find(a), nil }
	for n := range e.all() {
		if to, _ := credited(n, find); to != nil && (to.shown != 0 || to.place == site.Outside) {
			credit[n.number] = to.number
		}
		b := codec.AppendUint(codec.AppendUint(codec.AppendUint(e.buffer[:0], n.number), credit[n.number]), n.finding.cause)
		if e.speaks(n) {
			b = append(b, n.current().links[:]...)
		}
		e.buffer = append(append(b, n.address...), n.latest.target...)
		linkage = xxh3.HashSeed(e.buffer, linkage)
	}
	return credit, linkage
}

// speaks reports whether a node's links count. Those of a copy that links as its original does add nothing.
func (g *graph) speaks(n *node) bool {
	v := n.current()
	if !v.hasLinks() || n.depth == 0 || n.finding.cause == softNotFound {
		return false
	}
	if c := n.finding.cause; c == sameText || c == namesCanonical {
		original := g.find(n.finding.other)
		return original == nil || original.current().links != v.links
	}
	return true
}

func (e *editor) listAliases(credit []number, altered []bool) {
	aliases := map[number][]address{}
	for n := range e.all() {
		if to := credit[n.number]; to != 0 && to != n.number && e.nodes[to].shown != 0 {
			aliases[to] = append(aliases[to], n.address)
		}
	}
	for n := range e.all() {
		list := aliases[n.number]
		slices.SortFunc(list, shorter)
		var lines []byte
		for _, alias := range list[:min(len(list), maxAliases)] {
			lines = append(append(lines, alias...), '\n')
		}
		if string(lines) != n.aliases {
			n.change(func(r *rare) { r.aliases = string(lines) })
			altered[n.number] = true
		}
	}
}

// collect frees the anchors and forgets the URLs that nothing refers to any more.
func (e *editor) collect(l *labels) {
	for i, a := range e.anchors {
		if a.target != 0 && !l.usedAnchors[i] {
			e.anchors[i], e.dirtyAnchors[i/blockSize], e.anchorAt = anchor{}, true, nil
		}
	}
	used := l.usedNodes
	for n := range e.all() {
		for v := range n.versions {
			if target := e.find(v.target); target != nil {
				used[target.number] = true
			}
		}
	}
	today := uint32(time.Now().Unix() / (24 * 60 * 60))
	for n := range e.all() {
		since := uint32(0)
		if !used[n.number] && n.depth == 0 && !n.latest.answered() && n.prior == nil && n.given == (digest{}) {
			since = cmp.Or(n.orphaned, today)
		}
		if since != 0 && (n.finding.cause == offSite || today > since+memoryDays) {
			e.forget(n)
		} else if since != n.orphaned {
			n.change(func(r *rare) { r.orphaned = since })
		}
	}
}
