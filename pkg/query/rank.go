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
		if w.found.Has(i) {
			c.base += w.weight * w.tallies[i].strength(row.Length, diluted)
		}
	}
	if p.name != nil && p.name.found.Has(i) {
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
		if pair := &p.pairs[bit]; pair.first.found.Has(i) && pair.second.found.Has(i) {
			c.pairs, most = c.pairs|1<<bit, most+pair.weight
		}
	}
	c.score = most * c.factor
	return c
}

// boostOf is the index of the boost for a page of the window that was just sifted, or -1.
func (p *plan) boostOf(i int) int {
	return slices.IndexFunc(p.boosts, func(n *node) bool { return n.found.Has(i) })
}

// nearness is what a pair adds on a page of the window that was just sifted.
func (s *search) nearness(pair *pair, i int) float64 {
	return pair.weight * closeness(s.positionsHere(pair.first, i), s.positionsHere(pair.second, i), pair.gap)
}

// settle measures one more of a candidate's pairs, the weightiest. The others, of commoner words, may then never matter.
func (s *search) settle(p *plan, c *candidate) {
	c.base += s.nearness(&p.pairs[bits.TrailingZeros64(c.pairs)], int(c.id-s.base))
	c.pairs &= c.pairs - 1
	most := c.base
	for rest := c.pairs; rest != 0; rest &= rest - 1 {
		most += p.pairs[bits.TrailingZeros64(rest)].weight
	}
	c.score = most * c.factor
}

// best passes over the matches, and gives the best k in order. It tells count, unless that is nil, of the matches.
func (s *search) best(p *plan, k int, count *census) []merit {
	top, floor := make([]merit, 0, k+1), merit{score: -1} // floor is the k-th
	for range s.windows {
		if len(p.stages) > 0 && p.stages[0].next >= s.base+index.Window {
			continue
		}
		weakest := floor.score
		if count != nil && !count.full() {
			weakest = -1
		}
		found := s.sift(p, &everything, weakest)
		heap := s.pool[:0]
		for i := range found.All {
			if count != nil {
				s.countIn(count, s.base+index.PageID(i))
			}
			if c := s.appraise(p, i); c.beats(floor) {
				heap = append(heap, c)
			}
		}
		s.pool = heap
		for i := len(heap)/2 - 1; i >= 0; i-- {
			sink(heap, i)
		}
		// Positions are read only for a candidate whose upper bound has come to the top.
		for ; len(heap) > 0 && heap[0].beats(floor); sink(heap, 0) {
			c := &heap[0]
			if c.pairs != 0 {
				s.settle(p, c)
				continue
			}
			top = slices.Insert(top, sort.Search(len(top), func(i int) bool { return c.beats(top[i]) }), c.merit)
			if len(top) >= k {
				top, floor = top[:k], top[k-1]
			}
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
	}
	if count != nil {
		count.beyond += p.passedOver()
	}
	return top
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
		top := s.best(p, k, count)
		// Which near-duplicates collapse depends on their order, so an exact total takes ranking
		// them all; and so do a few full matches, which partial ones may yet be compared with.
		if count = nil; r.count.near && !r.count.full() || r.count.total() < tooFew {
			wanted = max(wanted, ExactTotal+1)
		}
		r.hits, r.shown = r.hits[:before], groups{}
		for _, hit := range r.hits {
			r.shown.admit(&s.details(hit.id).Likeness)
		}
		for i := 0; i < len(top) && len(r.hits) < wanted; i++ {
			if m := top[i]; r.shown.admit(&s.details(m.id).Likeness) == distinct {
				r.hits = append(r.hits, ranked{m.id, m.id, m.score, p})
			}
		}
		if len(r.hits) >= wanted || len(top) < k || s.failed() {
			return
		}
	}
}
