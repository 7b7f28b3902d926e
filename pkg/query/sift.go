package query

import "webindex/pkg/index"

// stage is a word that every match has. After reading it, sift gives up on the pages that can no longer rank.
type stage struct {
	*word
	// sampled counts the pages that got this far while none was given up on; dropped those given up on here.
	sampled, dropped int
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
	if found.empty() {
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
	rest := p.most
	for n := range p.stages {
		st := &p.stages[n]
		s.load(st.word, &found)
		if found, st.ready = st.found, true; found.empty() {
			break
		}
		if n == 0 && p.name != nil {
			s.load(p.name, &found)
		}
		if floor <= 0 {
			st.sampled += found.count()
			continue
		}
		if n == 0 {
			s.startSums(p, &found)
		}
		if rest -= st.weight; st.weight > 0 {
			st.dropped += s.narrow(&found, st.word, rest, floor)
		}
	}
	if !found.empty() {
		found = s.visible(p.required, &found)
	}
	for _, st := range p.stages {
		st.ready = false
	}
	if len(p.stages) == 0 && p.name != nil {
		s.load(p.name, &found)
	}
	if floor <= 0 {
		p.sampled += found.count()
	}
	return found
}

// passedOver estimates the matches among the pages that the stages gave up on.
func (p *plan) passedOver() (matches int) {
	for _, st := range p.stages {
		matches += st.dropped * p.sampled / max(1, st.sampled)
	}
	return matches
}

// startSums starts each page at what its name adds.
func (s *search) startSums(p *plan, pages *bitmap) {
	for i := range pages.all {
		if s.sums[i] = 0; p.name != nil && p.name.found.has(i) {
			s.sums[i] = p.nameWeight * p.name.tallies[i].nameShare()
		}
	}
}

// narrow adds a word's score to the sums of pages that all have it, and drops and counts those that fall short of floor even with rest.
func (s *search) narrow(pages *bitmap, w *word, rest, floor float64) (dropped int) {
	scattered := s.scattered(pages)
	for i := range pages.all {
		strength, factor := 0.0, 1+importanceWeight
		if scattered {
			strength = w.tallies[i].mostStrength()
		} else {
			row := s.row(i)
			strength, factor = w.tallies[i].strength(row.Length, dilution(row.Length, s.perMeanLength)), prestige(row.Importance)
		}
		if s.sums[i] += w.weight * strength; (s.sums[i]+rest)*factor < floor {
			pages.unset(i)
			dropped++
		}
	}
	return dropped
}

// cachedWindows is how many windows' rows a processor's cache holds.
var cachedWindows = 32

// scattered reports whether reading the pages' rows would cost more than their tighter bounds save.
func (s *search) scattered(pages *bitmap) bool {
	return s.reader.Windows() > cachedWindows && pages.count() < index.Window/8
}

// siftChoices is MaxScore: the choices that cannot lift a page to floor by themselves
// are only read for pages that another one found, and that they can lift far enough.
func (s *search) siftChoices(p *plan, mask *bitmap, floor float64) (found bitmap) {
	weak := 0
	for weak < len(p.optional) && p.optional[weak].reach*(1+importanceWeight) < floor {
		weak++
	}
	for _, ch := range p.optional[weak:] {
		s.match(ch.node, mask)
		found.or(ch.found)
	}
	if found.empty() {
		return found
	}
	found = s.visible(p.required, &found)
	if weak == 0 {
		return found
	}
	s.startSums(p, &found)
	for _, ch := range p.optional[weak:] {
		s.addChoice(ch, &found)
	}
	for n := weak - 1; n >= 0; n-- {
		ch := p.optional[n]
		for i := range found.all {
			if (s.sums[i]+ch.reach)*prestige(s.row(i).Importance) < floor {
				found.unset(i)
			}
		}
		s.match(ch.node, &found)
		s.addChoice(ch, &found)
	}
	return found
}

// addChoice adds to the sums of pages no less than what a choice gives them: its words, and its pairs with the weaker choices.
func (s *search) addChoice(ch choice, pages *bitmap) {
	for _, w := range ch.words {
		held := w.found
		held.and(pages)
		for i := range held.all {
			row := s.row(i)
			s.sums[i] += w.weight * w.tallies[i].strength(row.Length, dilution(row.Length, s.perMeanLength))
		}
	}
	held := *ch.found
	held.and(pages)
	for i := range held.all {
		s.sums[i] += ch.near
	}
}
