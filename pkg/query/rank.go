package query

import (
	"math/bits"
	"slices"
	"sort"

	"webindex/pkg/index"
)

// candidate is a page that may rank high. Its score is (base + nearness) × factor.
type candidate struct {
	merit
	base, factor float64
	// pairs has a bit for each of the plan's pairs whose nearness is still unknown. Until there are none, the score takes the best for granted.
	pairs uint64
}

// merit puts pages in order.
type merit struct {
	score float64
	order uint32 // the row's
	id    index.PageID
}

func (m merit) beats(other merit) bool {
	if m.score != other.score {
		return m.score > other.score
	}
	return m.order < other.order || m.order == other.order && m.id < other.id
}

// appraise scores a page of the window that was just sifted, but for the nearness of its words.
func (s *search) appraise(p *plan, i int) candidate {
	row := s.row(i)
	c := candidate{merit: merit{id: s.base + index.PageID(i), order: row.Order}, factor: prestige(row.Importance)}
	diluted := dilution(row.Length, s.perMeanLength)
	for _, w := range p.words {
		if w.found.has(i) {
			c.base += w.weight * w.tallies[i].strength(row.Length, diluted)
		}
	}
	if p.name != nil && p.name.found.has(i) {
		c.base += p.nameWeight * p.name.tallies[i].nameShare()
	}
	if len(p.words) == 0 {
		c.base = 1
	}
	if boost := p.boostOf(i); boost >= 0 {
		c.factor *= s.view.boosts[boost].Factor
	}
	most := c.base
	for bit := range p.pairs {
		if pair := &p.pairs[bit]; pair.first.found.has(i) && pair.second.found.has(i) {
			c.pairs, most = c.pairs|1<<bit, most+pair.weight
		}
	}
	c.score = most * c.factor
	return c
}

// boostOf is the index of the boost for a page of the window that was just sifted, or -1.
func (p *plan) boostOf(i int) int {
	return slices.IndexFunc(p.boosts, func(n *node) bool { return n.found.has(i) })
}

// nearness is what a pair adds on a page.
func (s *search) nearness(pair *pair, id index.PageID) float64 {
	row := s.rowOf(id)
	return pair.weight * closeness(s.positions(pair.first, id, row), s.positions(pair.second, id, row), pair.gap)
}

// settle measures one more of a candidate's pairs, the weightiest. The others, of commoner words, may then never matter.
func (s *search) settle(p *plan, c *candidate) {
	c.base += s.nearness(&p.pairs[bits.TrailingZeros64(c.pairs)], c.id)
	c.pairs &= c.pairs - 1
	most := c.base
	for rest := c.pairs; rest != 0; rest &= rest - 1 {
		most += p.pairs[bits.TrailingZeros64(rest)].weight
	}
	c.score = most * c.factor
}

// gatherPool passes over the matches, and keeps in s.pool all that may be among the best k. It
// tells count, unless that is nil, of each match. It reports whether it kept every match.
//
// A page's score lies between that without nearness and that with the best
// nearness. One whose upper bound is no more than the k-th lower bound so far cannot make it.
func (s *search) gatherPool(p *plan, k int, count *census) (all bool) {
	s.pool, all = s.pool[:0], true
	lows, floor := make([]merit, 0, k+1), merit{score: -1} // the best k lower bounds, best first; and the k-th
	mostFactor := 1.0
	for _, boost := range s.view.boosts {
		mostFactor = max(mostFactor, boost.Factor)
	}
	mostFactor *= 1 + importanceWeight
	for range s.windows {
		weakest := floor.score / mostFactor
		if count != nil && !count.full() {
			weakest = -1
		}
		found := s.sift(p, &everything, weakest)
		for i := range found.all {
			if count != nil {
				s.countIn(count, s.base+index.PageID(i))
			}
			c := s.appraise(p, i)
			if !c.beats(floor) {
				continue
			}
			s.pool = append(s.pool, c)
			if low := (merit{c.base * c.factor, c.order, c.id}); low.beats(floor) {
				lows = slices.Insert(lows, sort.Search(len(lows), func(i int) bool { return low.beats(lows[i]) }), low)
				if len(lows) >= k {
					lows, floor, all = lows[:k], lows[k-1], false
				}
			}
		}
	}
	s.pool = slices.DeleteFunc(s.pool, func(c candidate) bool { return floor.beats(c.merit) })
	return all
}

// best visits the pool's candidates in their final order. It reads positions
// only for a candidate whose upper bound has come to the top.
func (s *search) best(p *plan, yield func(candidate) bool) {
	heap := s.pool
	for i := len(heap)/2 - 1; i >= 0; i-- {
		sink(heap, i)
	}
	for settled := 1; len(heap) > 0; sink(heap, 0) {
		if heap[0].pairs != 0 {
			if settled++; settled%64 == 0 && s.failed() {
				return
			}
			s.settle(p, &heap[0])
			continue
		}
		if !yield(heap[0]) {
			return
		}
		heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
	}
}

func sink(heap []candidate, at int) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].beats(heap[child].merit) {
			child++
		}
		if !heap[child].beats(heap[at].merit) {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}

// ranked is a page that will be a hit.
type ranked struct {
	id     index.PageID
	scored index.PageID // the twin that earned the score; mostly id itself
	score  float64
	plan   *plan // nil for a pinned page
}

// ranking is the hits so far, and how many there are in all.
type ranking struct {
	hits  []ranked
	shown groups
	count census
}

// total is exact up to ExactTotal.
func (r *ranking) total() int {
	if r.count.near && !r.count.full() {
		return len(r.hits)
	}
	return max(r.count.total(), len(r.hits))
}

// rank adds the plan's matches to the ranking, until that has the number of hits wanted.
func (s *search) rank(p *plan, r *ranking, wanted int) {
	const spare = 4 // for twins
	before, count := len(r.hits), &r.count
	for k := max(wanted-before, 0) + spare; ; k *= 4 {
		all := s.gatherPool(p, k, count)
		// Which near-duplicates collapse depends on their order, so an exact total takes ranking
		// them all; and so do a few full matches, which partial ones may yet be compared with.
		if count = nil; r.count.near && !r.count.full() || r.count.total() < tooFew {
			wanted = max(wanted, ExactTotal+1)
		}
		r.hits, r.shown = r.hits[:before], groups{}
		for _, hit := range r.hits {
			r.shown.admit(&s.details(hit.id).Likeness)
		}
		if len(r.hits) >= wanted {
			return
		}
		taken := 0
		s.best(p, func(c candidate) bool {
			if r.shown.admit(&s.details(c.id).Likeness) == distinct {
				r.hits = append(r.hits, ranked{c.id, c.id, c.score, p})
			}
			taken++
			return len(r.hits) < wanted && (all || taken < k)
		})
		if len(r.hits) >= wanted || all || s.failed() {
			return
		}
	}
}
