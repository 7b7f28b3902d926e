package extract

import (
	"regexp"
	"slices"
	"strings"

	"webindex/pkg/page"
)

// survey is what is known of a whole page when its regions are judged.
type survey struct {
	*draft
	title  string
	marked bool // whether the page says where its content is
	main   span // the text that the page marks as its content; all of it if it marks none
	body   span // from the first to the last running text that lies in no region but content
}

// furniture gives the menus, page header and footer and controls of a draft, as merged spans.
func (d *draft) furniture(title string) []span {
	s := survey{draft: d, title: title}
	s.findMain()
	s.findBody()
	var judged []*region
	for i := range d.regions {
		if r := &d.regions[i]; s.isFurniture(r) {
			judged = append(judged, r)
		}
	}
	cuts := spansOf(judged)
	if list := s.contentAmong(judged, cuts); list != nil {
		cuts = spansOf(slices.DeleteFunc(judged, func(r *region) bool {
			return r.holds(list.span) || list.holds(r.span) && r.role != controlRole
		}))
	}
	return subtract(merge(append(cuts, s.unmarkedMenus(cuts)...)), merge(d.included))
}

func spansOf(regions []*region) []span {
	spans := make([]span, len(regions))
	for i, r := range regions {
		spans[i] = r.span
	}
	return merge(spans)
}

// findMain takes the main elements, else an article that holds most of the running text.
func (s *survey) findMain() {
	s.main = span{s.offset(), 0}
	for _, r := range s.regions {
		if r.role == mainRole {
			s.main = span{min(s.main.start, r.start), r.end}
		}
	}
	if s.marked = s.main.size() > 0; s.marked {
		return
	}
	s.main = span{0, s.offset()}
	for _, r := range s.regions {
		if r.role == articleRole && r.prose*2 > s.total.prose {
			s.main, s.marked = r.span, true
		}
	}
}

func (s *survey) findBody() {
	var suspects []*region
	for i := range s.regions {
		if r := &s.regions[i]; r.role > articleRole && !s.isBulk(r) {
			suspects = append(suspects, r)
		}
	}
	s.body = span{s.offset(), 0}
	suspect := cursor(spansOf(suspects))
	for _, l := range s.lines {
		if (l.prose > 0 || l.titles > 0) && !suspect.holds(l.span) {
			s.body = span{min(s.body.start, l.start), l.end}
		}
	}
}

// isBulk reports whether a region holds so much of the running text that its role must be a mistake.
func (s *survey) isBulk(r *region) bool {
	return r.prose*2 > s.total.prose && (r.prose > 1000 || r.titles > 0 && r.role != headerRole)
}

var copyrightNotice = regexp.MustCompile(`(?i)©|\bcopyright\b|all rights reserved`)

func (s *survey) isFurniture(r *region) bool {
	if r.role <= articleRole {
		return false
	}
	outside := r.end <= s.main.start || r.start >= s.main.end
	linkShare := r.linked * 100 / r.size()
	switch {
	case s.marked && r.holds(s.main):
		return false
	case !outside && (s.isBulk(r) || !r.closed && r.role < namedSidebar && linkShare < 50):
		return false
	case outside && r.role >= namedSidebar && s.isBulk(r):
		return false
	}
	inArticle, inContent := r.around&inArticle != 0 && !outside, r.around&(inMain|inArticle) != 0 && !outside
	amid := s.body.start < r.start && r.end < s.body.end
	switch r.role {
	case navRole, controlRole:
		return true
	case noscriptRole:
		return r.prose < 300
	case buttonRole:
		return r.size() <= 20 && r.around&inHeading == 0
	case headerRole:
		return !inContent && (r.around&inSection == 0 || outside) && (!amid || linkShare >= 50) && !s.headsPage(r)
	case footerRole:
		if inArticle || r.around&inSection != 0 && !outside {
			return false
		}
		return !inContent && !amid || linkShare >= 50 || copyrightNotice.Match(clip(s.words(r.span), 500))
	case asideRole:
		return outside || !inArticle && (linkShare >= 50 || !inContent && !amid && !r.amidText && r.around&inSection == 0)
	case hiddenRole:
		return outside || !inContent && (r.prose == 0 && !amid || linkShare >= 50)
	}
	if r.titles > 0 && (r.role != namedHeader || inContent || s.headsPage(r)) {
		return false
	}
	return outside || s.isNamedFurniture(r, linkShare, inContent || amid)
}

// isNamedFurniture judges a region by more than its name, since a restaurant
// has a menu, a book has sidebars and a table has a header.
func (s *survey) isNamedFurniture(r *region, linkShare int32, inContent bool) bool {
	plain := r.size() - r.linked
	switch r.role {
	case namedNav:
		return linkShare >= 50 || r.links > 0 && plain < 400 && (!inContent || r.prose == 0) || r.prose == 0 && r.end <= s.body.start
	case namedHeader:
		if inContent {
			return r.around&inArticle == 0 && linkShare >= 50 && r.links >= 3
		}
		return linkShare >= 50 || r.end <= s.body.start && (r.titles > 0 || s.total.titles > 0 || !s.hasHeading(r.span))
	case namedFooter:
		return linkShare >= 50 && r.around&inArticle == 0 || !inContent && r.start >= s.body.end && r.start > 0
	case namedSidebar:
		return r.around&inArticle == 0 && (linkShare >= 50 || !inContent && linkShare >= 25)
	case namedExtra:
		return linkShare >= 50
	}
	return linkShare >= 50 && (!inContent || r.links >= 3 && r.around&inArticle == 0)
}

func (s *survey) hasHeading(within span) bool {
	_, found := slices.BinarySearchFunc(s.sections, within, compareSection)
	return found
}

// headsPage reports whether a header holds the heading of this page, and not the name of its site.
func (s *survey) headsPage(r *region) bool {
	if r.titles == 0 || r.titles < s.total.titles {
		return false
	}
	first, _ := slices.BinarySearchFunc(s.sections, r.span, compareSection)
	next, _ := slices.BinarySearchFunc(s.sections, span{r.end, s.offset()}, compareSection)
	if next == len(s.sections) && !s.marked {
		return true
	}
	if next < len(s.sections) && s.isTitle(s.sections[next]) && r.prose == 0 {
		return false
	}
	return s.title == "" || slices.ContainsFunc(s.sections[first:min(next, first+3)], s.isTitle)
}

// isTitle reports whether a heading and the page's title say the same, but for what one of them adds.
func (s *survey) isTitle(section page.Section) bool {
	heading, title := strings.ToLower(string(s.text[section.Start:section.HeadingEnd])), strings.ToLower(s.title)
	return title != "" && (strings.Contains(title, heading) || strings.Contains(heading, title))
}

// contentAmong gives the region, judged furniture, that is in truth what the page
// is for, as the list is on a page of contents; or nil.
func (s *survey) contentAmong(judged []*region, cuts []span) *region {
	var kept, headings int32
	firstHeading := s.offset()
	cut := cursor(cuts)
	for _, l := range s.lines {
		if cut.holds(l.span) {
			continue
		}
		if kept += l.size(); l.heading {
			headings += l.size()
			firstHeading = min(firstHeading, l.start)
		}
	}
	var list *region
	for _, r := range judged {
		if s.main.holds(r.span) && r.role != noscriptRole && r.role != controlRole && r.role != buttonRole &&
			(r.start > firstHeading || kept == 0) && (list == nil || r.size() >= list.size()) {
			list = r
		}
	}
	if list == nil || kept == 0 {
		return list
	}
	if list.role == footerRole || list.role == namedFooter || list.linked*2 < list.size() {
		return nil
	}
	if kept == headings || list.links >= 5 && list.size() > 3*kept && (s.total.prose == 0 || list.around&(inMain|inArticle) != 0) {
		return list
	}
	return nil
}

func compareSection(section page.Section, within span) int {
	switch {
	case int32(section.Start) < within.start:
		return -1
	case int32(section.Start) >= within.end:
		return 1
	}
	return 0
}
