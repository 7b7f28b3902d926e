package query

import (
	"maps"
	"slices"

	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

func (s *search) facets() Facets {
	bounds, held := s.bounds(), make([]bool, len(s.view.sites))
	for range s.windows {
		found := s.visible(bounds, &everything)
		for i := range found.All {
			held[s.row(i).Site] = true
		}
	}
	f := Facets{Sites: []site.URL{}, Types: valuesOf[page.Type](s, index.TypeKey("")), Languages: valuesOf[page.Language](s, index.LanguageKey(""))}
	for id := range held {
		if held[id] {
			f.Sites = append(f.Sites, s.view.sites[id].root)
		}
	}
	slices.Sort(f.Sites)
	return f
}

// valuesOf lists what follows prefix in the keys of pages within bounds.
func valuesOf[T ~string](s *search, prefix index.Key) []T {
	lists := map[T][]index.List{}
	s.finder.Keys(prefix, func(value []byte, list index.List) bool {
		lists[T(value)] = append(lists[T(value)], list)
		return true
	})
	values, bounds := []T{}, s.bounds()
	for _, value := range slices.Sorted(maps.Keys(lists)) {
		mark := s.wordsUsed
		if value != "" && s.exists(allOf(s.inAny(pageSet{lists: lists[value]}), bounds)) {
			values = append(values, value)
		}
		s.discard(mark)
	}
	return values
}
