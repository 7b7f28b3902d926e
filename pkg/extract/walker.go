package extract

import (
	"bytes"

	"golang.org/x/net/html/atom"

	"webindex/pkg/extract/markup"
	"webindex/pkg/page"
)

// state is what the open elements mean for the text within them.
type state uint16

const (
	unseen state = 1 << iota
	deselected
	preformatted
	emphasised
	inLink     // to anywhere
	inPageLink // to another page
	inHeading
	inMain
	inArticle
	inSection
)

// frame is an open element.
type frame struct {
	*markup.Element
	state      state
	role       role
	start      int32
	before     tally
	mention    int32 // counted from 1, if the element is a link to another page
	language   []byte
	included   bool
	paragraphs bool // whether a child of it has been a paragraph
}

// walker reads an HTML document's tokens into a draft, its metadata and its links.
type walker struct {
	draft
	walk
	rules     linkRules
	tokenizer markup.Tokenizer
	nesting   markup.Nesting
	unescaper markup.Unescaper
	roles     roleMemory
	frames    []frame // frames[0] is the document
	labels    writer  // the text of links that show none
	scratch   writer
}

// walk is the part of walker that starts afresh with each page.
type walk struct {
	metadata
	selected     selection
	line         line // the one being written; its tally is the draft's at its start
	heading      heading
	id           []byte // the last one since the last word
	fragment     []byte // that the open link leads to on this page
	exclusions   int    // open exclude_index comments
	excerptFound bool
	marking      bool // whether the last mark may grow
}

func (w *walker) reset() {
	w.draft.reset()
	w.labels.reset()
	w.walk = walk{}
}

func (w *walker) read(s source, selected selection) {
	w.reset()
	w.selected = selected
	w.frames = append(w.frames[:0], frame{Element: &markup.Element{}})
	w.applySelection(selected[documentOffset], w.top())
	w.nesting.Reset(s.syntax)
	w.tokenizer.Reset(s.text, s.syntax)
	var t markup.Token
	var a markup.Attributes
	for w.tokenizer.Next(&t) {
		switch t.Kind {
		case markup.StartTag:
			w.startTag(&t, &a)
		case markup.EndTag:
			w.endTag(&t)
		case markup.Comment:
			w.comment(t.Data)
		default:
			w.characters(&t)
		}
	}
	w.nesting.Reset(s.syntax)
	w.unwind(0, nil)
	w.endLine()
	if w.top().included {
		w.included = []span{{0, w.offset()}}
	}
}

func (w *walker) top() *frame { return &w.frames[len(w.frames)-1] }

// silent reports whether text at this point is not indexed.
func (w *walker) silent() bool { return w.top().state&(unseen|deselected) != 0 || w.exclusions > 0 }

func (w *walker) startTag(t *markup.Token, a *markup.Attributes) {
	if t.Is(markup.Phrase) && w.selected == nil {
		// Most tags are of this kind, and only an anchor on one matters.
		if bytes.Contains(t.Data, []byte("id=")) {
			a.Read(t)
			w.noteID(a.ID)
		}
		return
	}
	a.Read(t)
	w.unwind(w.nesting.Imply(t), nil)
	parent := w.top()
	if t.Atom == atom.Br && parent.state&inHeading != 0 {
		w.breakWord()
	} else if t.Is(markup.Block) && parent.state&unseen == 0 {
		w.endLine()
	}
	f := frame{Element: t.Element, state: parent.state, start: w.offset(), before: w.total, language: a.Lang}
	if w.selected != nil {
		w.applySelection(w.selected[t.Offset], &f)
	}
	if t.Is(markup.Unseen) {
		f.state |= unseen
	} else if t.Is(markup.Emphasis) {
		f.state |= emphasised
	}
	if t.Is(markup.Linking) {
		w.link(t, a, &f)
	}
	w.element(t, a, &f)
	if w.nesting.Open(t) {
		w.frames = append(w.frames, f)
	} else {
		w.close(&f, true)
	}
}

// element applies what a start tag means for the text and the metadata.
func (w *walker) element(t *markup.Token, a *markup.Attributes, f *frame) {
	if w.rules.templates > 0 {
		return
	}
	shown := f.state&(unseen|deselected) == 0 && w.exclusions == 0
	switch t.Atom {
	case atom.Html, atom.Body:
		w.setLanguage(a.Lang, declared)
		return
	case atom.Meta:
		w.meta(a, shown)
		return
	case atom.Link:
		return
	case atom.Script:
		w.scripts = true
	case atom.Frameset:
		w.frameset = true
	case atom.Video, atom.Audio, atom.Embed, atom.Object, atom.Iframe, atom.Input:
		w.media = true
		w.breakWord()
	case atom.Img, atom.Image:
		w.media = w.media || !w.rules.noscript
		if w.breakWord(); shown && !w.isPermalink(a.Alt) {
			w.visible(w.unescaper.Value(a.Alt))
			w.breakWord()
		}
	case atom.Pre, atom.Listing, atom.Xmp, atom.Plaintext:
		f.state |= preformatted
	case atom.A:
		if a.ID == nil {
			a.ID = a.Name
		}
	}
	if !shown {
		return
	}
	if t.Is(markup.Heading) || t.Atom == atom.Dt {
		f.state |= inHeading
		w.startHeading(t, a.ID)
	} else if !t.Is(markup.Void | markup.Phrase) {
		w.assignRole(t, a, f)
	}
	w.noteID(a.ID)
}

func (w *walker) link(t *markup.Token, a *markup.Attributes, f *frame) {
	linked := w.rules.startTag(t, a)
	if t.Atom == atom.A && a.Href != nil {
		f.state |= inLink
		w.fragment = nil
		if len(a.Href) > 0 && a.Href[0] == '#' {
			w.fragment = a.Href[1:]
		}
		if linked {
			f.state |= inPageLink
		}
		w.total.links++
		w.marking = false
	}
	if !linked {
		return
	}
	m := &w.rules.mentions[len(w.rules.mentions)-1]
	m.text = span{f.start, f.start}
	if w.silent() || f.state&deselected != 0 {
		m.flags |= page.Navigation
		return
	}
	f.mention = int32(len(w.rules.mentions))
	label := a.Alt
	if len(label) == 0 {
		label = a.Label
	}
	if len(label) > 0 {
		w.labels.breakWord()
		m.label.start = int32(w.labels.write(clip(w.unescaper.Value(label), maxLinkText)))
		m.label.end = int32(len(w.labels.text))
	}
}

func (w *walker) endTag(t *markup.Token) {
	if t.Is(markup.Phrase) && w.selected == nil {
		return
	}
	w.rules.endTag(t)
	w.unwind(w.nesting.End(t), t.Element)
	// A browser reads a stray </p> as <p></p>, and </br> as <br>.
	if (t.Atom == atom.P || t.Atom == atom.Br) && w.top().state&unseen == 0 {
		w.endLine()
	}
}

// unwind closes the frames of the elements that have ended, by the end tag of
// the given element if there was one. See markup.Nesting.End for lifted.
func (w *walker) unwind(lifted int, by *markup.Element) {
	for len(w.frames)-1 > w.nesting.Depth() {
		f := w.top()
		if f.Is(markup.Block) && f.state&unseen == 0 {
			w.endLine()
		}
		w.frames = w.frames[:len(w.frames)-1]
		w.line.shared = min(w.line.shared, int16(len(w.frames)-1))
		w.close(f, f.Element == by)
	}
	if lifted > 0 && lifted < len(w.frames) {
		f := &w.frames[lifted]
		w.endMention(f)
		gone := f.state &^ w.frames[lifted-1].state & (inLink | inPageLink | emphasised)
		for i := lifted; i < len(w.frames); i++ {
			w.frames[i].state &^= gone
		}
	}
}

func (w *walker) close(f *frame, byOwnTag bool) {
	whole := span{f.start, w.offset()}
	w.endMention(f)
	if f.state&inHeading != 0 && w.top().state&inHeading == 0 {
		w.heading = heading{}
	}
	if f.state&deselected != 0 {
		w.breakWord()
	}
	if whole.size() == 0 {
		return
	}
	if f.Atom == atom.P {
		w.top().paragraphs = true
	}
	if f.language != nil {
		w.weighLanguage(f.language, whole.size())
	}
	if f.included {
		w.included = append(w.included, whole)
	}
	if f.role != noRole && len(w.regions) < maxRegions {
		parent := w.top()
		w.regions = append(w.regions, region{span: whole, tally: w.total.minus(f.before), role: f.role, around: parent.state,
			closed: byOwnTag, amidText: parent.paragraphs && len(w.frames) > 1})
	}
}

func (w *walker) endMention(f *frame) {
	if f.mention > 0 {
		w.rules.mentions[f.mention-1].text.end = w.offset()
		f.mention = 0
	}
}
