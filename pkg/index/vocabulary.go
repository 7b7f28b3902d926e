package index

import (
	"iter"
	"strings"

	"github.com/zeebo/xxh3"

	"webindex/pkg/analysis"
)

// vocabulary remembers how each span of text splits into terms, so that all
// but a span's first occurrence in a segment cost one look-up in a hash table.
type vocabulary struct {
	stoplist analysis.Stoplist
	spans    hashTable // by text and stemmer; a slot has the spanID, and a width and a hash as its note
	termIDs  hashTable // by term and kind; a slot has the term's id, and for a Key its spanID as its note
	// Term i is terms[termEnds[i]:termEnds[i+1]], which ends in its kind.
	terms    []byte
	termEnds []uint32
	// The uses of span i are uses[facts[i].firstUse:facts[i+1].firstUse].
	facts []spanFacts
	uses  []use

	headings hashTable // by text; a slot has the start and the end of its keys in labels
	labels   []spanID

	// The span being learnt: its tokens, their terms with their kinds, and where each lies in those.
	tokens []analysis.Token
	folded []byte
	found  []hashedSpan
}

type spanID uint32

type spanFacts struct{ firstUse, width uint32 }

// use is a term of a span.
type use struct {
	term  uint32
	step  uint16 // its position in the span
	named bool   // whether it counts towards an analysis.Name
}

// gap is a span without terms that keeps phrases from running from one field into the next.
const (
	gap      spanID = 0
	gapWidth uint32 = 8
)

const (
	widthBits = 12 // a span has fewer positions than bytes
	stopped   = noTerm
)

func (v *vocabulary) reset() {
	v.spans.reset()
	v.termIDs.reset()
	v.headings.reset()
	v.labels = v.labels[:0]
	v.terms, v.termEnds = v.terms[:0], append(v.termEnds[:0], 0)
	v.facts, v.uses = append(v.facts[:0], spanFacts{0, gapWidth}, spanFacts{}), v.uses[:0]
}

func (v *vocabulary) spanCount() int { return len(v.facts) - 1 }
func (v *vocabulary) termCount() int { return len(v.termEnds) - 1 }

func (v *vocabulary) term(id uint32) (term []byte, kind byte) {
	end := v.termEnds[id+1] - 1
	return v.terms[v.termEnds[id]:end], v.terms[end]
}

// addTerm takes a term that ends in its kind.
func (v *vocabulary) addTerm(term []byte) uint32 {
	v.terms = append(v.terms, term...)
	v.termEnds = append(v.termEnds, uint32(len(v.terms)))
	return uint32(v.termCount() - 1)
}

func (v *vocabulary) usesOf(span spanID) []use {
	return v.uses[v.facts[span].firstUse:v.facts[span+1].firstUse]
}

type hashedSpan struct {
	start, end int
	hash       uint64
}

// knownSpan is a span of a text, with the positions that it takes and a hash that is the same in every language and run.
type knownSpan struct {
	start, end  int
	id          spanID
	width, hash uint32
}

// spansOf gives a text's spans, and learns the new ones.
func (v *vocabulary) spansOf(text string, stemmer analysis.Stemmer) iter.Seq[knownSpan] {
	return func(yield func(knownSpan) bool) {
		var ahead [32]hashedSpan
		for start, end := analysis.NextSpan(text, 0); start < end; {
			n := 0
			for ; n < len(ahead) && start < end; start, end = analysis.NextSpan(text, end) {
				ahead[n] = hashedSpan{start, end, hashOf(text[start:end], byte(stemmer))}
				n++
			}
			v.spans.warm(ahead[:n])
			for _, span := range ahead[:n] {
				s, added := v.spans.find(span.hash)
				if added {
					v.learn(s, text[span.start:span.end], stemmer)
				}
				if !yield(knownSpan{span.start, span.end, spanID(s.id), s.note & (1<<widthBits - 1), s.note >> widthBits}) {
					return
				}
			}
		}
	}
}

func (v *vocabulary) learn(span *slot, text string, stemmer analysis.Stemmer) {
	var width int
	v.tokens, width = analysis.Split(v.tokens[:0], text)
	span.id, span.note = uint32(v.spanCount()), uint32(xxh3.HashString(text))<<widthBits|uint32(width)
	v.folded, v.found = v.folded[:0], v.found[:0]
	for i, token := range v.tokens {
		start := len(v.folded)
		v.folded = token.AppendTerm(v.folded, text)
		term, kind := v.folded[start:], byte(analysis.NoStemmer)
		// Phrases find a character within a run by its pairs, so it needs no more than a part does.
		inner := token.Role == analysis.Character && i > 0 && i+1 < len(v.tokens) && v.tokens[i-1].Role == analysis.Pair && v.tokens[i+1].Role == analysis.Pair
		if inner || token.Role == analysis.Part {
			kind = partKind
		} else if stemmer.Applies(string(term)) {
			kind = byte(stemmer)
		}
		v.folded = append(v.folded, kind)
		v.found = append(v.found, hashedSpan{start, len(v.folded), hashOfTerm(v.folded[start:])})
	}
	v.termIDs.warm(v.found)
	for i, found := range v.found {
		term := v.folded[found.start:found.end]
		if len(term) == 1 || term[0] < firstWordByte {
			continue
		}
		s, added := v.termIDs.find(found.hash)
		if added {
			if s.id = stopped; !v.stoplist.Has(string(term[:len(term)-1])) {
				s.id = v.addTerm(term)
			}
		}
		if token := v.tokens[i]; s.id != stopped {
			v.uses = append(v.uses, use{s.id, uint16(token.Position), token.Role == analysis.Word || token.Role == analysis.Character})
		}
	}
	v.closeSpan(width)
}

func (v *vocabulary) closeSpan(width int) {
	v.facts[len(v.facts)-1].width = uint32(width)
	v.facts = append(v.facts, spanFacts{firstUse: uint32(len(v.uses))})
}

// key gives the id of a span that takes no position and has the key as its only term.
func (v *vocabulary) key(key Key) spanID {
	v.folded = append(append(v.folded[:0], strings.ReplaceAll(string(key), "\x00", "")...), byte(analysis.NoStemmer))
	s, added := v.termIDs.find(hashOfTerm(v.folded))
	if added {
		s.id, s.note = v.addTerm(v.folded), uint32(v.spanCount())
		v.uses = append(v.uses, use{term: s.id})
		v.closeSpan(0)
	}
	return spanID(s.note)
}

// labelsOf gives the keys of the labels of a title, heading or link text. Many of those repeat, so they are remembered too.
func (v *vocabulary) labelsOf(heading string, stemmer analysis.Stemmer) []spanID {
	s, added := v.headings.find(hashOf(heading, 0))
	if added {
		s.id = uint32(len(v.labels))
		for label := range analysis.Labels(heading) {
			if name := v.name(label, stemmer); name != 0 {
				v.labels = append(v.labels, v.key(NameKey(name)))
			}
		}
		s.note = uint32(len(v.labels))
	}
	return v.labels[s.id:s.note]
}

// name is what the stoplist's Name gives, from remembered spans.
func (v *vocabulary) name(text string, stemmer analysis.Stemmer) (name analysis.Name) {
	for span := range v.spansOf(text, stemmer) {
		for _, u := range v.usesOf(span.id) {
			if u.named {
				term, _ := v.term(u.term)
				name = name.Add(string(term))
			}
		}
	}
	return name
}
