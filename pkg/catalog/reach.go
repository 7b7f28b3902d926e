package catalog

import (
	"path"
	"slices"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// survey works out every node's state from the latest versions alone, as if
// the site had no history. Its slices go by node number.
type survey struct {
	*graph
	depth []uint32
	notes []notes
	found []finding
	queue []*node
}

type notes uint8

const (
	// claimed: a start, a sitemap or a link names the URL, and not just a temporary redirect.
	claimed notes = 1 << iota
	noFollowed
	startPage // or where a start redirects; never a soft 404
	soft
	canonical // some page names it so
	redirectedTo
)

func newSurvey(g *graph) *survey {
	return &survey{graph: g, depth: make([]uint32, len(g.nodes)), notes: make([]notes, len(g.nodes)), found: make([]finding, len(g.nodes))}
}

// reach finds what the roots lead to, then what is kept regardless: every answer that lostIfUnreached does not name.
func (g *graph) reach(starts []*node, lostIfUnreached func(*node) bool) *survey {
	s := newSurvey(g)
	s.findSoft(starts)
	for _, n := range starts {
		s.visit(n, 1, claimed)
	}
	for n := range g.all() {
		if n.has(listedMark) {
			s.visit(n, 2, claimed)
		}
	}
	s.spread()
	var strays []*node
	for n := range g.all() {
		if s.depth[n.number] == 0 && n.latest.answered() && !lostIfUnreached(n) {
			strays = append(strays, n)
		}
		if target := g.find(n.latest.target); target != nil && n.latest.redirects() {
			s.notes[target.number] |= redirectedTo
		}
	}
	for _, n := range strays {
		if s.is(n, redirectedTo) {
			s.visit(n, strayDepth, 0)
		} else {
			s.visit(n, strayDepth, claimed)
		}
	}
	s.spread()
	return s
}

func (s *survey) is(n *node, note notes) bool { return s.notes[n.number]&note != 0 }

func (s *survey) findSoft(starts []*node) {
	if s.Soft.Exact == nil && s.Soft.Targets == nil {
		return
	}
	for _, n := range starts {
		for n != nil && !s.is(n, startPage) {
			if s.notes[n.number] |= startPage; n.latest.redirects() {
				n = s.find(n.latest.target)
			}
		}
	}
	for n := range s.all() {
		if s.Soft.matches(n) && !s.is(n, startPage) && !s.standsForStart(n) {
			s.notes[n.number] |= soft
		}
	}
}

// standsForStart reports whether the URL is a start folder's index.html or the like.
func (s *survey) standsForStart(n *node) bool {
	u := s.url(n.address)
	folder := s.find(s.address(u.Parent()))
	return folder != nil && s.is(folder, startPage) && slices.Contains(s.Scope.Site.Settings.StartPages, path.Base(u.Target()))
}

// visit reaches a node and, at the same depth, where it redirects to.
func (s *survey) visit(n *node, depth uint32, note notes) {
	for n != nil && (s.depth[n.number] == 0 || s.notes[n.number]&note != note) {
		if s.notes[n.number] |= note; s.depth[n.number] == 0 {
			s.depth[n.number], s.queue = depth, append(s.queue, n)
		}
		if !n.latest.redirects() || s.is(n, soft) {
			return
		}
		if n.latest.outcome == page.MovedTemporarily {
			note = 0
		}
		n = s.find(n.latest.target)
	}
}

func (s *survey) spread() {
	for i := 0; i < len(s.queue); i++ {
		n := s.queue[i]
		if s.is(n, soft) {
			continue
		}
		v, depth := &n.latest, min(s.depth[n.number]+1, strayDepth)
		if n.prior != nil && s.awaitsDestination(n) {
			if v = n.prior; v.outcome == page.MovedPermanently {
				s.visit(s.find(v.target), s.depth[n.number], s.notes[n.number]&claimed)
			} else if v.redirects() {
				s.visit(s.find(v.target), s.depth[n.number], 0)
			}
		}
		for _, e := range v.out {
			if e&followEdge == 0 {
				s.notes[e.target()] |= noFollowed
			} else if s.notes[e.target()]&claimed == 0 {
				s.visit(s.nodes[e.target()], depth, claimed)
			}
		}
		if v.outcome != page.Fetched {
			continue
		}
		if target := s.find(v.target); target != nil && target.place == site.Inside {
			if s.notes[target.number] |= canonical; target != n {
				s.visit(target, s.depth[n.number], claimed)
			}
		}
	}
	s.queue = s.queue[:0]
}

// awaitsDestination reports whether a page has moved to a URL that has not answered yet: an outage, in which the old page stands.
func (g *graph) awaitsDestination(n *node) bool {
	if !n.latest.redirects() || !g.unconfirmed(n) {
		return false
	}
	end := g.follow(n)
	return end != nil && end.place == site.Inside && end.latest.outcome == 0
}
