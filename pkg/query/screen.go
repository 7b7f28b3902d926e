package query

import (
	"sort"

	"webindex/pkg/index"
)

// screen keeps from a plan's first stage the pages that are too unimportant
// to reach a floor, or that mention its word only in passing.
type screen struct {
	floor float64
	// A page falls short of that floor if its main postings are in no prominent place and have lower counts than these, and it has no others.
	least  [index.OuterLinks + 1]uint32
	used   bool
	passed int // pages with the word, since there was a floor
}

func (sc *screen) raise(p *plan, floor float64) {
	first := p.stages[0].word
	least := func(linked bool) uint32 {
		return uint32(sort.Search(maxCount+1, func(count int) bool {
			t := mention(uint32(count), 0)
			if t.head = asTyped; linked {
				t.head += linkWeights[index.InnerLinks][min(count, maxLinks)]
			}
			return (p.most-first.weight*(1-t.mostStrength()))*mostPrestige >= floor
		}))
	}
	if sc.floor = floor; first.kind != termWord {
		return
	}
	if both := least(true); both > 2 {
		sc.least[index.Content], sc.least[index.InnerLinks] = both, both
	} else {
		sc.least[index.Content], sc.least[index.InnerLinks] = least(false), 0
	}
}

// screen narrows the current window's pages.
func (s *search) screen(p *plan, pages *bitmap, floor float64) {
	sc := &p.screen
	if floor != sc.floor {
		sc.raise(p, floor)
	}
	needed := floor / p.most
	if needed <= 1 && sc.least[index.Content] <= 1 {
		return
	}
	if sc.used = true; needed > mostPrestige {
		*pages = bitmap{}
	} else if needed > 1 {
		pages.And(s.gauges().reaching(needed))
	}
	if sc.least[index.Content] > 1 {
		*pages = s.standouts(p.stages[0].word, pages, sc)
	}
	if p.name != nil {
		pages.Or(&p.name.found)
	}
}

// standouts gives the pages of mask that have the word more than in passing.
func (s *search) standouts(w *word, mask *bitmap, sc *screen) (pages bitmap) {
	sieve := index.Sieve{Base: s.base, Pages: mask, Many: mask.Count()}
	for i, next := range w.nexts {
		if next >= s.base+index.Window {
			continue
		}
		from := &w.sources[i]
		if sieve.Least = 0; from.main {
			sieve.Least = sc.least[from.Family()]
		}
		s.gather(from, &sieve, next)
		for _, hit := range s.hits {
			pages.Add(int(hit.Offset))
		}
	}
	return pages
}
