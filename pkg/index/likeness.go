package index

import (
	"math"
	"math/bits"
	"strings"

	"github.com/zeebo/xxh3"

	"webindex/pkg/page"
)

// Likeness tells which pages say the same. It is zero for a file without text.
type Likeness struct {
	// Fingerprint is equal for pages with the same text.
	Fingerprint uint64
	// Topic is equal for pages whose titles differ at most in case and version numbers.
	Topic uint32
	// sketch has 4 bits of the least hash in each of 32 classes of the body's
	// three-word runs; two bodies agree in a class as often as they share runs. Zero for a short body.
	sketch [2]uint64
}

const (
	sketchClasses = 32
	// A shorter body has too few runs to judge by.
	leastSketchWords = 40
	// A body this long makes a page the same under any title.
	titlelessBody = 1000
	// Bodies that share 95% of their runs nearly always differ in no more classes than this, and those that share 70% seldom do.
	nearClasses = 5
)

// Near reports whether two pages are copies but for small changes. They must
// have the same topic, since distinct reference pages can share most of their words.
func (l *Likeness) Near(other *Likeness) bool {
	if l.Topic != other.Topic || l.sketch == [2]uint64{} || other.sketch == [2]uint64{} {
		return false
	}
	differing := 0
	for i := range l.sketch {
		x := l.sketch[i] ^ other.sketch[i]
		x |= x >> 2
		differing += bits.OnesCount64((x | x>>1) & 0x1111111111111111)
	}
	return differing <= nearClasses
}

// sketcher takes in a body's words, each as a hash.
type sketcher struct {
	least [sketchClasses]uint32
	run   uint64
	words int
}

func newSketcher() (s sketcher) {
	for i := range s.least {
		s.least[i] = math.MaxUint32
	}
	return s
}

func (s *sketcher) add(word uint32) {
	s.run = s.run<<22 + uint64(word) // the fourth word back is shifted out
	high, low := bits.Mul64(s.run, 0x9E3779B97F4A7C15)
	mixed := high ^ low
	class := &s.least[mixed>>59]
	*class = min(*class, uint32(mixed))
	s.words++
}

func (s *sketcher) likeness(text *page.Text) Likeness {
	if text.Empty() {
		return Likeness{}
	}
	l := Likeness{Fingerprint: xxh3.HashString(text.Body)}
	if len(text.Body) < titlelessBody {
		for _, field := range [...]string{text.Title, text.Description, text.Keywords} {
			l.Fingerprint = xxh3.HashStringSeed(field, l.Fingerprint)
		}
	}
	for word := range strings.FieldsSeq(strings.ToLower(text.Title)) {
		if !isVersion(word) {
			l.Topic = uint32(xxh3.HashStringSeed(word, uint64(l.Topic)))
		}
	}
	if s.words >= leastSketchWords {
		for class := range s.least {
			// An empty class borrows from the next, or short bodies would all agree in it.
			from := class
			for s.least[from%sketchClasses] == math.MaxUint32 && from < class+sketchClasses {
				from++
			}
			l.sketch[class/16] |= uint64(s.least[from%sketchClasses]&15) << (class % 16 * 4)
		}
	}
	return l
}

// isVersion knows v2 and 3.11, but not a bare number, which tells chapters and products apart.
func isVersion(word string) bool {
	word = strings.Trim(word, "()[],")
	number := strings.TrimPrefix(word, "v")
	return number != "" && strings.Trim(number, "0123456789.") == "" && !strings.HasSuffix(number, ".") &&
		(number != word || strings.Contains(number, "."))
}
