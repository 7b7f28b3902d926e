// Package webgen answers: what does a web of a million pages look like? It makes
// each page from its number when it is asked for, so the web takes no disk.
package webgen

import (
	"math"
	"strings"
)

// dice is a SplitMix64 generator: it costs nothing to seed, which every page and link does.
type dice uint64

// The streams of numbers, which one page's or word's number seeds apart.
const (
	letterStream = iota + 1
	successorStream
	titleStream
	bodyStream
	linkStream
	queryStream
)

func seeded(stream, number int) dice {
	d := dice(stream<<56 ^ number)
	return dice(d.next())
}

func (d *dice) next() uint64 {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (d *dice) below(n int) int { return int(d.next() >> 32 * uint64(n) >> 32) }

// fraction is in (0, 1].
func (d *dice) fraction() float64 { return float64(d.next()>>11+1) / (1 << 53) }

func (d *dice) normal() float64 {
	return math.Sqrt(-2*math.Log(d.fraction())) * math.Cos(2*math.Pi*d.fraction())
}

// word is a rank in the vocabulary. As in real text, frequency falls as 1/rank
// through the core and as 1/rank² beyond it, so the vocabulary keeps growing
// with the square root of the text: to over a million words for a million pages.
type word uint32

const (
	coreWords = 1 << 14
	rarestOdd = 1 << 16 // the rarest word's rank, in units of coreWords
	tailOdds  = 11      // one word in so many is beyond the core
)

// commonest are English, so that stop lists and stemmers meet what they know.
var commonest = strings.Fields(`the of and to a in is for that with on as it by this be are or from at an not you can
	was will have if all which but has one when use more your new their other also each time only may first about page`)

// coreQuantiles maps a uniform number to a core word.
var coreQuantiles = func() []uint16 {
	const shift = 1.2 // gives the commonest word its share of English, about 6%
	quantiles := make([]uint16, 1<<18)
	for i := range quantiles {
		quantiles[i] = uint16(shift * (math.Pow(coreWords/shift+1, float64(i)/float64(len(quantiles))) - 1))
	}
	return quantiles
}()

func (d *dice) word() word {
	if n := d.next(); n>>32%tailOdds != 0 {
		return word(coreQuantiles[n%(1<<18)])
	}
	return word(coreWords * min(1/d.fraction(), rarestOdd))
}

// topic is a word that can be a page's subject.
func (d *dice) topic() word {
	for {
		if w := d.word(); w >= 200 {
			return w
		}
	}
}

// successor is the word that likes to follow w, which makes phrases recur.
func (w word) successor() word {
	d := seeded(successorStream, int(w))
	return d.word()
}

var coreSpellings = func() []string {
	spellings := make([]string, coreWords)
	for w := copy(spellings, commonest); w < coreWords; w++ {
		spellings[w] = string(word(w).invent(nil))
	}
	return spellings
}()

func (w word) append(text []byte) []byte {
	if w < coreWords {
		return append(text, coreSpellings[w]...)
	}
	return w.invent(text)
}

func (w word) String() string { return string(w.append(nil)) }

var endings = []string{"", "", "", "", "", "", "n", "r", "t", "l", "s", "s", "d", "ng", "tion", "ly"}

// invent spells a word that can be said aloud; rarer words are longer.
func (w word) invent(text []byte) []byte {
	const consonants, vowels = "bcdfghklmnprstvw", "aeioaeiu"
	d := seeded(letterStream, int(w))
	bits, syllables := d.next(), 2
	if w >= 1000 {
		syllables++
	}
	if w >= coreWords {
		syllables += d.below(2)
	}
	for range syllables {
		text = append(text, consonants[bits&15], vowels[bits>>4&7])
		bits >>= 7
	}
	return append(text, endings[bits&15]...)
}

func appendWords(text []byte, words []word) []byte {
	for i, w := range words {
		if i > 0 {
			text = append(text, ' ')
		}
		text = w.append(text)
	}
	return text
}
