package query

import (
	"cmp"
	"slices"
	"strings"

	"webindex/pkg/analysis"
	"webindex/pkg/index"
)

// plan is how one kind of match, full or partial, is found and scored.
type plan struct {
	// A page must pass required, which may be nil, and one of optional if there are any.
	required *node
	optional []choice // the one that can add least comes first
	// unseen, unless nil, holds for the pages that no earlier plan has matched.
	unseen *node

	words      []*word
	pairs      []pair // the weightiest first
	name       *word   // the query as a title, heading or link; or nil
	nameWeight float64 // what the name's share is a share of
	boosts     []*node // as the view's
	partial    bool
}

// choice is a condition of which a partial match needs only one.
type choice struct {
	*node
	// reach is the most that it and the choices before it can add to a score.
	reach float64
}

// pair is two words that follow each other in the query.
type pair struct {
	first, second *word
	gap           int
	weight        float64
}

const maxPairs = 64 // a candidate has a bit for each

// compile makes the plan for a query, or nil if it asks for nothing.
func (c *compiler) compile(query *item) *plan {
	required, optional := c.items(query.items, topLevel)
	if len(required)+len(optional) == 0 {
		return nil
	}
	c.loosened = c.loosened || len(optional) > 1 || len(optional) == 1 && slices.ContainsFunc(required, scores)
	p := &plan{partial: c.relaxed}
	for _, n := range slices.Concat(required, optional) {
		n.scoring(func(w *word) { p.words = append(p.words, w) })
	}
	if len(p.words) == 0 && c.stopped {
		return nil
	}
	p.pairs = pairsOf(c.chain)
	if name := c.name(); name != 0 && !c.relaxed {
		p.name = c.newWord(nameWord, c.finder.Key(nil, index.NameKey(name), true))
		for _, w := range p.words {
			p.nameWeight += w.weight
		}
	}
	for _, boost := range c.view.boosts {
		p.boosts = append(p.boosts, c.inAny(boost.pages))
	}
	switch {
	case !c.relaxed:
		required = append(required, optional...)
	case slices.ContainsFunc(required, scores):
		// A page with the phrase that is asked for is a partial match with none of the other words.
		required = append(required, anyOf(append(optional, newNode(node{kind: allNode, cost: lastCost}))...))
	default:
		p.offer(optional)
	}
	p.required = allOf(append(required, c.scope())...)
	return p
}

// pairsOf pairs the neighbours of a chain. In a long question the common words are
// its grammar, which a page will put otherwise, so the words on either side are paired across them.
func pairsOf(chain []placed) (pairs []pair) {
	if len(chain) > shortQuery {
		chain = slices.DeleteFunc(slices.Clone(chain), func(at placed) bool { return at.first == at.last && at.first.weight < leastPairedRarity })
	}
	for i := 1; i < len(chain) && len(pairs) < maxPairs; i++ {
		if before, after := chain[i-1], chain[i]; after.start-before.end < nearReach && before.last.label != after.first.label {
			weight := nearWeight * min(before.last.weight, after.first.weight)
			pairs = append(pairs, pair{before.last, after.first, after.start - before.end, weight})
		}
	}
	slices.SortStableFunc(pairs, func(x, y pair) int { return cmp.Compare(y.weight, x.weight) })
	return pairs
}

func (c *compiler) name() analysis.Name { return c.reader.Stoplist().Name(strings.Join(c.plain, " ")) }

func scores(n *node) (some bool) {
	n.scoring(func(*word) { some = true })
	return some
}

// offer orders the choices, and works out the most that a page can score which has none but the first few.
func (p *plan) offer(nodes []*node) {
	for _, n := range nodes {
		ch := choice{node: n}
		n.scoring(func(w *word) { ch.reach += w.weight })
		p.optional = append(p.optional, ch)
	}
	slices.SortStableFunc(p.optional, func(x, y choice) int { return cmp.Compare(x.reach, y.reach) })
	held, sum := map[*word]bool{}, 0.0
	for i := range p.optional {
		p.optional[i].scoring(func(w *word) { held[w] = true })
		sum += p.optional[i].reach
		p.optional[i].reach = sum
		for _, pair := range p.pairs {
			if held[pair.first] && held[pair.second] {
				p.optional[i].reach += pair.weight
			}
		}
	}
}

// sift gives the pages of mask, in the current window, that the plan matches. It may leave
// out those whose words cannot add up to more than floor. Then every word is found where it scores.
func (s *search) sift(p *plan, mask *bitmap, floor float64) (found bitmap) {
	if p.unseen != nil {
		s.match(p.unseen, mask)
		mask = p.unseen.found
	}
	if len(p.optional) == 0 {
		found = s.visible(p.required, mask)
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
	if p.name != nil {
		s.load(p.name, &found)
	}
	for _, boost := range p.boosts {
		s.match(boost, &found)
	}
	return found
}

// siftChoices is MaxScore: the choices that cannot lift a page above floor by themselves are only read for pages that another one found.
func (s *search) siftChoices(p *plan, mask *bitmap, floor float64) (found bitmap) {
	weak := 0
	for weak < len(p.optional) && p.optional[weak].reach < floor {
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
	for _, ch := range p.optional[:weak] {
		s.match(ch.node, &found)
	}
	return found
}
