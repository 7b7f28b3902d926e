package analysis

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Stoplist is a set of words that are not indexed. The zero value holds none.
type Stoplist struct{ words map[string]bool }

// NewStoplist reads lines of words, apart by spaces or commas, in any case and spelling of accents.
func NewStoplist(lines ...string) Stoplist {
	words := map[string]bool{}
	for _, line := range lines {
		for word := range strings.FieldsFuncSeq(Fold(line), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
			words[word] = true
		}
	}
	return Stoplist{words}
}

// Has reports whether a folded word is on the list.
func (s Stoplist) Has(word string) bool { return s.words[word] }

// String is the words in order, a space between two. Equal lists give equal strings.
func (s Stoplist) String() string { return strings.Join(slices.Sorted(maps.Keys(s.words)), " ") }
