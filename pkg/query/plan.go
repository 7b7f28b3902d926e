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
	pairs      []pair  // the weightiest first
	name       *word   // the query as a title, heading or link; or nil
	nameWeight float64 // what the name's share is a share of
	boosts     []*node // as the view's
	partial    bool

	stages []stage // the words that every match has, the rarest first
	// most is the highest sum that the words and pairs can reach, and mostBoost the highest boost.
	most, mostBoost float64
	sampled         int // matches in the windows where no stage gave up on a page
	dropped         int // partial matches that were given up on
	screen          screen
}

// choice is a condition of which a partial match needs only one.
type choice struct {
	*node
	// reach is the most that it and the choices before it can add to a score.
	reach float64
	words []*word // that score
	near  float64 // the weight of the pairs that it makes with itself and the choices before it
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
	p.measure(c.view.boosts)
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
		n.scoring(func(w *word) { ch.reach, ch.words = ch.reach+w.weight, append(ch.words, w) })
		p.optional = append(p.optional, ch)
	}
	slices.SortStableFunc(p.optional, func(x, y choice) int { return cmp.Compare(x.reach, y.reach) })
	holder := func(w *word) int {
		return slices.IndexFunc(p.optional, func(ch choice) bool { return slices.Contains(ch.words, w) })
	}
	for _, pair := range p.pairs {
		if last := max(holder(pair.first), holder(pair.second)); last >= 0 {
			p.optional[last].near += pair.weight
		}
	}
	sum := 0.0
	for i := range p.optional {
		ch := &p.optional[i]
		sum += ch.reach + ch.near
		ch.reach = sum
	}
}

// measure works out the bounds that sift prunes by.
func (p *plan) measure(boosts []boosted) {
	p.mostBoost = 1
	for _, boost := range boosts {
		p.mostBoost = max(p.mostBoost, boost.Factor)
	}
	for _, w := range p.words {
		p.most += w.weight
	}
	for _, pair := range p.pairs {
		p.most += pair.weight
	}
	if p.required == nil || len(p.optional) > 0 || len(p.words) == 0 {
		return
	}
	p.required.needed(func(w *word) { p.stages = append(p.stages, stage{word: w}) })
	slices.SortStableFunc(p.stages, func(x, y stage) int { return cmp.Compare(x.pages, y.pages) })
	if len(p.stages) > 0 && p.stages[0].pages > p.required.cost {
		p.stages = nil // another condition is the quicker start
	}
}
