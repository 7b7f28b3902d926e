package query

import (
	"fmt"

	"webindex/pkg/index"
)

// explain retraces appraise and settle.
func (s *search) explain(r ranked, hit *Hit, scale float64) (reasons []Reason) {
	if hit.Pinned {
		return []Reason{{What: "pinned for this query", Value: hit.Score}}
	}
	p := r.plan
	i, mask := s.focus(r.scored)
	s.sift(p, mask, -1)
	row := s.row(i)
	if len(p.words) == 0 {
		reasons = append(reasons, Reason{What: "passes the filters", Value: 1})
	}
	for _, w := range p.words {
		if w.found.Has(i) {
			strength := w.tallies[i].strength(row.Length, dilution(row.Length, s.perMeanLength))
			reasons = append(reasons, Reason{What: s.describe(w, r.scored, strength), Value: w.weight * strength})
		}
	}
	if p.name != nil && p.name.found.Has(i) {
		reasons = append(reasons, Reason{What: "the query is the whole of a title, heading or link to the page", Value: p.nameWeight * p.name.tallies[i].nameShare()})
	}
	for _, pair := range p.pairs {
		if pair.first.found.Has(i) && pair.second.found.Has(i) {
			if value := s.nearness(&pair, i); value > 0 {
				reasons = append(reasons, Reason{What: fmt.Sprintf("%q is near %q", pair.first.label, pair.second.label), Value: value})
			}
		}
	}
	reasons = append(reasons, Reason{fmt.Sprintf("importance %.2f, where the site's average is 1", row.Importance), prestige(row.Importance), true})
	if boost := p.boostOf(i); boost >= 0 {
		reasons = append(reasons, Reason{"boost of " + s.view.boosts[boost].Prefix, s.view.boosts[boost].Factor, true})
	}
	if hit.Partial {
		reasons = append(reasons, Reason{"a partial match, placed after the full ones", scale, true})
	}
	if r.id != r.scored {
		reasons = append(reasons, Reason{"all this is the score of a duplicate, which this page stands for", 1, true})
	}
	return reasons
}

var fieldNames = [index.Body]string{
	index.Lead: "a block's start", index.Term: "a defined term", index.Emphasis: "emphasis", index.Heading: "a heading",
	index.Title: "the title", index.URL: "the URL", index.Meta: "the description or keywords", index.Headline: "the main heading",
}

// describe says where a word stands on a page.
func (s *search) describe(w *word, id index.PageID, strength float64) string {
	if w.kind == addressWord {
		return "the page is at " + w.label
	}
	row, mentions, marks, linked := s.rowOf(id), uint32(0), index.Marks(0), false
	for i := range w.sources {
		from := &w.sources[i]
		if at, ok := from.Find(id); ok && row.Segments[from.Family()] == from.Segment() {
			if from.Family() == index.Content {
				count, where := from.Mention(at)
				mentions, marks = mentions+count, marks|where
			} else {
				linked = true
			}
		}
	}
	text := fmt.Sprintf("%q: rarity %.2f × strength %.2f; %d× in %d words", w.label, w.weight, strength, mentions, row.Length)
	for field, name := range fieldNames {
		if marks.Count(index.Field(field)) > 0 {
			text += ", in " + name
		}
	}
	if linked {
		text += ", in links to the page"
	}
	return text
}
