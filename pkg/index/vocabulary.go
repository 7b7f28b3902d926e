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
	facts  []spanFacts
	uses   []use
	tokens []analysis.Token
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
	v.terms, v.termEnds = v.terms[:0], append(v.termEnds[:0], 0)
	v.facts, v.uses = append(v.facts[:0], spanFacts{0, gapWidth}, spanFacts{}), v.uses[:0]
}

func (v *vocabulary) spanCount() int { return len(v.facts) - 1 }
func (v *vocabulary) termCount() int { return len(v.termEnds) - 1 }

func (v *vocabulary) term(id uint32) (term []byte, kind byte) {
	end := v.termEnds[id+1] - 1
	return v.terms[v.termEnds[id]:end], v.terms[end]
}

func (v *vocabulary) addTerm(term string, kind byte) uint32 {
	v.terms = append(append(v.terms, term...), kind)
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
	for i, token := range v.tokens {
		term, kind := token.Term(text), byte(analysis.NoStemmer)
		if term == "" || term[0] < firstWordByte {
			continue
		}
		// Phrases find a character within a run by its pairs, so it needs no more than a part does.
		inner := token.Role == analysis.Character && i > 0 && i+1 < len(v.tokens) && v.tokens[i-1].Role == analysis.Pair && v.tokens[i+1].Role == analysis.Pair
		if inner || token.Role == analysis.Part {
			kind = partKind
		} else if stemmer.Applies(term) {
			kind = byte(stemmer)
		}
		s, added := v.termIDs.find(hashOf(term, kind))
		if added {
			if s.id = stopped; !v.stoplist.Has(term) {
				s.id = v.addTerm(term, kind)
			}
		}
		if s.id != stopped {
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
	term, kind := strings.ReplaceAll(string(key), "\x00", ""), byte(analysis.NoStemmer)
	s, added := v.termIDs.find(hashOf(term, kind))
	if added {
		s.id, s.note = v.addTerm(term, kind), uint32(v.spanCount())
		v.uses = append(v.uses, use{term: s.id})
		v.closeSpan(0)
	}
	return spanID(s.note)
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
