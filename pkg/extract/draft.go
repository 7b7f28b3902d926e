package extract

import (
	"bytes"
	"cmp"
	"slices"

	"webindex/pkg/page"
)

// span is a run of a draft's text. It includes the separator before its first word.
type span struct{ start, end int32 }

func (s span) size() int32 { return s.end - s.start }

func (s span) holds(inner span) bool { return s.start <= inner.start && inner.end <= s.end }

// tally counts what a run of text is made of.
type tally struct {
	links  int32
	linked int32 // bytes of link text
	prose  int32 // bytes in lines of running text
	titles int32 // h1 headings that are not links
}

func (t tally) minus(earlier tally) tally {
	return tally{t.links - earlier.links, t.linked - earlier.linked, t.prose - earlier.prose, t.titles - earlier.titles}
}

// line is the text between two block boundaries.
type line struct {
	span
	tally
	depth  int16 // of its element
	shared int16 // depth of the innermost element that holds the previous line too
	level  uint8 // of the section that it heads, or 0
}

// draft is all the text of a page, before its menus are cut.
type draft struct {
	writer
	lines        []line
	regions      []region // in the order in which they end
	sections     []page.Section
	marks        []page.Mark
	total        tally
	excerptStart int32
	included     []span
}

func (d *draft) reset() {
	d.writer.reset()
	*d = draft{writer: d.writer, lines: d.lines[:0], regions: d.regions[:0], sections: d.sections[:0], marks: d.marks[:0]}
}

func (d *draft) offset() int32 { return int32(len(d.text)) }

// words gives a span's text without the separator before it.
func (d *draft) words(s span) []byte {
	b := d.text[s.start:s.end]
	if len(b) > 0 && b[0] <= ' ' {
		return b[1:]
	}
	return b
}

// merge sorts spans and joins those that touch.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start <= merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else if s.size() > 0 {
			merged = append(merged, s)
		}
	}
	return merged
}

// subtract takes the holes out of the spans. Both are merged.
func subtract(spans, holes []span) []span {
	if len(holes) == 0 {
		return spans
	}
	var rest []span
	for _, s := range spans {
		for len(holes) > 0 && holes[0].start < s.end {
			hole := holes[0]
			if hole.start > s.start {
				rest = append(rest, span{s.start, hole.start})
			}
			if s.start = max(s.start, hole.end); hole.end >= s.end {
				break
			}
			holes = holes[1:]
		}
		if s.size() > 0 {
			rest = append(rest, s)
		}
	}
	return rest
}

// cursor tells of spans, asked in order, whether one of the merged spans holds them.
type cursor []span

func (c *cursor) holds(s span) bool {
	for len(*c) > 0 && (*c)[0].end < s.end {
		*c = (*c)[1:]
	}
	return len(*c) > 0 && (*c)[0].holds(s)
}

// piece is a span that is kept, without a separator at either end, and its offset in the body.
type piece struct {
	span
	to int32
}

// mover gives the offsets in the body of offsets in the draft, asked in order.
type mover struct {
	pieces []piece
	size   int32
}

// start moves an offset that was cut to the next word that is kept.
func (m *mover) start(offset uint32) uint32 {
	for len(m.pieces) > 0 && m.pieces[0].end <= int32(offset) {
		m.pieces = m.pieces[1:]
	}
	if len(m.pieces) == 0 {
		return uint32(m.size)
	}
	return uint32(m.pieces[0].to + max(0, int32(offset)-m.pieces[0].start))
}

// end moves an offset that was cut to the previous word that is kept, if the last start lies there.
func (m *mover) end(offset uint32) uint32 {
	for len(m.pieces) > 1 && m.pieces[1].start < int32(offset) {
		m.pieces = m.pieces[1:]
	}
	if len(m.pieces) == 0 || m.pieces[0].start >= int32(offset) {
		return 0
	}
	return uint32(m.pieces[0].to + min(int32(offset), m.pieces[0].end) - m.pieces[0].start)
}

// finish sets the text's body, sections, marks and excerpt start to what the cuts leave. It spoils the draft.
func (d *draft) finish(cuts []span, text *page.Text) {
	var pieces []piece
	size, previous := int32(0), int32(0)
	for _, s := range subtract([]span{{0, d.offset()}}, cuts) {
		if s.start = s.end - int32(len(d.words(s))); s.size() == 0 {
			continue
		}
		if size > 0 {
			separator := byte(' ')
			if bytes.IndexByte(d.text[previous:s.start], '\n') >= 0 {
				separator = '\n'
			}
			d.text[size] = separator
			size++
		}
		pieces = append(pieces, piece{s, size})
		size += int32(copy(d.text[size:], d.text[s.start:s.end]))
		previous = s.end
	}
	text.Body = string(d.text[:size])

	m := mover{pieces, size}
	if text.ExcerptStart = m.start(uint32(d.excerptStart)); text.ExcerptStart == uint32(size) {
		text.ExcerptStart = 0
	} else if d.text[text.ExcerptStart] <= ' ' {
		text.ExcerptStart++
	}
	m = mover{pieces, size}
	marks := d.marks[:0]
	for _, mark := range d.marks {
		if mark.Start, mark.End = m.start(mark.Start), m.end(mark.End); mark.Start < mark.End {
			marks = append(marks, mark)
		}
	}
	m = mover{pieces, size}
	sections := d.sections[:0]
	for _, s := range d.sections {
		if len(cuts) == 0 { // a PDF's page starts a section that has no heading
			sections = append(sections, s)
		} else if s.Start, s.HeadingEnd = m.start(s.Start), m.end(s.HeadingEnd); s.Start < s.HeadingEnd {
			sections = append(sections, s)
		}
	}
	inheritAnchors(sections)
	text.Marks, text.Sections = append([]page.Mark(nil), marks...), append([]page.Section(nil), sections...)
}

// inheritAnchors gives a section without an anchor that of the section around it.
func inheritAnchors(sections []page.Section) {
	var anchors [page.TermLevel + 1]string
	for i := range sections {
		s := &sections[i]
		s.Anchor = cmp.Or(s.Anchor, anchors[s.Level-1])
		for level := s.Level; level <= page.TermLevel; level++ {
			anchors[level] = s.Anchor
		}
	}
}
