package index

import (
	"math"
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"webindex/pkg/analysis"
	"webindex/pkg/page"
)

const (
	// MaxWords is how many words of a page are indexed. All of its text is stored.
	MaxWords = 2_000_000
	// maxOccurrences is above the count of any term on one page.
	maxOccurrences = 1 << 26
	fieldBits      = 4
)

// builder gathers the pages of one future segment: their stored records, and their words as a stream of spans.
type builder struct {
	family Family
	vocabulary
	text   *textWriter
	stream []uint32 // span << fieldBits | field
	pages  []builtPage
	bytes  int // of stored records

	// The page being read.
	stemmer  analysis.Stemmer
	position uint32
	layout   layout
	keys     []Key
	record   []byte
}

type builtPage struct {
	draft      *draft
	start, end int // in the stream
	length     uint32
	details    Details
}

func (b *builder) reset() {
	b.vocabulary.reset()
	clear(b.pages)
	b.stream, b.pages, b.bytes = b.stream[:0], b.pages[:0], 0
}

// load weighs what the builder holds, in words: a new span or term costs the memory of several.
func (b *builder) load() int {
	return len(b.stream) + b.bytes/8 + len(b.uses) + 6*b.termCount() + b.headings.used
}

// reserve makes room for a page. The stream grows in few and large steps, to leave little garbage.
func (b *builder) reserve(words, limit int) {
	if need := len(b.stream) + words; need > cap(b.stream) {
		b.stream = append(make([]uint32, 0, max(need, min(8*need, limit))), b.stream...)
	}
}

func (b *builder) emit(span spanID, width uint32, field Field) {
	b.stream = append(b.stream, uint32(span)<<fieldBits|uint32(field))
	b.position += width
}

// add reads a page, and gives its stored record and its number of words.
func (b *builder) add(d *draft, doc *Document) (record []byte, words int) {
	text, built := doc.Text, builtPage{draft: d, start: len(b.stream)}
	b.stemmer, b.position = analysis.StemmerFor(text.Language), 0
	b.addField(text.Title, Title)
	b.addLabels(text.Title, Title)
	built.details.TitleEnd = b.position
	b.addField(URLWords(doc.URL.Target()), URL)
	built.details.URLEnd = b.position
	b.addField(text.Description, Meta)
	b.addField(text.Keywords, Meta)
	sketch := b.addBody(text)
	built.length = b.position - b.layout.bodyStart

	b.keys = append(b.keys[:0], EveryPage)
	if b.family == Content {
		built.details.Likeness = sketch.likeness(text)
		b.keys = append(keysOf(b.keys, doc), TwinKey(built.details.Fingerprint))
	} else {
		for line := range strings.SplitSeq(text.Body, "\n") {
			b.addLabels(line, Body)
		}
	}
	for _, key := range b.keys {
		b.emit(b.key(key), 0, Body)
	}
	b.emit(gap, gapWidth, Body)
	built.end = len(b.stream)
	b.record = b.text.append(b.record[:0], doc, &b.layout)
	b.pages, b.bytes = append(b.pages, built), b.bytes+len(b.record)
	return append([]byte(nil), b.record...), int(built.length)
}

// URLWords is the text by which a URL's path and query are found. It lacks the ending of a web page, which every page of a site has.
func URLWords(target string) string {
	if plain, err := url.PathUnescape(target); err == nil {
		target = strings.ToValidUTF8(plain, " ")
	}
	if ending := path.Ext(target); ending == ".html" || ending == ".htm" || ending == ".xhtml" {
		return strings.TrimSuffix(target, ending)
	}
	return target
}

func (b *builder) addField(text string, field Field) {
	limit := b.position + MaxWords/100
	for span := range b.spansOf(text, b.stemmer) {
		if b.emit(span.id, span.width, field); b.position >= limit {
			break
		}
	}
	b.emit(gap, gapWidth, field)
}

func (b *builder) addLabels(text string, field Field) {
	for _, key := range b.labelsOf(text, b.stemmer) {
		b.emit(key, 0, field)
	}
}

// addBody emits the body's words, and lays out its sections and chunks.
func (b *builder) addBody(text *page.Text) sketcher {
	l, body, sketch := &b.layout, text.Body, newSketcher()
	*l = layout{bodyStart: b.position, places: l.places[:0], cuts: append(l.cuts[:0], cut{0, b.position})}
	walk := bodyWalk{builder: b, text: text, sections: text.Sections, marks: text.Marks}
	field, change, limit := Body, 0, b.position+MaxWords
	nextCut := chunkSize
	for span := range b.spansOf(body, b.stemmer) {
		start, end := span.start, span.end
		if start >= change {
			field, change = walk.advance(start)
		}
		here, before := field, byte('\n')
		if start > 0 {
			before = body[start-1]
		}
		if start >= nextCut && (before == '\n' || start >= nextCut+chunkSize/2) && walk.outside(start) {
			l.cuts, nextCut = append(l.cuts, cut{start, b.position}), start+chunkSize
		}
		if before == '\n' && field == Body && !opensSentence(body, start, end) {
			here = Lead
		}
		b.emit(span.id, span.width, here)
		if sketch.add(span.hash); b.position >= limit {
			break
		}
	}
	walk.advance(math.MaxInt)
	return sketch
}

// opensSentence reports whether a block's first word is an ordinary one with a capital, and another word follows.
// Any other first word is likely what the block is about, as in a table of functions or a list of options.
func opensSentence(body string, start, end int) bool {
	capital := func(r rune) bool { return r == '_' || unicode.IsUpper(r) }
	first, size := utf8.DecodeRuneInString(body[start:])
	rest := strings.TrimLeft(body[end:], " ,")
	next, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsUpper(first) && !strings.ContainsFunc(body[min(start+size, end):end], capital) && unicode.IsLetter(next)
}

// bodyWalk follows a body's sections and marks as its words go by.
type bodyWalk struct {
	*builder
	text      *page.Text
	sections  []page.Section // those whose headings have not ended
	marks     []page.Mark
	inHeading bool
	nameEnd   int // of the current heading, before any parameters
	excerpted bool
}

// advance gives the field of a word at an offset, and the next offset at which something changes.
func (w *bodyWalk) advance(offset int) (field Field, change int) {
	field, change = Body, math.MaxInt
	if excerpt := int(w.text.ExcerptStart); offset < excerpt {
		change = excerpt
	} else if !w.excerpted {
		w.layout.excerptStart, w.excerpted = w.position, true
	}
	for len(w.marks) > 0 && int(w.marks[0].End) <= offset {
		w.marks = w.marks[1:]
	}
	if len(w.marks) > 0 {
		if m := w.marks[0]; offset < int(m.Start) {
			change = min(change, int(m.Start))
		} else if field, change = Emphasis, min(change, int(m.End)); m.Kind == page.LinkMark {
			field = OwnLink
		}
	}
	for ; len(w.sections) > 0; w.sections, w.inHeading = w.sections[1:], false {
		s := w.sections[0]
		if offset < int(s.Start) {
			return field, min(change, int(s.Start))
		}
		if !w.inHeading {
			w.enter(s, field == OwnLink)
		}
		if offset < w.nameEnd && field != OwnLink {
			return headingField(s), min(change, w.nameEnd)
		} else if offset < int(s.HeadingEnd) {
			return field, min(change, int(s.HeadingEnd))
		}
		w.layout.places[len(w.layout.places)-1].HeadingEnd = w.position
	}
	return field, change
}

// enter starts a section. A heading that is a link, as in a table of contents, names another page and not this one.
func (w *bodyWalk) enter(s page.Section, linked bool) {
	heading := w.text.Body[s.Start:s.HeadingEnd]
	w.inHeading, w.nameEnd = true, int(s.HeadingEnd)
	if open := strings.IndexByte(heading, '('); open > 0 && (s.Level == page.TermLevel || heading[open-1] != ' ') {
		w.nameEnd = int(s.Start) + open
	}
	w.layout.places = append(w.layout.places, Place{Start: w.position, Level: s.Level})
	if (!linked || w.marks[0].End < s.HeadingEnd) && w.position < MaxWords {
		w.addLabels(heading, headingField(s))
	}
}

// outside reports whether no heading or mark runs across the offset of the current word.
func (w *bodyWalk) outside(offset int) bool {
	return (len(w.sections) == 0 || int(w.sections[0].Start) >= offset) && (len(w.marks) == 0 || int(w.marks[0].Start) >= offset)
}

func headingField(s page.Section) Field {
	switch s.Level {
	case 1:
		return Headline
	case page.TermLevel:
		return Term
	}
	return Heading
}
