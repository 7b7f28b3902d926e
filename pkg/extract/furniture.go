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

// standing is where a region lies in its page.
type standing struct {
	outside   bool // of the content that the page marks
	inArticle bool
	inSection bool // or in an article
	inContent bool // that the page marks
	amid      bool // with running text or the page's heading on both sides
	isLinks   bool // for half or more
}

func (s *survey) standingOf(r *region) standing {
	outside := r.end <= s.main.start || r.start >= s.main.end
	in := func(parts state) bool { return !outside && r.around&parts != 0 }
	return standing{
		outside: outside, inArticle: in(inArticle), inSection: in(inArticle | inSection), inContent: in(inArticle | inMain),
		amid: s.body.start < r.start && r.end < s.body.end, isLinks: r.linked*2 >= r.size(),
	}
}

func (s *survey) isFurniture(r *region) bool {
	at, named := s.standingOf(r), r.role >= namedSidebar
	// A wrapper, or an element whose end tag is missing, holds the content whatever its role.
	swallows := s.marked && r.holds(s.main) || s.isBulk(r) && (named || !at.outside) || !r.closed && !named && !at.outside && !at.isLinks
	if r.role <= articleRole || swallows {
		return false
	}
	switch r.role {
	case navRole, controlRole:
		return true
	case noscriptRole: // a long one is the page as crawlers are meant to read it
		return r.prose < 300
	case buttonRole: // a long one is the question of an accordion
		return r.size() <= shortLink && r.around&inHeading == 0
	case headerRole:
		return !at.inContent && !at.inSection && (!at.amid || at.isLinks) && !s.headsPage(r)
	case footerRole:
		return !at.inSection && (!at.inContent && !at.amid || at.isLinks || copyrightNotice.Match(clip(s.words(r.span), 500)))
	case asideRole:
		return at.outside || !at.inSection && (at.isLinks && r.links >= 3 || !at.inContent && !at.amid && !r.amidText)
	case hiddenRole: // within the content it is a tab, or an answer that a click unfolds
		return at.outside || !at.inContent && (r.prose == 0 && !at.amid || at.isLinks)
	}
	if r.titles > 0 && (r.role != namedHeader || at.inContent || s.headsPage(r)) {
		return false
	}
	return at.outside || s.isNamedFurniture(r, at)
}

// isNamedFurniture judges a region by more than its name, since a restaurant
// has a menu, a book has sidebars and a table has a header.
func (s *survey) isNamedFurniture(r *region, at standing) bool {
	within, before, after := at.inContent || at.amid, r.end <= s.body.start, r.start >= s.body.end && r.start > 0
	isMenu := at.isLinks && (!within || r.links >= 3 && !at.inArticle)
	switch r.role {
	case namedNav:
		return at.isLinks || r.links > 0 && r.size()-r.linked < 400 && (!within || r.prose == 0) || r.prose == 0 && before
	case namedHeader:
		return isMenu || !within && before && (s.total.titles > 0 || !s.hasHeading(r.span))
	case namedFooter:
		return at.isLinks && !at.inArticle || !within && after
	case namedSidebar:
		return !at.inArticle && (at.isLinks || !within && r.linked*4 >= r.size())
	case namedExtra:
		return at.isLinks
	}
	return isMenu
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
		if kept += l.size(); l.level > 0 {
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
