package query

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"webindex/pkg/index"
)

const (
	shortestCorrected = 3 // characters
	// A word this long may have two mistakes, if its first character is right.
	twoMistakes = 8
	// maxGuesses bounds the words of a query that are corrected, and the replacements that are tried for each.
	maxGuesses = 12
	// wholeOdds is how much likelier a word is to be meant than a part that is as common.
	wholeOdds = 20
)

// mend deals with the words that match nothing that the asker may know of: it marks those that
// match by their parts as split, and corrects the others. It gives the new text, and whether anything changed.
func (c *compiler) mend() (text string, changed bool) {
	var known, unknown []typedWord
	for _, t := range c.typed {
		if c.exists(allOf(c.probe(t.term, t.reach), c.bounds())) {
			known = append(known, t)
		} else if len(unknown) < maxGuesses {
			unknown = append(unknown, t)
		}
	}
	text = c.text
	for _, t := range slices.Backward(unknown) {
		better := ""
		if t.unit.signed {
			// Whoever types --force means that word, with or without its dashes.
			c.split[t.term] = c.foundInParts(t)
		}
		for edits := 1; better == "" && !c.split[t.term] && edits <= 2; edits++ {
			if better = c.correction(t.term, edits, known); better == "" && edits == 1 {
				c.split[t.term] = c.foundInParts(t)
			}
		}
		if changed = changed || better != "" || c.split[t.term]; better != "" {
			text = text[:t.start] + better + text[t.end:]
		}
	}
	return text, changed
}

func (s *search) probe(term string, r reach) *node {
	return leaf(s.newWord(keyWord, s.lists(lookup{term, r})))
}

func (c *compiler) foundInParts(t typedWord) bool {
	scratch := compiler{search: c.search}
	var n *node
	if u := t.unit; u.signed && length(u.pieces[0].term) > 1 {
		n = scratch.sequence(u.pieces, inflected, inflected, nil, topLevel)
	} else if u.whole.term == "" {
		n = scratch.byParts(u, topLevel)
	}
	return n != nil && c.exists(allOf(n, c.bounds()))
}

// correction gives the commonest word within some edits that passes the filters,
// preferring one that shares a page with the known words; or "".
func (s *search) correction(term string, edits int, known []typedWord) (fallback string) {
	if length(term) < shortestCorrected || edits > 1 && length(term) < twoMistakes {
		return ""
	}
	for _, guess := range s.guesses(term, edits) {
		// Not inflected: a form that only hidden pages have must not be given away.
		if !s.exists(allOf(s.probe(guess.term, uninflected), s.scope())) {
			continue
		}
		conditions := []*node{s.probe(guess.term, inflected), s.scope()}
		for _, t := range known {
			conditions = append(conditions, s.probe(t.term, t.reach))
		}
		if len(known) == 0 || s.exists(allOf(conditions...)) {
			return guess.term
		}
		fallback = cmp.Or(fallback, guess.term)
	}
	return fallback
}

// guesses lists similar words, commonest first. A number is not a spelling, so they have the same digits.
func (s *search) guesses(term string, edits int) (found []*completion) {
	digits := func(term string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return r
			}
			return -1
		}, term)
	}
	byTerm, wanted := map[string]*completion{}, digits(term)
	s.finder.Similar(term, edits, edits-1, func(similar []byte, list index.List) {
		c := byTerm[string(similar)]
		if c == nil {
			c = &completion{term: string(similar)}
			if byTerm[c.term] = c; digits(c.term) == wanted {
				found = append(found, c)
			}
		}
		// People type words more than parts of them: postgrse is postgres, and not the Postgre of PostgreSQL.
		if list.Match == index.Exact {
			c.pages += wholeOdds * list.Pages
		} else {
			c.pages += list.Pages
		}
	})
	slices.SortFunc(found, byFrequency)
	return found[:min(len(found), maxGuesses)]
}
