package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// place is what follows site: — a domain, or the start of a URL.
type place struct {
	url    site.URL
	domain bool
}

func parsePlace(typed string) (place, error) {
	text := strings.TrimSuffix(strings.TrimLeft(strings.TrimSpace(typed), "*."), "*")
	u, err := site.Parse(text)
	return place{u, !strings.Contains(text, "/") && u.Host() == u.Hostname() && u.Target() == "/"}, err
}

// pageSet is the pages of some lists of keys, and some more by id.
type pageSet struct {
	lists []index.List
	ids   []index.PageID // in order
}

func (s *search) keySet(keys ...index.Key) (set pageSet) {
	for _, key := range keys {
		set.lists = s.finder.Key(set.lists, key, false)
	}
	return set
}

// placeSet finds the pages at a place. A path that names a folder means that folder and none of its
// neighbours, with or without its slash; any other path is the start of the URLs that are meant.
func (s *search) placeSet(p place) pageSet {
	if p.domain {
		return s.keySet(index.DomainKey(p.url.Hostname()))
	}
	folder := site.URL(strings.TrimSuffix(string(p.url), "/") + "/")
	if p.url.Target() == p.url.Path() {
		member := strings.HasPrefix(string(p.url[len(p.url.Parent()):]), "~")
		if set := s.folderSet(folder); folder == p.url || member || len(set.lists)+len(set.ids) > 0 {
			set.lists = s.finder.Key(set.lists, index.URLKey(folder[:len(folder)-1]), false)
			return set
		}
	}
	return s.prefixSet(p.url)
}

func (s *search) folderSet(folder site.URL) pageSet {
	if strings.Count(folder.Path(), "/") > index.MaxFolderDepth {
		return s.prefixSet(folder)
	}
	return s.keySet(index.FolderKey(folder))
}

func (s *search) prefixSet(start site.URL) (set pageSet) {
	s.finder.Keys(index.URLKey(start), func(_ []byte, list index.List) bool {
		s.pagesIn(list, func(id index.PageID, _ *index.Row) bool {
			set.ids = append(set.ids, id)
			return true
		})
		return !s.failed()
	})
	slices.Sort(set.ids)
	return set
}

// inAny holds for the pages of any of the sets.
func (s *search) inAny(sets ...pageSet) *node {
	var lists []index.List
	var listed []*node
	for _, set := range sets {
		if lists = append(lists, set.lists...); len(set.ids) > 0 {
			listed = append(listed, newNode(node{kind: idsNode, ids: set.ids, cost: len(set.ids)}))
		}
	}
	return anyOf(append(listed, leaf(s.newWord(keyWord, lists)))...)
}

// spellings lists the URLs that someone who gives u may mean, likeliest first.
func spellings(u site.URL) []site.URL {
	if u.Target() != u.Path() {
		return []site.URL{u}
	}
	bare := site.URL(strings.TrimSuffix(string(u), "/"))
	if name := u[len(u.Parent()):]; name == "index.html" || name == "index.htm" {
		return []site.URL{u, u.Parent()}
	} else if bare == u {
		return []site.URL{u, u + "/", u + "/index.html"}
	}
	return []site.URL{u, u + "index.html", u + "index.htm", bare}
}

// pageAt finds the page at a URL in any spelling, if it passes a filter.
func (s *search) pageAt(u site.URL, filter *node) (site.URL, index.PageID, bool) {
	for _, spelled := range spellings(u) {
		if id, found := s.first(allOf(s.inAny(s.keySet(index.URLKey(spelled))), filter)); found {
			return spelled, id, true
		}
	}
	return "", 0, false
}

var typeAliases = map[page.Type]page.Type{"htm": page.HTML, "xhtml": page.HTML, "text": page.Plain, "markdown": page.Markdown}

func (s *search) typeSet(typed string) pageSet {
	t := page.Type(strings.TrimPrefix(strings.ToLower(typed), "."))
	if alias, ok := typeAliases[t]; ok {
		t = alias
	}
	return s.keySet(index.TypeKey(t))
}

func (s *search) languageSet(typed string) pageSet {
	primary, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(typed), "_", "-"), "-")
	return s.keySet(index.LanguageKey(page.Language(primary)))
}

// filter makes the condition that an operator such as site: states.
func (s *search) filter(it *item) *node {
	switch it.operator {
	case filetypeOperator:
		return s.inAny(s.typeSet(it.text))
	case langOperator:
		return s.inAny(s.languageSet(it.text))
	case siteOperator:
		p, err := parsePlace(it.text)
		if err != nil {
			s.notify("site: takes a host, a domain or the start of a URL, like site:docs.example.org/guide/.")
			return nothing()
		}
		return s.inAny(s.placeSet(p))
	}
	for _, layout := range []string{"2006-1-2", "2006-1", "2006"} {
		if day, err := time.Parse(layout, strings.ReplaceAll(it.text, "/", "-")); err == nil {
			after, seconds := it.operator == afterOperator, day.Unix()
			return rowsWhere(func(row *index.Row) bool { return row.Modified != 0 && int64(row.Modified) >= seconds == after })
		}
	}
	s.notify(fmt.Sprintf("%[1]s: takes a date like %[1]s:2024-05-17, and was left out.", it.operator))
	return nil
}

// readFilters looks up what the request confines itself to, apart from its text.
func (s *search) readFilters() error {
	r := &s.request
	if len(r.Sites) > MaxWords {
		return fmt.Errorf("%w: it names more than %d sites", ErrRequest, MaxWords)
	}
	var sites []pageSet
	for _, typed := range r.Sites {
		p, err := parsePlace(typed)
		if err != nil {
			return fmt.Errorf("%w: the site %w", ErrRequest, err)
		}
		sites = append(sites, s.placeSet(p))
	}
	if sites != nil {
		s.filters = append(s.filters, sites)
	}
	if r.Type != "" {
		s.filters = append(s.filters, []pageSet{s.typeSet(string(r.Type))})
	}
	if r.Language != "" {
		s.filters = append(s.filters, []pageSet{s.languageSet(string(r.Language))})
	}
	for _, folder := range r.Within {
		s.within = append(s.within, s.placeSet(place{url: site.URL(strings.TrimSuffix(string(folder), "/") + "/")}))
	}
	return nil
}

// bounds holds for the pages that whoever asks may know of; it is nil if that is all that the view shows.
func (s *search) bounds() *node {
	if s.request.Within == nil {
		return s.viewed()
	}
	return allOf(s.viewed(), s.inAny(s.within...))
}

// scope is bounds with the request's filters.
func (s *search) scope() *node {
	conditions := []*node{s.bounds()}
	for _, sets := range s.filters {
		conditions = append(conditions, s.inAny(sets...))
	}
	return allOf(conditions...)
}

func (s *search) notify(notice string) {
	if !slices.Contains(s.notices, notice) {
		s.notices = append(s.notices, notice)
	}
}
