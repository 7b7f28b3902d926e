package index

import (
	"bytes"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"webindex/pkg/analysis"
)

// Finder looks up terms in all segments. It keeps its memory from call to call,
// and its first error; one goroutine uses it at a time.
type Finder struct {
	reader  *Reader
	entries scanner
	target  []byte
	forms   []form
}

// stemmed is what some stemmers, a bit for each, make of a word.
type stemmed struct {
	stem     string
	stemmers uint32
}

type form struct {
	word string
	kind byte
}

// Reset points the finder at a reader, and forgets any error.
func (f *Finder) Reset(r *Reader) { f.reader, f.entries = r, scanner{entry: f.entries.entry[:0]} }

// Err is the first failure since Reset. From then on nothing is found.
func (f *Finder) Err() error { return f.entries.err }

// seek moves to the first entry that starts with f.target, if there is one.
func (f *Finder) seek(s *segment) bool {
	return f.entries.seek(s, f.target) && bytes.HasPrefix(f.entries.entry, f.target)
}

func (f *Finder) next() bool { return f.entries.next() && bytes.HasPrefix(f.entries.entry, f.target) }

func (f *Finder) seekTerm(s *segment, term string) bool {
	f.target = append(append(f.target[:0], term...), 0)
	return f.seek(s)
}

func (f *Finder) list(term string, match Match) List {
	list := f.entries.list()
	list.Term, list.Match = term, match
	return list
}

// Key appends the lists of a key in the pages' own segments and, if linked, in those of their link text.
func (f *Finder) Key(lists []List, key Key, linked bool) []List {
	for _, s := range f.reader.segments {
		if (linked || s.family == Content) && f.seekTerm(s, string(key)) {
			lists = append(lists, f.list("", Exact))
		}
	}
	return lists
}

// Keys visits the lists of all keys that start with prefix, until visit gives false.
func (f *Finder) Keys(prefix Key, visit func(rest []byte, list List) bool) {
	for _, s := range f.reader.segments {
		f.target = append(f.target[:0], prefix...)
		for ok := s.family == Content && f.seek(s); ok; ok = f.next() {
			if key, _, _ := f.entries.split(); !visit(key[min(len(key), len(prefix)):], f.list("", Exact)) {
				return
			}
		}
	}
}

// Word appends the lists of a term, whole and as a part; and, if inflected, those of its other forms in each page's language.
func (f *Finder) Word(lists []List, term string, inflected bool) []List {
	stems := []stemmed{{stem: term}}
	if inflected {
		stems = f.reader.stemsOf(term)
	}
	for _, s := range f.reader.segments {
		f.forms = f.forms[:0]
		for i, stem := range stems {
			if i == 0 || stem.stemmers&s.stemmers != 0 {
				lists = f.scanStem(lists, s, term, stem)
			}
		}
		for _, form := range f.forms {
			if f.target = appendEntry(f.target[:0], form.word, form.kind); f.seek(s) {
				lists = append(lists, f.list(form.word, Variant))
			}
		}
	}
	return lists
}

// stemsOf gives a term itself, then its other stems in the index's languages.
// It remembers them, since a dozen stemmers take longer than the rest of a short query.
func (r *Reader) stemsOf(term string) []stemmed {
	slot := &r.stems[xxh3.HashString(term)%uint64(len(r.stems))]
	if known := slot.Load(); known != nil && (*known)[0].stem == term {
		return *known
	}
	stems := []stemmed{{stem: strings.Clone(term)}}
	for stemmer := range analysis.Stemmer(analysis.Stemmers) {
		if r.stemmers&(1<<stemmer) == 0 || !stemmer.Applies(term) {
			continue
		}
		stem := stemmer.Stem(stems[0].stem)
		at := slices.IndexFunc(stems, func(s stemmed) bool { return s.stem == stem })
		if at < 0 {
			at, stems = len(stems), append(stems, stemmed{stem: stem})
		}
		stems[at].stemmers |= 1 << stemmer
	}
	slot.Store(&stems)
	return stems
}

// scanStem reads the entries of one stem of term, or of term itself, and notes the forms that they lead to.
func (f *Finder) scanStem(lists []List, s *segment, term string, stem stemmed) []List {
	for ok := f.seekTerm(s, stem.stem); ok; ok = f.next() {
		text, kind, rest := f.entries.split()
		stemmer := analysis.Stemmer(kind &^ stemKind)
		wanted := kind != partKind && stem.stemmers&(1<<stemmer) != 0
		switch {
		case kind&stemKind != 0:
			if wanted {
				if word := formOf(text, rest); word != term {
					f.forms = append(f.forms, form{word, byte(stemmer)})
				}
			}
		case stem.stem == term && kind == partKind:
			lists = append(lists, f.list(term, Part))
		case stem.stem == term:
			lists = append(lists, f.list(term, Exact))
		case wanted && stemmer.Applies(stem.stem) && stemmer.Stem(stem.stem) == stem.stem:
			// A word that is its own stem has no entry to say so.
			lists = append(lists, f.list(stem.stem, Variant))
		}
	}
	return lists
}

// Prefixed visits the lists of the terms that start with prefix, at most limit in each segment, and reports whether that was all.
func (f *Finder) Prefixed(prefix string, limit int, visit func(term []byte, list List)) (all bool) {
	all = true
	for _, s := range f.reader.segments {
		f.target = append(f.target[:0], prefix...)
		for ok, left := f.seek(s), limit; ok; ok = f.next() {
			term, kind, _ := f.entries.split()
			if kind&stemKind != 0 {
				continue
			}
			if left--; left < 0 {
				all = false
				break
			}
			visit(term, f.list("", matchOf(kind)))
		}
	}
	return all
}

// matchOf tells how an entry with postings holds its own term.
func matchOf(kind byte) Match {
	if kind == partKind {
		return Part
	}
	return Exact
}
