package catalog

import (
	"cmp"
	"slices"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// derive gives every node its finding. Each step reads only what the steps
// before it found, and ties go by URL, so the order of nodes does not matter.
func (s *survey) derive() {
	for n := range s.all() {
		s.found[n.number] = s.ownFinding(n)
	}
	s.each(s.frameset)
	s.each(s.canonical)
	s.each(s.borrowing)
	for n := range s.all() {
		if f := s.found[n.number]; f.cause == borrowedText {
			if lent := &s.found[s.find(f.other).number]; lent.cause != lendsText || shorter(n.address, lent.other) < 0 {
				*lent = finding{lendsText, n.address}
			}
		}
	}
	s.findDuplicates()
}

// each applies a rule to all nodes at once.
func (s *survey) each(rule func(*node) (finding, bool)) {
	changes := map[number]finding{}
	for n := range s.all() {
		if f, applies := rule(n); applies {
			changes[n.number] = f
		}
	}
	for at, f := range changes {
		s.found[at] = f
	}
}

func (s *survey) cause(n *node) cause { return s.found[n.number].cause }

var outcomeCauses = [...]cause{
	0: notYetFetched, page.Fetched: ownText, page.Unchanged: notYetFetched, page.File: unreadFile,
	page.MovedPermanently: redirected, page.MovedTemporarily: redirected,
	page.NotFound: notFound, page.Gone: notFound, page.Protected: protected, page.Failed: notAnswering,
	page.Disallowed: disallowed, page.Skipped: skipped, page.Listing: replacedListing,
}

// ownFinding is what a node's place and answer say, apart from all other pages' text.
func (s *survey) ownFinding(n *node) finding {
	v, reached := &n.latest, s.depth[n.number] > 0
	f := finding{cause: outcomeCauses[v.outcome]}
	switch {
	case n.place == site.Outside && n.crawl == 0:
		f.cause = offSite
	case n.place == site.Outside:
		f.cause = takenOver
	case n.place == site.Excluded:
		f.cause = excluded
	case n.place == site.Blocked:
		f.cause = blocked
	case f.cause == notFound || f.cause == protected || f.cause == disallowed:
	case !reached && s.is(n, noFollowed):
		f.cause = onlyNoFollow
	case !reached:
		f.cause = unreachable
	case v.outcome == 0 && n.failing != 0:
		f.cause = notAnswering
	case s.is(n, soft):
		f.cause = softNotFound
	case v.redirects():
		f.other = v.target
	case v.flags&page.NoIndex != 0:
		f.cause = saysNoIndex
	case f.cause == ownText && v.flags&page.Frameset != 0:
		f.cause = framesText
	case f.cause == ownText && v.entry == 0:
		f.cause = noText
	}
	return f
}

// maxFrames is the most pages whose text a frameset takes, nested ones included.
const maxFrames = 64

// frames lists a page and, if it is a frameset, all the pages in it, in their order.
func (s *survey) frames(n *node, list []*node) []*node {
	list = append(list, n)
	if n.latest.flags&page.Frameset == 0 {
		return list
	}
	for _, e := range n.latest.out {
		if e&frameEdge == 0 || len(list) > maxFrames {
			continue
		}
		frame := s.follow(s.nodes[e.target()])
		if frame != nil && s.depth[frame.number] > 0 && !s.is(frame, soft) && !slices.Contains(list, frame) {
			list = s.frames(frame, list)
		}
	}
	return list
}

func (s *survey) frameset(n *node) (finding, bool) {
	if s.cause(n) != framesText {
		return finding{}, false
	}
	hasText := false
	for _, frame := range s.frames(n, nil) {
		if frame.latest.flags&page.NoIndex != 0 {
			return finding{frameSaysNoIndex, frame.address}, true
		}
		hasText = hasText || frame.latest.entry != 0
	}
	return finding{cause: noText}, !hasText
}

// named gives the other page that a page names as canonical, if that one can be indexed.
func (s *survey) named(n *node) *node {
	if n.latest.target == "" || !s.cause(n).indexed() {
		return nil
	}
	if target := s.follow(s.find(n.latest.target)); target != nil && target != n && s.cause(target).indexed() {
		return target
	}
	return nil
}

// canonical honours rel=canonical; of pages that name each other in a ring, the shortest URL stands.
func (s *survey) canonical(n *node) (finding, bool) {
	first := s.named(n)
	if first == nil {
		return finding{}, false
	}
	at, shortest := first, true
	for hops := 0; at != nil && at != n && hops < maxHops; hops++ {
		at, shortest = s.named(at), shortest && shorter(n.address, at.address) < 0
	}
	return finding{namesCanonical, first.address}, at == nil || !shortest
}

// borrowing lists a temporary redirect's destination under the original URL, unless it is claimed itself.
func (s *survey) borrowing(n *node) (finding, bool) {
	if s.cause(n) != redirected || n.latest.outcome != page.MovedTemporarily || !s.is(n, claimed) || n.latest.explicit() {
		return finding{}, false
	}
	for hops := 0; hops < maxHops && s.cause(n) == redirected; hops++ {
		if n = s.find(n.latest.target); n == nil || s.is(n, claimed) {
			return finding{}, false
		}
	}
	return finding{borrowedText, n.address}, s.cause(n).indexed()
}

func shorter(a, b address) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// substance is the same for two indexable nodes exactly if they would show the same text.
func (s *survey) substance(n *node) digest {
	n = s.follow(n)
	if n.latest.flags&page.Frameset == 0 {
		return n.latest.text
	}
	var all []byte
	for _, frame := range s.frames(n, nil) {
		all = append(all, frame.latest.text[:]...)
	}
	return digestOf(all)
}

// findDuplicates leaves one page of each text indexed: a canonical one, else that with the shortest URL.
func (s *survey) findDuplicates() {
	originals := make(map[digest]*node, len(s.nodes))
	var twins []*node
	for n := range s.all() {
		if !s.cause(n).indexed() {
			continue
		}
		text := s.substance(n)
		other := originals[text]
		if other == nil {
			originals[text] = n
			continue
		}
		if cmp.Or(cmp.Compare(bit(s.is(other, canonical)), bit(s.is(n, canonical))), shorter(n.address, other.address)) < 0 {
			originals[text], n = n, other
		}
		twins = append(twins, n)
	}
	for _, n := range twins {
		s.found[n.number] = finding{sameText, originals[s.substance(n)].address}
	}
}

// findable reports whether queries may find the node. A duplicate is found where a filter leaves its original out.
func (s *survey) findable(n *node) bool {
	f := s.found[n.number]
	return f.cause.indexed() || f.cause == unreadFile || f.cause == sameText ||
		f.cause == namesCanonical && s.Signed == nil && s.substance(n) == s.substance(s.find(f.other))
}
