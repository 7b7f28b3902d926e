package webgen

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Kind is a kind of query.
type Kind string

// The kinds.
const (
	Words   Kind = "words"             // one to four words of a page, none among the commonest
	Phrases Kind = "phrases"           // two or three words in a row, without their quotes
	Common  Kind = "very common words" // two or three of the hundred commonest
	Prefix  Kind = "prefixes"          // a word, and the start of another
	Typos   Kind = "typos"
	OnSite  Kind = "words on one site"
)

// Kinds lists them all.
var Kinds = []Kind{Words, Phrases, Common, Prefix, Typos, OnSite}

// Queries draws n queries from the pages as they are before any edit.
func (w *Web) Queries(kind Kind, n int) []string {
	queries := make([]string, n)
	for i := range queries {
		d := seeded(queryStream, slices.Index(Kinds, kind)<<32|i)
		queries[i] = w.query(kind, &d)
	}
	if kind == Typos {
		return Misspell(queries)
	}
	return queries
}

func (w *Web) query(kind Kind, d *dice) string {
	page := d.below(w.Pages)
	words := body(page, 0)
	run := func(words []word, length int) string {
		length = min(length, len(words))
		start := d.below(len(words) - length + 1)
		return string(appendWords(nil, words[start:start+length]))
	}
	topics, titled := subject(page)
	content := slices.DeleteFunc(slices.Concat(words, topics[:titled]), func(w word) bool { return int(w) < len(commonest) })
	switch kind {
	case Phrases:
		return run(words, 2+d.below(2))
	case Common:
		return string(appendWords(nil, []word{word(d.below(100)), word(d.below(100)), word(d.below(100))}[d.below(2):]))
	case Prefix:
		return run(content, 1) + " " + run(content, 1)[:3+d.below(2)] + "*"
	case OnSite:
		return run(content, 1+d.below(2)) + " site:" + w.Root(page/w.SitePages())
	}
	return run(content, 1+d.below(4))
}

var longWord, anyWord = regexp.MustCompile(`[A-Za-z]{4,}`), regexp.MustCompile(`[A-Za-z]{2,}`)

// Misspell puts one seeded typo in each query: a letter dropped, added, replaced or
// swapped with the next, anywhere in a word of four letters or more if there is one.
func Misspell(queries []string) []string {
	random := rand.New(rand.NewPCG(1, 2))
	misspelt := slices.Clone(queries)
	for i, query := range queries {
		words := longWord.FindAllStringIndex(query, -1)
		if words == nil {
			words = anyWord.FindAllStringIndex(query, -1)
		}
		for words != nil && strings.EqualFold(misspelt[i], query) {
			span := words[random.IntN(len(words))]
			at := span[0] + random.IntN(span[1]-span[0])
			letter := string(rune('a' + random.IntN(26)))
			if query[at] < 'a' {
				letter = strings.ToUpper(letter)
			}
			before, after := query[:at], query[at+1:]
			switch edit := random.IntN(4); {
			case edit == 0:
				misspelt[i] = before + after
			case edit == 1:
				misspelt[i] = before + query[at:at+1] + letter + after
			case edit == 2:
				misspelt[i] = before + letter + after
			case at+1 < span[1]:
				misspelt[i] = before + after[:1] + query[at:at+1] + after[1:]
			}
		}
	}
	return misspelt
}
