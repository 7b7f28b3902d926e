package index

import (
	"math"
	"slices"
	"sort"
	"strings"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// chunkSize is about how much of a body is compressed together, and so inflated for one passage.
const chunkSize = 12 << 10

// Stored is a page as it is kept. Its record has, in package codec's forms:
//
//	URL, type, title, description, language
//	the offset at which excerpts start, and the position there; the body's first position
//	the outline, with its length: for each section, its position less the one before, and its heading's words × 8 + its level
//	the number of chunks, and for each: its first position less the one before, its number of
//	  sections, and, with its length, a zstd frame of a page.Text that has only
//	  a body, sections and marks, and in the first chunk the keywords; see also primer.go
//
// Chunks are cut between words and outside headings and marks. Link text is stored as a page with one link a line.
type Stored struct {
	URL  site.URL
	Type page.Type
	// Head is the page's text without its keywords, body, sections and marks.
	Head page.Text
	// BodyStart is the position of the body's first word, and ExcerptStart that of the first that an excerpt may show.
	BodyStart, ExcerptStart uint32

	outline []byte
	chunks  []chunk
	sample  []byte // the primer
}

type chunk struct {
	position uint32
	section  int // the number of sections before it
	frame    []byte
}

// Place is where a section starts, in positions.
type Place struct {
	Start, HeadingEnd uint32
	Level             uint8
}

// cut is where a chunk starts.
type cut struct {
	offset   int
	position uint32
}

// layout is what analysis learns about the positions of a page.
type layout struct {
	bodyStart, excerptStart uint32
	places                  []Place
	cuts                    []cut
}

// textWriter makes stored records.
type textWriter struct {
	deflater
	raw, frame []byte
	piece      page.Text
}

func (w *textWriter) append(b []byte, doc *Document, l *layout) []byte {
	text := doc.Text
	for _, field := range [...]string{string(doc.URL), string(doc.Type), text.Title, text.Description, string(text.Language)} {
		b = codec.AppendString(b, field)
	}
	b = codec.AppendUint(codec.AppendUint(codec.AppendUint(b, text.ExcerptStart), l.excerptStart), l.bodyStart)
	w.raw = w.raw[:0]
	position := uint32(0)
	for _, place := range l.places {
		w.raw = codec.AppendUint(codec.AppendUint(w.raw, place.Start-position), (place.HeadingEnd-place.Start)<<3|uint32(place.Level))
		position = place.Start
	}
	b = codec.AppendUint(codec.AppendString(b, w.raw), len(l.cuts))
	sections, marks := text.Sections, text.Marks
	position = 0
	for i, cut := range l.cuts {
		start, end := uint32(cut.offset), uint32(math.MaxUint32)
		if i+1 < len(l.cuts) {
			end = uint32(l.cuts[i+1].offset)
		}
		w.piece = page.Text{Body: text.Body[start:min(int(end), len(text.Body))], Sections: w.piece.Sections[:0], Marks: w.piece.Marks[:0]}
		if i == 0 {
			w.piece.Keywords = text.Keywords
		}
		for ; len(sections) > 0 && sections[0].Start < end; sections = sections[1:] {
			s := sections[0]
			s.Start, s.HeadingEnd = s.Start-start, s.HeadingEnd-start
			w.piece.Sections = append(w.piece.Sections, s)
		}
		for ; len(marks) > 0 && marks[0].Start < end; marks = marks[1:] {
			w.piece.Marks = append(w.piece.Marks, page.Mark{Start: marks[0].Start - start, End: marks[0].End - start, Kind: marks[0].Kind})
		}
		w.raw = w.piece.Append(w.raw[:0])
		w.frame = w.encoder.EncodeAll(w.raw, w.frame[:0])
		b = codec.AppendString(codec.AppendUint(codec.AppendUint(b, cut.position-position), len(w.piece.Sections)), w.frame)
		position = cut.position
	}
	return b
}

func decodeStored(record, sample []byte) (*Stored, error) {
	d := codec.NewDecoder(record)
	s := &Stored{URL: site.URL(d.Text()), Type: page.Type(d.Text()), sample: sample}
	s.Head = page.Text{Title: d.Text(), Description: d.Text(), Language: page.Language(d.Text()), ExcerptStart: uint32(d.Uint())}
	s.ExcerptStart, s.BodyStart, s.outline = uint32(d.Uint()), uint32(d.Uint()), d.Bytes()
	s.chunks = make([]chunk, d.Count())
	position, section := uint32(0), 0
	for i := range s.chunks {
		position += uint32(d.Uint())
		sections := d.UpTo(len(s.outline))
		s.chunks[i], section = chunk{position, section, d.Bytes()}, section+sections
	}
	if d.Err() != nil || len(s.chunks) == 0 {
		return nil, damaged("a page's stored text cannot be read")
	}
	return s, nil
}

// Outline appends the places of the page's sections.
func (s *Stored) Outline(places []Place) []Place {
	position := uint32(0)
	for rest := s.outline; len(rest) > 0; {
		var step, heading uint64
		step, rest = uvarint(rest)
		heading, rest = uvarint(rest)
		position += uint32(step)
		places = append(places, Place{position, position + uint32(heading>>3), uint8(heading & 7)})
	}
	return places
}

// Piece is a stretch of a page's body, with its sections and marks.
type Piece struct {
	page.Text
	Position uint32 // of its first word
	Section  int    // the number of sections before it
}

// PieceAt inflates the piece that holds a position.
func (s *Stored) PieceAt(position uint32) (*Piece, error) {
	return s.piece(max(0, sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].position > position })-1))
}

// PieceOf inflates the piece in which a section starts.
func (s *Stored) PieceOf(section int) (*Piece, error) {
	return s.piece(max(0, sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].section > section })-1))
}

func (s *Stored) piece(number int) (*Piece, error) {
	f := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	chunk := s.chunks[number]
	raw, err := f.inflateChunk(chunk.frame, s.sample)
	piece, d := &Piece{Position: chunk.position, Section: chunk.section}, codec.NewDecoder(raw)
	if piece.Decode(d); err != nil || d.Err() != nil {
		return nil, damaged("the stored text of %s cannot be read", s.URL)
	}
	return piece, nil
}

// Text inflates the whole page.
func (s *Stored) Text() (*page.Text, error) {
	text := s.Head
	var body strings.Builder
	for number := range s.chunks {
		piece, err := s.piece(number)
		if err != nil {
			return nil, err
		}
		start := uint32(body.Len())
		for i := range piece.Sections {
			piece.Sections[i].Start += start
			piece.Sections[i].HeadingEnd += start
		}
		text.Sections, text.Marks = append(text.Sections, piece.Sections...), slices.Grow(text.Marks, len(piece.Marks))
		for _, m := range piece.Marks {
			text.Marks = append(text.Marks, page.Mark{Start: m.Start + start, End: m.End + start, Kind: m.Kind})
		}
		text.Keywords += piece.Keywords
		body.WriteString(piece.Body)
	}
	if text.Body = body.String(); int(text.ExcerptStart) > len(text.Body) {
		return nil, damaged("the stored text of %s is cut short", s.URL)
	}
	return &text, nil
}
