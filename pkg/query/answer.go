package query

import "slices"

// Partial matches follow fewer than tooFew full ones. Pages with only the parts of a word are a poorer guess, and follow fewer than scarce.
const tooFew, scarce = 10, 3

func (s *search) answer() *Answer {
	answer, wanted := &Answer{Hits: []Hit{}}, s.request.Offset+s.request.Limit
	c := &compiler{search: s, text: s.request.Text, split: map[string]bool{}}
	query := parse(c.text)
	full := c.compile(&query)
	if full == nil {
		if c.stopped {
			s.notify("The query has only stop words, which are too common to be indexed. Add a more specific word.")
		}
		answer.Notices = s.notices
		return answer
	}
	r := s.rankFull(c, full, wanted)
	if r.total() == 0 {
		if text, changed := c.mend(); changed {
			if text != c.text {
				answer.Corrected = text
			}
			c, query = &compiler{search: s, text: text, split: c.split}, parse(text)
			if mended := c.compile(&query); mended != nil {
				full, r = mended, s.rankFull(c, mended, wanted)
			}
		}
	}
	// A long question has words enough without their parts, which would count its names twice.
	if splitAll := r.total() < scarce && c.splittable && len(c.chain) <= shortQuery; splitAll || r.total() < tooFew && c.loosened {
		relaxed := &compiler{search: s, text: c.text, split: c.split, relaxed: true, splitAll: splitAll}
		if partial := relaxed.compile(&query); partial != nil {
			partial.unseen = r.count.unseen()
			s.rank(partial, r, wanted)
		}
	}
	answer.Total, answer.Estimated = r.total(), r.total() > ExactTotal
	answer.Hits, answer.Notices = s.present(r.hits, full), s.notices
	return answer
}

func (c *census) unseen() *node {
	return not(newNode(node{kind: idsNode, ids: slices.Sorted(slices.Values(c.pages))}))
}

// rankFull ranks the pinned pages and the full matches.
func (s *search) rankFull(c *compiler, p *plan, wanted int) *ranking {
	r := &ranking{}
	if len(s.view.pins) > 0 {
		query := parse(c.text)
		query.items = slices.DeleteFunc(query.items, func(it item) bool { return !it.excluded && !it.filters() })
		for _, u := range s.view.pins[c.name()] {
			filters := (&compiler{search: s}).item(&query, topLevel)
			if _, id, found := s.pageAt(u, allOf(filters, s.scope())); found && r.shown.admit(&s.details(id).Likeness) == distinct {
				r.hits = append(r.hits, ranked{id: id, scored: id})
				s.countIn(&r.count, id)
			}
		}
		p.unseen = r.count.unseen()
	}
	s.rank(p, r, wanted)
	return r
}

// present makes the hits that the request asks for. Scores are made to fall throughout:
// pinned pages get the best score, and partial matches are scaled to below the last full one.
func (s *search) present(all []ranked, full *plan) []Hit {
	const partialStep = 0.9
	top, scale := 1.0, 1.0
	if at := slices.IndexFunc(all, func(r ranked) bool { return r.plan != nil }); at >= 0 {
		top = all[at].score
	}
	if at := slices.IndexFunc(all, func(r ranked) bool { return r.plan != nil && r.plan.partial }); at > 0 && all[at-1].plan != nil {
		scale = min(1, partialStep*all[at-1].score/all[at].score)
	}
	all = all[min(len(all), s.request.Offset):min(len(all), s.request.Offset+s.request.Limit)]
	hits, displays := make([]Hit, len(all)), map[*plan]*display{}
	for i, r := range all {
		r.id = s.original(r)
		hit := &hits[i]
		*hit = Hit{ID: uint32(r.id), Score: r.score, Pinned: r.plan == nil, Partial: r.plan != nil && r.plan.partial}
		if hit.Pinned {
			hit.Score, r.plan = top, full
		} else if hit.Partial {
			hit.Score *= scale
		}
		if s.request.Explain {
			hit.Explanation = s.explain(r, hit, scale)
		}
		if !s.request.RankingOnly && !s.failed() {
			if displays[r.plan] == nil {
				displays[r.plan] = s.newDisplay(r.plan)
			}
			s.note(displays[r.plan].fill(hit))
		}
	}
	return hits
}
