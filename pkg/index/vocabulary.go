package index

import (
	"math/bits"
	"strings"

	"github.com/zeebo/xxh3"

	"webindex/pkg/analysis"
)

// vocabulary remembers how each span of text splits into terms, so that all
// but a span's first occurrence in a segment cost one look-up in a hash table.
type vocabulary struct {
	stoplist analysis.Stoplist
	spans    interned // the text of each span, with its stemmer
	terms    interned // dictionary entries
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
	gapWidth        = 8
)

// keyTag stands for the stemmer of a span that is a Key.
const keyTag = analysis.Stemmers

func (v *vocabulary) reset() {
	v.spans.reset()
	v.terms.reset()
	v.spans.intern("", keyTag)
	v.facts, v.uses = append(v.facts[:0], spanFacts{0, gapWidth}, spanFacts{}), v.uses[:0]
}

func (v *vocabulary) usesOf(span spanID) []use {
	return v.uses[v.facts[span].firstUse:v.facts[span+1].firstUse]
}

// span gives the id of a span of text, and a hash of it.
func (v *vocabulary) span(text string, stemmer analysis.Stemmer) (spanID, uint32) {
	id, hash, added := v.spans.intern(text, byte(stemmer))
	if added {
		v.learn(text, stemmer)
	}
	return spanID(id), hash
}

func (v *vocabulary) learn(text string, stemmer analysis.Stemmer) {
	var width int
	v.tokens, width = analysis.Split(v.tokens[:0], text)
	for i, token := range v.tokens {
		term, kind := token.Term(text), byte(analysis.NoStemmer)
		if term == "" || term[0] < firstWordByte || v.stoplist.Has(term) {
			continue
		}
		// Phrases find a character within a run by its pairs, so it needs no more than a part does.
		inner := token.Role == analysis.Character && i > 0 && i+1 < len(v.tokens) && v.tokens[i-1].Role == analysis.Pair && v.tokens[i+1].Role == analysis.Pair
		if inner || token.Role == analysis.Part {
			kind = partKind
		} else if stemmer.Applies(term) {
			kind = byte(stemmer)
		}
		id, _, _ := v.terms.intern(term, kind)
		v.uses = append(v.uses, use{id, uint16(token.Position), token.Role == analysis.Word || token.Role == analysis.Character})
	}
	v.closeSpan(width)
}

func (v *vocabulary) closeSpan(width int) {
	v.facts[len(v.facts)-1].width = uint32(width)
	v.facts = append(v.facts, spanFacts{firstUse: uint32(len(v.uses))})
}

// key gives the id of a span that takes no position and has the key as its only term.
func (v *vocabulary) key(key Key) spanID {
	id, _, added := v.spans.intern(string(key), keyTag)
	if added {
		term, _, _ := v.terms.intern(strings.ReplaceAll(string(key), "\x00", ""), byte(analysis.NoStemmer))
		v.uses = append(v.uses, use{term: term})
		v.closeSpan(0)
	}
	return spanID(id)
}

// name is what the stoplist's Name gives, from remembered spans.
func (v *vocabulary) name(text string, stemmer analysis.Stemmer) (name analysis.Name) {
	for start, end := analysis.NextSpan(text, 0); start < end; start, end = analysis.NextSpan(text, end) {
		span, _ := v.span(text[start:end], stemmer)
		for _, u := range v.usesOf(span) {
			if u.named {
				term, _ := v.terms.at(u.term)
				name = name.Add(string(term))
			}
		}
	}
	return name
}

// interned numbers pairs of a string and a tag. It holds no pointers for the
// collector to follow, and most look-ups touch one slot and nothing else.
type interned struct {
	slots []slot
	ends  []uint32
	bytes []byte // each string, then its tag
}

type slot struct {
	// head is a short string itself, or a hash of a longer one.
	head uint64
	// rest is the length, up to 255, and the tag; 0 in an empty slot.
	rest uint32
	id   uint32
}

const firstSlots = 1 << 10

func (t *interned) reset() {
	if t.slots == nil {
		t.slots = make([]slot, firstSlots)
	}
	clear(t.slots)
	t.ends, t.bytes = append(t.ends[:0], 0), t.bytes[:0]
}

func (t *interned) len() int { return len(t.ends) - 1 }

func (t *interned) at(id uint32) ([]byte, byte) {
	end := t.ends[id+1] - 1
	return t.bytes[t.ends[id]:end], t.bytes[end]
}

// hash leaves out the tag, so that it is the same for a word in any language.
func (s slot) hash() uint32 {
	high, low := bits.Mul64(s.head^0xA0761D6478BD642F, 0xE7037ED1A0B428DB)
	return uint32(high ^ low)
}

func (s slot) home() uint32 { return s.hash() + s.rest&0xff*0x9E3779B1 }

func (t *interned) intern(text string, tag byte) (id, hash uint32, added bool) {
	wanted := slot{rest: 1<<16 | uint32(min(len(text), 255))<<8 | uint32(tag)}
	switch n := len(text); {
	case n > 8:
		wanted.head = xxh3.HashString(text)
	case n >= 4:
		wanted.head = uint64(load32(text)) | uint64(load32(text[n-4:]))<<32
	case n > 0:
		wanted.head = uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
	}
	mask := uint32(len(t.slots) - 1)
	at := wanted.home() & mask
	for ; t.slots[at].rest != 0; at = (at + 1) & mask {
		if s := &t.slots[at]; s.head == wanted.head && s.rest == wanted.rest {
			if len(text) > 8 {
				if known, _ := t.at(s.id); string(known) != text {
					continue
				}
			}
			return s.id, wanted.hash(), false
		}
	}
	wanted.id = uint32(t.len())
	t.slots[at] = wanted
	t.bytes = append(append(t.bytes, text...), tag)
	if t.ends = append(t.ends, uint32(len(t.bytes))); 3*t.len() > 2*len(t.slots) {
		t.grow()
	}
	return wanted.id, wanted.hash(), true
}

func load32(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

func (t *interned) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.rest != 0 {
			at := s.home() & mask
			for t.slots[at].rest != 0 {
				at = (at + 1) & mask
			}
			t.slots[at] = s
		}
	}
}
