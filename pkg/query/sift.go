package query

import "slices"

// stage is a word that every match has. After reading it, sift gives up on the pages that can no longer rank.
type stage struct {
	*word
	// sampled counts the pages that got this far while none was given up on; dropped those given up on here.
	sampled, dropped int
	sampledPostings  int // that those pages had
}

// slack keeps a bound above its score, though the two are summed in different orders and precisions.
const slack = 1 + 1e-4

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
			s.startSums(p)
		}
		if rest -= st.weight; st.weight > 0 {
			g := s.gauges()
			s.sums.add(st.word, &found, g, s.perMeanLength)
			st.dropped += s.sums.prune(&found, g, rest, floor)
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

// passedOver estimates the matches among the pages that sift gave up on.
func (p *plan) passedOver() (matches int) {
	for n, st := range p.stages {
		if n == 0 && p.screen.used {
			st.dropped += max(0, st.pages*st.sampled/max(1, st.sampledPostings)-st.sampled-p.screen.passed)
		}
		matches += st.dropped * p.sampled / max(1, st.sampled)
	}
	return matches + p.dropped
}

// startSums starts each page at what its name adds.
func (s *search) startSums(p *plan) {
	if clear(s.sums[:]); p.name != nil {
		for i := range p.name.found.All {
			s.sums[i] = float32(p.nameWeight * p.name.tallies[i].nameShare())
		}
	}
}

// siftChoices is MaxScore: the choices that cannot lift a page to floor by themselves
// are only read for pages that another one found, and that they can lift far enough.
func (s *search) siftChoices(p *plan, mask *bitmap, floor float64) (found bitmap) {
	required := p.required
	if required != nil && required.cost < p.optional[len(p.optional)-1].cost {
		s.match(required, mask)
		if mask, required = required.found, nil; mask.Empty() {
			return found
		}
	}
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
	if found = s.visible(required, &found); floor <= 0 {
		return found
	}
	g := s.gauges()
	s.startSums(p)
	for n, ch := range slices.Backward(p.optional) {
		if n < weak {
			p.dropped += s.sums.prune(&found, g, ch.reach, floor)
			s.match(ch.node, &found)
		}
		for _, w := range ch.words {
			s.sums.add(w, &found, g, s.perMeanLength)
		}
		if ch.near > 0 {
			s.sums.addEach(ch.near, ch.found, &found)
		}
	}
	p.dropped += s.sums.prune(&found, g, 0, floor)
	return found
}
