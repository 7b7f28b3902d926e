package query

import (
	"cmp"
	"strings"
)

// maxSuggestionTries bounds the completions that are tested for hits.
const maxSuggestionTries = 200

func (s *search) suggest() (queries []string) {
	text := s.request.Text
	query := parse(text)
	if len(query.items) == 0 {
		return nil
	}
	last := query.items[len(query.items)-1]
	units := unitsOf(last.text)
	if !last.isBare() || len(units) == 0 || text[last.start:] != last.text {
		return nil
	}
	unit := units[len(units)-1]
	begun := cmp.Or(unit.whole, unit.pieces[len(unit.pieces)-1])
	before := parse(text[:last.start+begun.start])
	others := allOf((&compiler{search: s}).item(&before, topLevel), s.scope())
	completions, _ := s.completions(begun.term+strings.TrimSuffix(last.text[begun.end:], "*"), maxSuggestionTries)
	for _, c := range completions {
		mark := s.wordsUsed
		if s.exists(allOf(leaf(s.newWord(keyWord, c.lists)), others)) {
			queries = append(queries, text[:last.start+begun.start]+c.term)
		}
		if s.discard(mark); len(queries) == s.request.Limit {
			break
		}
	}
	return queries
}
