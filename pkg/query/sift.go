package query

import "sort"

// stage is a word that every match has. After reading it, sift gives up on the pages that can no longer rank.
type stage struct {
	*word
	// sampled counts the pages that got this far while none was given up on; dropped those given up on here.
	sampled, dropped int
	sampledPostings  int // that those pages had
}

// slack keeps a bound above its score, though the two are summed in different orders.
const slack = 1 + 1e-9

// sift gives the pages of mask, in the current window, that the plan matches. It may leave
// out those that cannot score as much as floor. Then every word is found where it scores.
func (s *search) sift(p *plan, mask *bitmap, floor float64) (found bitmap) {
	if p.unseen != nil {
		s.match(p.unseen, mask)
		mask = p.unseen.found
	}
	// From here on the floor is one for a score without its boost.
	if floor /= p.mostBoost * slack; len(p.optional) == 0 {
		found = s.siftStages(p, *mask, floor)
	} else {
		found = s.siftChoices(p, mask, floor)
	}
	if found.Empty() {
		return found
	}
	if p.required != nil {
		p.required.restrict(&found)
	}
	for _, ch := range p.optional {
		ch.restrict(&found)
	}
	for _, boost := range p.boosts {
		s.match(boost, &found)
	}
	return found
}

// siftStages reads the words that a match needs, each only for the pages that are still in the running.
// So common words, and the positions that a phrase takes, are read for few.
func (s *search) siftStages(p *plan, found bitmap, floor float64) bitmap {
	if p.name != nil {
		s.load(p.name, &found)
	}
	if floor > 0 && len(p.stages) > 0 {
		s.screen(p, &found, floor)
	}
	rest := p.most
	for n := range p.stages {
		st := &p.stages[n]
		s.load(st.word, &found)
		if found, st.ready = st.found, true; found.Empty() {
			break
		}
		if floor <= 0 {
			st.sampled, st.sampledPostings = st.sampled+found.Count(), st.read
			continue
		}
		if n == 0 {
			p.screen.passed += found.Count()
			s.startSums(p, &found)
		}
		if rest -= st.weight; st.weight > 0 {
			st.dropped += s.narrow(&found, st.word, rest, floor)
		}
	}
	if !found.Empty() {
		found = s.visible(p.required, &found)
	}
	for _, st := range p.stages {
		st.ready = false
	}
	if floor <= 0 {
		p.sampled += found.Count()
	}
	return found
}

// screen is what keeps pages from the first stage.
type screen struct {
	floor  float64
	least  uint32 // fewer plain mentions of the first word cannot reach that floor
	used   bool
	passed int // pages with the first word, since there was a floor
}

// screen drops the pages that are too unimportant to reach floor, or that mention the first word only in passing.
// The postings of the others are then read without those in between.
func (s *search) screen(p *plan, pages *bitmap, floor float64) {
	first, sc := p.stages[0].word, &p.screen
	if floor != sc.floor {
		sc.floor, sc.least = floor, uint32(sort.Search(maxCount+1, func(count int) bool {
			plain := tally{uint32(count) * unit, asTyped}
			return (p.most-first.weight*(1-plain.mostStrength()))*mostPrestige >= floor
		}))
	}
	needed := floor / p.most
	if needed <= 1 && sc.least <= 1 {
		return
	}
	if sc.used = true; needed > mostPrestige {
		*pages = bitmap{}
	} else if needed > 1 {
		pages.And(s.gauges().reaching(needed))
	}
	if sc.least > 1 && first.kind == termWord {
		*pages = s.standouts(first, pages, sc.least)
	}
	if p.name != nil {
		pages.Or(&p.name.found)
	}
}

// passedOver estimates the matches among the pages that the stages gave up on.
func (p *plan) passedOver() (matches int) {
	for n, st := range p.stages {
		if n == 0 && p.screen.used {
			st.dropped += max(0, st.pages*st.sampled/max(1, st.sampledPostings)-st.sampled-p.screen.passed)
		}
		matches += st.dropped * p.sampled / max(1, st.sampled)
	}
	return matches
}

// startSums starts each page at what its name adds.
func (s *search) startSums(p *plan, pages *bitmap) {
	for i := range pages.All {
		if s.sums[i] = 0; p.name != nil && p.name.found.Has(i) {
			s.sums[i] = p.nameWeight * p.name.tallies[i].nameShare()
		}
	}
}

// narrow adds a word's score to the sums of pages that all have it, and drops and counts those that fall short of floor even with rest.
func (s *search) narrow(pages *bitmap, w *word, rest, floor float64) (dropped int) {
	g := s.gauges()
	for i := range pages.All {
		s.sums[i] += w.weight * g.strength(i, w.tallies[i], s.perMeanLength)
		if (s.sums[i]+rest)*g.prestige(i) < floor {
			pages.Remove(i)
			dropped++
		}
	}
	return dropped
}

// siftChoices is MaxScore: the choices that cannot lift a page to floor by themselves
// are only read for pages that another one found, and that they can lift far enough.
func (s *search) siftChoices(p *plan, mask *bitmap, floor float64) (found bitmap) {
	weak := 0
	for weak < len(p.optional) && p.optional[weak].reach*mostPrestige < floor {
		weak++
	}
	for _, ch := range p.optional[weak:] {
		s.match(ch.node, mask)
		found.Or(ch.found)
	}
	if found.Empty() {
		return found
	}
	found = s.visible(p.required, &found)
	if weak == 0 {
		return found
	}
	g := s.gauges()
	s.startSums(p, &found)
	for _, ch := range p.optional[weak:] {
		s.addChoice(ch, &found)
	}
	for n := weak - 1; n >= 0; n-- {
		ch := p.optional[n]
		for i := range found.All {
			if (s.sums[i]+ch.reach)*g.prestige(i) < floor {
				found.Remove(i)
			}
		}
		s.match(ch.node, &found)
		s.addChoice(ch, &found)
	}
	return found
}

// addChoice adds to the sums of pages no less than what a choice gives them: its words, and its pairs with the weaker choices.
func (s *search) addChoice(ch choice, pages *bitmap) {
	g := s.gauges()
	for _, w := range ch.words {
		held := w.found
		held.And(pages)
		for i := range held.All {
			s.sums[i] += w.weight * g.strength(i, w.tallies[i], s.perMeanLength)
		}
	}
	held := *ch.found
	held.And(pages)
	for i := range held.All {
		s.sums[i] += ch.near
	}
}
