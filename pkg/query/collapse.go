package query

import (
	"webindex/pkg/index"
)

// groups holds one page of each set of pages that say the same.
type groups struct {
	members []*index.Likeness
	// seen has a bit for each member's fingerprint and topic, which spares most pages the comparisons.
	seen [128]uint64
}

type kinship uint8

const (
	distinct kinship = iota
	twin
	nearTwin
)

func (g *groups) mark(hash uint32) (was bool) {
	word, bit := &g.seen[hash/64%uint32(len(g.seen))], uint64(1)<<(hash%64)
	was, *word = *word&bit != 0, *word|bit
	return was
}

// admit adds a page, unless it is like a member.
func (g *groups) admit(l *index.Likeness) kinship {
	if l.Fingerprint != 0 {
		if text, topic := g.mark(uint32(l.Fingerprint)), g.mark(l.Topic); text || topic {
			for _, member := range g.members {
				if member.Fingerprint == l.Fingerprint {
					return twin
				} else if member.Near(l) {
					return nearTwin
				}
			}
		}
	}
	g.members = append(g.members, l)
	return distinct
}

// census counts matches: group by group up to ExactTotal, and page by page from there.
type census struct {
	groups
	pages  []index.PageID // all that were counted into groups
	beyond int
	near   bool // whether any was a near-duplicate
}

func (c *census) full() bool { return len(c.members) > ExactTotal }

func (c *census) total() int { return len(c.members) + c.beyond }

func (s *search) countIn(c *census, id index.PageID) {
	if c.full() {
		c.beyond++
		return
	}
	c.pages = append(c.pages, id)
	c.near = c.admit(&s.details(id).Likeness) == nearTwin || c.near
}

// original gives the page that a hit marked as a duplicate yields to: one with
// the same text that the plan also matches, and that the view boosts no less. Failing that it gives the hit's own.
func (s *search) original(hit ranked) index.PageID {
	found := hit.id
	fingerprint := s.details(hit.id).Fingerprint
	if hit.plan == nil || !s.rowOf(hit.id).Duplicate || fingerprint == 0 {
		return found
	}
	boostOf := func(id index.PageID) float64 {
		i, mask := s.focus(id)
		if matched := s.sift(hit.plan, mask, -1); matched.Empty() {
			return 0
		} else if boost := hit.plan.boostOf(i); boost >= 0 {
			return s.view.boosts[boost].Factor
		}
		return 1
	}
	own := boostOf(hit.id)
	for _, list := range s.keySet(index.TwinKey(fingerprint)).lists {
		s.pagesIn(list, func(id index.PageID, row *index.Row) bool {
			better := !row.Duplicate && (found == hit.id || id < found) && s.details(id).Fingerprint == fingerprint && boostOf(id) >= own
			if better {
				found = id
			}
			return !better
		})
	}
	return found
}
