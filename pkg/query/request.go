// Package query answers: which pages answer this best, and which passage shows it?
package query

import (
	"errors"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// The limits of a request.
const (
	MaxLength  = 2048 // bytes of query text
	MaxWords   = 64   // words and filters in a query; those beyond are left out, with a notice
	MaxNesting = 16   // parentheses within each other; deeper ones are ignored
	MaxDepth   = 1000 // Offset plus Limit
	ExactTotal = 100  // totals are exact up to here
)

// ErrRequest is the class of error for a request past a limit or with a malformed filter.
var ErrRequest = errors.New("bad request")

// ErrNotFound means that the catalog has no such page, or none that the request may see.
var ErrNotFound = errors.New("no such page in the catalog")

// Request is one question.
type Request struct {
	Text   string // whatever a person typed
	Limit  int    // hits wanted; 0 means 10
	Offset int    // hits to pass over

	// Sites keeps pages that match any of these, each written as after site: (a host, domain or URL prefix).
	Sites    []string
	Type     page.Type     // "" for any
	Language page.Language // "" for any

	// View is the collection asked. Nil means every site that is not private.
	View *View
	// Within, unless nil, confines everything to these folders (with their http,
	// https and www twins), whatever the text says. Empty but not nil admits nothing.
	Within []site.URL

	Prefix      bool // take the last word as a prefix too, unless a space follows it
	Explain     bool // fill in Hit.Explanation
	RankingOnly bool // read no stored text: hits have only ID, Score and their marks
}

// View is a collection: a part of the catalog, and how to rank it.
// A Searcher remembers what it works out for a View, which must not change once used.
type View struct {
	// Sites are hosts, domains or URL prefixes, as after site:. None, or "*", means every site that is not private.
	// A private site shows only if an entry names it: by exactly its host, or by a URL at or under its root.
	Sites []string
	// Private shows private sites without naming them, as for the operator's own command line.
	Private bool
	// Safe drops pages and sites labelled adult.
	Safe   bool
	Boosts []Boost
	// Synonyms are groups of words or phrases; each member also finds the others.
	Synonyms [][]string
	Pins     []Pin
}

// Boost multiplies the scores of the pages under Prefix, which is written as after site:. The longest prefix counts.
type Boost struct {
	Prefix string
	Factor float64 // above 0
}

// Pin puts pages first, in order, for a query with the same words as Query. They must pass the filters.
type Pin struct {
	Query string
	URLs  []site.URL
}

// Answer is the result of a Request.
type Answer struct {
	// Total counts the hits at all offsets, partial ones included.
	Total int `json:"total"`
	// Estimated says that there are more than ExactTotal hits, and about Total.
	Estimated bool `json:"estimated,omitempty"`
	// Corrected is the query that was answered, where a word that matched nothing was replaced.
	Corrected string `json:"corrected,omitempty"`
	// Notices are sentences for the person who asked.
	Notices []string `json:"notices,omitempty"`
	Hits    []Hit    `json:"hits"` // best first; never nil
}

// Range is the bytes [Start, End) of a string.
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Hit is one page of an answer. Its strings are plain text.
type Hit struct {
	ID      uint32   `json:"-"`
	URL     site.URL `json:"url"`
	Title   string   `json:"title"` // a page without one gets its first heading, or the end of its URL
	Excerpt string   `json:"excerpt"`
	// Score never rises from one hit to the next.
	Score float64 `json:"score"`

	// The highlights are in order and do not overlap.
	TitleHighlights   []Range `json:"title_highlights,omitempty"`
	SectionHighlights []Range `json:"section_highlights,omitempty"`
	Highlights        []Range `json:"highlights,omitempty"`

	Section  string        `json:"section,omitempty"` // the heading of the best section
	Anchor   string        `json:"anchor,omitempty"`  // its fragment, unescaped and without #
	Type     page.Type     `json:"type,omitempty"`
	Language page.Language `json:"language,omitempty"`
	Modified time.Time     `json:"modified,omitzero"`

	Partial     bool     `json:"partial,omitempty"` // it lacks some of the words
	Pinned      bool     `json:"pinned,omitempty"`
	Explanation []Reason `json:"explanation,omitempty"`
}

// Reason is one step towards a score: Value is added to the score so far or, if Factor, multiplies it.
type Reason struct {
	What   string  `json:"what"`
	Value  float64 `json:"value"`
	Factor bool    `json:"factor,omitempty"`
}

// Facets are the values that filters can take.
type Facets struct {
	Sites     []site.URL      `json:"sites"` // roots
	Types     []page.Type     `json:"types"`
	Languages []page.Language `json:"languages"`
}
