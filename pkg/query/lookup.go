package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"webindex/pkg/index"
)

// reach says which terms a typed word stands for.
type reach uint8

const (
	asWritten   reach = iota // itself, whole, as in a phrase
	uninflected              // also itself as a part of a word
	inflected                // also its other forms
	completed                // as inflected, and the commonest words that start with it
	prefixed                 // the words that start with it
)

const (
	maxPrefixTerms = 512
	maxCompletions = 24
	// maxScanned bounds the terms that a prefix is compared with, in each segment.
	maxScanned = 20_000
)

type lookup struct {
	term  string
	reach reach
}

// lists finds a word's lists, once in a search.
func (s *search) lists(l lookup) []index.List {
	lists, known := s.lookups[l]
	if known {
		return lists
	}
	switch l.reach {
	case asWritten:
		lists = slices.DeleteFunc(s.finder.Word(nil, l.term, false), func(list index.List) bool { return list.Match != index.Exact })
	case uninflected, inflected:
		lists = s.finder.Word(make([]index.List, 0, 16), l.term, l.reach == inflected)
	case completed:
		lists = s.finder.Word(nil, l.term, true)
		forms := len(lists)
		completions, _ := s.completions(l.term, maxCompletions)
		for _, c := range completions {
			// A completion may be a form of the word in one language, and only a completion in the others.
			c.lists = slices.DeleteFunc(c.lists, func(list index.List) bool { return slices.ContainsFunc(lists[:forms], list.Same) })
			lists = c.appendTo(lists, index.Variant)
		}
	case prefixed:
		completions, all := s.completions(l.term, maxPrefixTerms)
		for _, c := range completions {
			lists = c.appendTo(lists, index.Exact)
		}
		if !all {
			s.notify(fmt.Sprintf("Many words start with “%s”; only the commonest were looked for.", l.term))
		}
	}
	s.lookups[l] = lists
	return lists
}

// completion is a term of the catalog, with its lists.
type completion struct {
	term  string
	pages int // that have it as a whole word
	lists []index.List
}

func (c *completion) appendTo(lists []index.List, match index.Match) []index.List {
	for _, list := range c.lists {
		list.Term, list.Match = c.term, max(list.Match, match)
		lists = append(lists, list)
	}
	return lists
}

func byFrequency(x, y *completion) int {
	return cmp.Or(y.pages-x.pages, strings.Compare(x.term, y.term))
}

// completions gives the commonest terms that start with prefix, commonest first, and whether there are no more.
func (s *search) completions(prefix string, limit int) (found []*completion, all bool) {
	byTerm := map[string]*completion{}
	all = s.finder.Prefixed(prefix, maxScanned, func(term []byte, list index.List) {
		c := byTerm[string(term)]
		if c == nil {
			c = &completion{term: string(term)}
			byTerm[c.term], found = c, append(found, c)
		}
		if c.lists = append(c.lists, list); list.Match == index.Exact {
			c.pages += list.Pages
		}
	})
	slices.SortFunc(found, byFrequency)
	return found[:min(len(found), limit)], all && len(found) <= limit
}
