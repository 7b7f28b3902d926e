package extract

import (
	"bytes"

	"webindex/pkg/page"
)

// linkSummary is what the mentions of one target come to.
type linkSummary struct {
	rank        uint8 // of the best mention; 0 before the first
	flags       page.LinkFlags
	first, last int32 // of the mentions of that rank, counted from 1
}

// rank orders mentions by what they confer: links in the text before those in
// menus, and both before those that the page does not vouch for.
func rank(flags page.LinkFlags) uint8 {
	r := uint8(6)
	if flags&page.NoFollow != 0 {
		r = 2
	} else if flags&page.Unendorsed != 0 {
		r = 4
	}
	if flags&page.Navigation != 0 {
		r--
	}
	return r
}

// linkLister turns mentions into a page's links, reusing its buffers.
type linkLister struct {
	summaries []linkSummary
	next      []int32 // for each mention, the next of the same target and rank
	texts     []byte
	ends      []int
}

// list gives one link for each target, with the flags and the distinct texts of its best mentions.
func (l *linkLister) list(w *walker, cuts []span) []page.Link {
	rules := &w.rules
	if len(rules.targets) == 0 {
		return nil
	}
	l.summarise(rules, cuts)
	l.texts, l.ends = l.texts[:0], l.ends[:0]
	for _, s := range l.summaries {
		start := len(l.texts)
		for i := s.first; i > 0 && len(l.texts)-start < maxLinkText; i = l.next[i-1] {
			m := &rules.mentions[i-1]
			text := w.words(m.text)
			if len(text) == 0 {
				text = w.labels.text[m.label.start:m.label.end]
			}
			l.addText(start, text)
		}
		l.ends = append(l.ends, len(l.texts))
	}
	links, texts, start := make([]page.Link, len(rules.targets)), string(l.texts), 0
	for i, target := range rules.targets {
		links[i] = page.Link{URL: target, Text: texts[start:l.ends[i]], Flags: l.summaries[i].flags}
		if start = l.ends[i]; rules.noFollow {
			links[i].Flags |= page.NoFollow
		}
	}
	return links
}

func (l *linkLister) summarise(rules *linkRules, cuts []span) {
	l.summaries = append(l.summaries[:0], make([]linkSummary, len(rules.targets))...)
	l.next = append(l.next[:0], make([]int32, len(rules.mentions))...)
	cut := cursor(cuts)
	for i, m := range rules.mentions {
		if m.text.size() == 0 { // a link without text is cut only with the words on both its sides
			m.text = span{m.text.start - 1, m.text.end + 1}
		}
		if m.flags&page.Navigation == 0 && cut.holds(m.text) {
			m.flags |= page.Navigation
		}
		s, number := &l.summaries[m.target], int32(i+1)
		frame := (s.flags | m.flags) & page.Frame
		if r := rank(m.flags); r > s.rank {
			*s = linkSummary{r, m.flags, number, number}
		} else if r == s.rank {
			l.next[s.last-1], s.last = number, number
		}
		s.flags |= frame
	}
}

// addText adds one line to the link text that begins at start, unless that has it already or is full.
func (l *linkLister) addText(start int, text []byte) {
	have := l.texts[start:]
	if len(have) == 0 {
		text = clipWords(text, maxLinkText)
	} else if len(have)+1+len(text) > maxLinkText || len(text) == 0 {
		return
	} else {
		for line := range bytes.SplitSeq(have, []byte("\n")) {
			if bytes.Equal(line, text) {
				return
			}
		}
		l.texts = append(l.texts, '\n')
	}
	l.texts = append(l.texts, text...)
	for added := l.texts[len(l.texts)-len(text):]; ; {
		feed := bytes.IndexByte(added, '\n')
		if feed < 0 {
			return
		}
		added[feed] = ' '
	}
}
