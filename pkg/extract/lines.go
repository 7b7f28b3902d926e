package extract

import (
	"bytes"
	"net/url"
	"regexp"

	"golang.org/x/net/html/atom"

	"webindex/pkg/extract/markup"
	"webindex/pkg/page"
)

// proseLength is the number of bytes outside links from which a line counts as running text.
const proseLength = 80

// heading is an open heading or term. Its first line starts a section.
type heading struct {
	level  uint8 // 0 if none is open, or its first line has passed
	anchor []byte
	own    bool // the anchor is the element's own id
}

func (w *walker) startHeading(t *markup.Token, id []byte) {
	w.heading = heading{level: page.TermLevel, anchor: id, own: len(id) > 0}
	if t.Atom != atom.Dt {
		w.heading.level = t.Name[1] - '0'
	}
	if !w.heading.own {
		w.heading.anchor = w.id
	}
}

// noteID remembers an anchor for the open heading, or for one that follows with no word between.
func (w *walker) noteID(id []byte) {
	if len(id) == 0 {
		return
	}
	w.id = id
	if w.heading.level > 0 && w.heading.anchor == nil {
		w.heading.anchor = id
	}
}

// isPermalink reports whether text is the mere sign on a link to this place.
// Such a link in a heading names its anchor.
func (w *walker) isPermalink(text []byte) bool {
	if w.fragment == nil || len(text) > 16 || w.top().state&inLink == 0 {
		return false
	}
	switch string(bytes.TrimSpace(text)) {
	case "¶", "§", "#", "🔗", "⚓", "↩", "\uf0c1":
		if w.heading.level > 0 && !w.heading.own {
			if anchor, err := url.PathUnescape(string(w.fragment)); err == nil && anchor != "" {
				w.heading.anchor = []byte(anchor)
			}
		}
		return true
	}
	return false
}

// endLine is a block boundary.
func (w *walker) endLine() {
	w.breakLine()
	w.marking = false
	l := w.line
	if l.end = w.offset(); l.size() == 0 {
		return
	}
	linked := w.total.linked - l.linked
	if w.heading.level > 0 && w.addSection(l.span, linked) {
		l.level = w.heading.level
	}
	w.heading = heading{}
	if plain := l.size() - linked; l.level == 0 && plain >= proseLength && plain > linked {
		w.total.prose += plain
	}
	l.tally, l.depth = w.total.minus(l.tally), int16(len(w.frames)-1)
	if len(w.lines) < maxLines {
		w.lines = append(w.lines, l)
	}
	w.line = line{span: span{start: l.end}, tally: w.total, shared: l.depth}
}

// addSection starts a section at the open heading's line. A term that is a link,
// as in a table of contents, or a label such as "Returns:", defines nothing.
func (w *walker) addSection(s span, linked int32) bool {
	h, words := w.heading, w.words(s)
	isLink := linked*10 > s.size()*7
	if len(words) > maxHeading || len(w.sections) == maxSections ||
		h.level == page.TermLevel && !h.own && (isLink || h.anchor == nil && words[len(words)-1] == ':') {
		return false
	}
	if h.level == 1 && !isLink {
		w.total.titles++
	}
	section := page.Section{Start: uint32(int(s.end) - len(words)), HeadingEnd: uint32(s.end), Level: h.level}
	if len(h.anchor) <= maxAnchor {
		section.Anchor = w.scratch.field(w.unescaper.Value(h.anchor), maxAnchor)
	}
	w.sections = append(w.sections, section)
	return true
}

var exclusionComment = regexp.MustCompile(`(?i)^<!--[\s/-]*exclude_index_(?:(start)|end)[\s/-]*--!?>$`)

func (w *walker) comment(data []byte) {
	w.rules.comment(data)
	if bytes.IndexByte(data, '_') < 0 {
		return
	}
	if found := exclusionComment.FindSubmatch(data); found != nil {
		if w.breakWord(); found[1] != nil {
			w.exclusions++
		} else if w.exclusions > 0 {
			w.exclusions--
		}
	}
}

func (w *walker) characters(t *markup.Token) {
	top, text := w.top(), t.Data
	if w.silent() {
		w.unseenText(top, text)
		return
	}
	if len(text) == 1 && (text[0] == '\n' || text[0] == ' ') {
		w.breakWord()
		return
	}
	if t.Kind == markup.Text {
		text = w.unescaper.Text(text)
	}
	switch {
	case top.state&preformatted != 0:
		paragraphs(text, func(piece []byte, first bool) {
			if !first {
				w.endLine()
			}
			w.visible(piece)
		})
	case !w.isPermalink(text):
		w.visible(text)
	}
}

// visible adds text that a reader sees.
func (w *walker) visible(text []byte) {
	before := w.offset()
	start, end := uint32(w.write(text)), uint32(w.offset())
	if start == end {
		return
	}
	w.id = nil
	state := w.top().state
	// A heading often links to itself; a term without an anchor that links within the page is an entry of its contents.
	entry := w.heading.level == page.TermLevel && w.heading.anchor == nil
	if state&inPageLink != 0 || state&inLink != 0 && (state&inHeading == 0 || entry) {
		w.total.linked += int32(end) - before
	}
	kind := page.EmphasisMark
	if state&inPageLink != 0 {
		kind = page.LinkMark
	}
	switch last := len(w.marks) - 1; {
	case state&(inPageLink|emphasised) == 0:
		w.marking = false
	case w.marking && w.marks[last].Kind == kind:
		w.marks[last].End = end
	default:
		if w.marking = len(w.marks) < maxMarks; w.marking {
			w.marks = append(w.marks, page.Mark{Start: start, End: end, Kind: kind})
		}
	}
}
