package catalog

import (
	"slices"
	"time"

	"webindex/pkg/page"
)

const (
	// A removal is held if it takes over half of a site of at least minHeldSite pages,
	// until a crawl at least holdTime later sees the same.
	minHeldSite = 20
	holdTime    = 24 * time.Hour
	// minFlood is how many different pages must turn into one text for that to count as their going.
	minFlood = 3
)

// judgement says which waiting removals a settling decides. The zero value decides none.
type judgement struct {
	crawl    uint32 // that has ended
	at       time.Time
	sweeping bool           // it covered the site, so it also decides what earlier crawls left waiting
	complete bool           // what it did not reach is lost
	down     bool           // it failed, and pages are in their grace
	accepted bool           // the operator has accepted the hold
	dropped  map[*node]bool // in the folders of dropped start lines
}

func (j *judgement) decides(n *node) bool {
	return j.crawl != 0 && (n.crawl == j.crawl || j.sweeping && n.crawl < j.crawl) || j.accepted && n.has(heldMark) || j.dropped[n]
}

func (e *editor) lostIfUnreached(j *judgement) func(*node) bool {
	return func(n *node) bool {
		return j.complete && n.crawl <= j.crawl || j.dropped[n] || n.has(heldMark) && e.Hold != nil && e.Hold.Complete
	}
}

// leavers finds the established pages that the survey would take out, and why.
func (s *survey) leavers() map[*node]finding {
	leavers := map[*node]finding{}
	for n := range s.all() {
		// Borrowed text cannot be brought back, so it is replaced only once the crawl's end shows no flood.
		if f := s.found[n.number]; f.cause == borrowedText && n.finding.cause == borrowedText && n.has(establishedMark) && s.unconfirmed(n) {
			leavers[n] = f
		}
	}
	for _, n := range s.flooded() {
		leavers[n] = finding{cause: flooded}
	}
	for n := range s.all() {
		f := s.found[n.number]
		if n.has(establishedMark) && (!s.findable(n) || n.has(countedMark) && !f.cause.indexed()) && !s.ordered(n) {
			leavers[n] = f
		}
	}
	return leavers
}

// ordered reports whether an unchanged page goes by the explicit word on its frame, or on the page whose text it shows.
func (s *survey) ordered(n *node) bool {
	if s.unconfirmed(n) {
		return false
	}
	end := s.follow(n)
	return end != nil && (s.cause(end) == frameSaysNoIndex || end != n && (end.latest.explicit() || s.cause(end).barred()))
}

func (c cause) barred() bool { return c == excluded || c == blocked || c == takenOver }

// flooded finds the pages that have all turned into one, such as a maintenance notice or a login form.
func (s *survey) flooded() (all []*node) {
	floods := map[uint64][]*node{}
	for n := range s.all() {
		if !n.has(establishedMark) || !s.unconfirmed(n) {
			continue
		}
		if end := s.follow(n); end != nil && end.latest.entry != 0 && end.latest.text != s.former(n).text {
			floods[end.latest.likeness.rough] = append(floods[end.latest.likeness.rough], n)
		}
	}
	for _, pages := range floods {
		first, differed := pages[0], false
		for _, n := range pages {
			was, firstWas := s.former(n).likeness, s.former(first).likeness
			differed = differed || was.rough != firstWas.rough ||
				was.exact != firstWas.exact && s.follow(n).latest.likeness == s.follow(first).latest.likeness
		}
		if differed && len(pages) >= minFlood {
			all = append(all, pages...)
		}
	}
	return all
}

// judge decides which leavers go now, and gives those that stay.
func (e *editor) judge(j *judgement, s *survey) map[*node]finding {
	staying := s.leavers()
	var decided []*node
	for n := range staying {
		if j.down && n.has(startMark) && n.latest.redirects() {
			continue // the start's redirect, as to a login elsewhere, is the outage itself
		}
		if j.decides(n) && (s.depth[n.number] == 0 || !e.awaitsDestination(n)) {
			decided = append(decided, n)
		}
	}
	going := slices.DeleteFunc(slices.Clone(decided), func(n *node) bool { return staying[n].cause == borrowedText })
	holding := j.crawl != 0 && e.hold(j, s, going)
	for _, n := range decided {
		if n.mark(heldMark, holding); !holding {
			delete(staying, n)
		}
	}
	held := 0
	for n := range e.all() {
		if _, stays := staying[n]; !stays {
			n.mark(heldMark, false)
		} else if n.has(heldMark) && n.has(countedMark) {
			held++
		}
	}
	if held == 0 {
		e.Hold = nil
	} else if e.Hold != nil {
		e.Hold.Pages = held
	}
	return staying
}

// hold reports whether the pages are too many to go on this crawl's word, and records that.
func (e *editor) hold(j *judgement, s *survey, leavers []*node) bool {
	size, going, fresh := 0, 0, 0
	for n := range e.all() {
		size += int(bit(n.has(countedMark)))
	}
	heirs := map[*node]int{}
	for _, n := range leavers {
		heirs[s.heir(n)]++
	}
	for _, n := range leavers {
		if heir := s.heir(n); n.has(countedMark) && (heir == nil || heirs[heir] > minFlood) {
			going, fresh = going+1, fresh+int(bit(!n.has(heldMark)))
		}
	}
	if size < minHeldSite || going*2 <= size {
		return false
	}
	if e.Hold == nil || fresh*10 > size { // more than a tenth of the site besides is not the same removal
		e.Hold = &Hold{First: j.crawl, Since: j.at}
	} else if j.at.Sub(e.Hold.Since) >= holdTime {
		return false
	} else if j.at.Before(e.Hold.Since) { // the clock was set back
		e.Hold.Since = j.at
	}
	e.Hold.Crawl, e.Hold.Of, e.Hold.Complete = j.crawl, size, e.Hold.Complete || j.complete
	return true
}

// heir gives the new URL under which a page lives on with its text, after a permanent redirect or a rel=canonical.
func (s *survey) heir(n *node) *node {
	var heir *node
	if f := s.found[n.number]; f.cause == namesCanonical {
		heir = s.find(f.other)
	} else if n.latest.outcome == page.MovedPermanently && f.cause == redirected {
		heir = s.follow(n)
	}
	if heir == nil || heir.has(countedMark) || !s.cause(heir).indexed() {
		return nil
	}
	return heir
}
