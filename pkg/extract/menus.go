package extract

import (
	"bytes"

	"webindex/pkg/extract/markup"
)

// The most bytes that an unmarked menu has.
const (
	shortLink   = 24 // in a link, on average
	longestMenu = 2000
)

func (l *line) isLinks() bool { return l.linked*10 >= l.size()*6 && l.size()-l.linked < proseLength }

// isBar reports whether a line is a row of links like "Home | About | Contact".
func (s *survey) isBar(l *line) bool {
	words := s.words(l.span)
	return l.links >= 2 && l.linked <= l.links*shortLink && l.size()-l.linked <= l.links*6 &&
		(bytes.ContainsAny(words, "|·•»›") || bytes.Contains(words, []byte("] [")))
}

// unmarkedMenus finds, among the lines that are not yet cut, links that stand
// apart from the content: outside the main element, or before or after the text.
func (s *survey) unmarkedMenus(cuts []span) (menus []span) {
	lines, cut := s.lines[:0], cursor(cuts)
	shared := int16(markup.MaxDepth)
	for _, l := range s.lines {
		if shared = min(shared, l.shared); !cut.holds(l.span) {
			l.shared, shared = shared, markup.MaxDepth
			lines = append(lines, l)
		}
	}
	first, last := s.content(lines)
	if first < 0 {
		return nil
	}
	after := s.afterContent(lines, first, last)
	for i := range lines {
		l := &lines[i]
		switch {
		case !s.main.holds(l.span):
			if l.isLinks() || s.isBar(l) {
				menus = append(menus, l.span)
			}
		case !s.marked && (i < first || i >= after) && l.isLinks(), (i < first || i > last) && s.isBar(l):
			menus = append(menus, l.span)
		}
	}
	return menus
}

// content gives the first and last line of a page's content, or -1 for a page that is a list of links.
// It starts at the first of the highest headings above its first running text, else at that text.
func (s *survey) content(lines []line) (first, last int) {
	first, last = -1, -1
	heading := -1
	for i := range lines {
		l := &lines[i]
		if !s.main.holds(l.span) {
			continue
		}
		if l.level > 0 && (heading < 0 || l.level < lines[heading].level || l.titles > 0) {
			heading = i
		}
		if l.titles > 0 || l.prose > 0 || s.total.prose == 0 && !l.isLinks() && !s.isBar(l) && (l.level > 0 || l.size() > shortLink) {
			if last = i; first < 0 {
				first = i
				if heading >= 0 {
					first = heading
				}
			}
		}
	}
	// Without a heading, text under many links is part of a list, or its footer.
	if first >= 0 && lines[first].level == 0 {
		var before, rest int32
		for i := range lines {
			if i < first && s.main.holds(lines[i].span) {
				before += lines[i].linked
			} else if i >= first {
				rest += lines[i].size() - lines[i].linked
			}
		}
		if before > min(2*rest, longestMenu) {
			return -1, -1
		}
	}
	return first, last
}

// afterContent gives the line from which the page has left the element that holds its
// content for nothing but a few short links, or else the number of lines.
func (s *survey) afterContent(lines []line, first, last int) int {
	container := lines[last].depth - 1
	for _, l := range lines[first+1 : last+1] {
		container = min(container, l.shared)
	}
	after := last + 1
	for after < len(lines) && lines[after].shared >= container {
		after++
	}
	var links, linked int32
	for _, l := range lines[after:] {
		if l.level > 0 {
			return len(lines)
		}
		links, linked = links+l.links, linked+l.linked
	}
	if linked > links*shortLink || linked > lines[last].end-lines[first].start {
		return len(lines)
	}
	return after
}
