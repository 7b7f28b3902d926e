package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"webindex/pkg/analysis"
	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// everySite is the entry of View.Sites that stands for all that are not private.
const everySite = "*"

// Check reports the first entry of the view that is malformed.
func (v *View) Check() error {
	for _, typed := range v.Sites {
		if _, err := parsePlace(typed); err != nil && typed != everySite {
			return fmt.Errorf("sites: %w", err)
		}
	}
	for _, boost := range v.Boosts {
		if _, err := parsePlace(boost.Prefix); err != nil {
			return fmt.Errorf("boost: %w", err)
		}
		if !(boost.Factor > 0) || math.IsInf(boost.Factor, 0) {
			return fmt.Errorf("the boost of %s is %g; give a number above 0, like 2 or 0.5", boost.Prefix, boost.Factor)
		}
	}
	for _, group := range v.Synonyms {
		for _, member := range group {
			if (analysis.Stoplist{}).Name(member) == 0 {
				return fmt.Errorf("the synonym %q has no word in it", member)
			}
		}
	}
	for _, pin := range v.Pins {
		if (analysis.Stoplist{}).Name(pin.Query) == 0 {
			return fmt.Errorf("the pinned query %q has no word in it", pin.Query)
		}
	}
	return nil
}

// lens is a View as it applies to one state of the index.
type lens struct {
	sites  []siteFacts // by id
	shown  []bool      // by id
	banned page.Flags
	pages  []atomic.Pointer[bitmap] // that it shows, by window
	// places confine the sites that are not private, unless nil; named are those that let a private one in.
	places, named []pageSet
	boosts        []boosted // the longest prefix first
	synonyms      map[analysis.Name][]string
	pins          map[analysis.Name][]site.URL
	facets        atomic.Pointer[Facets]
}

type boosted struct {
	Boost
	pages pageSet
	reach int
}

func (l *lens) shownOf(rows *[index.Window]index.Row) *bitmap {
	pages := new(bitmap)
	for i := range rows {
		if row := &rows[i]; row.Segments[index.Content] != 0 && !row.Hidden && row.Flags&l.banned == 0 && int(row.Site) < len(l.shown) && l.shown[row.Site] {
			pages.Add(i)
		}
	}
	return pages
}

// names reports whether an entry of a view is about this very private site, and
// not about a domain that happens to hold it, or a host that has public parts.
func (p place) names(root site.URL, sites []siteFacts) bool {
	if !p.domain {
		return p.url.Under(root)
	}
	onHost := func(u site.URL) bool { return index.DomainKey(p.url.Hostname()) == index.DomainKey(u.Hostname()) }
	return onHost(root) && root.Path() == "/" &&
		!slices.ContainsFunc(sites, func(other siteFacts) bool { return other.root != "" && !other.private && onHost(other.root) })
}

func (s *search) grind(v *View, sites []siteFacts) (*lens, error) {
	if err := v.Check(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRequest, err)
	}
	l := &lens{sites: sites, shown: make([]bool, len(sites)), synonyms: map[analysis.Name][]string{}, pins: map[analysis.Name][]site.URL{}}
	if l.pages = make([]atomic.Pointer[bitmap], s.reader.Windows()); v.Safe {
		l.banned = page.Adult
	}
	var private []site.ID
	for id, facts := range sites {
		if admitted := facts.root != "" && (!v.Safe || !facts.adult); admitted && facts.private && !v.Private {
			private = append(private, site.ID(id))
		} else {
			l.shown[id] = admitted
		}
	}
	for _, typed := range v.Sites {
		if p, err := parsePlace(typed); err == nil {
			set, names := s.placeSet(p), false
			for _, id := range private {
				if p.names(sites[id].root, sites) {
					l.shown[id], names = true, true
				}
			}
			if l.places = append(l.places, set); names {
				l.named = append(l.named, set)
			}
		}
	}
	if slices.Contains(v.Sites, everySite) {
		l.places = nil
	}
	for _, boost := range v.Boosts {
		p, _ := parsePlace(boost.Prefix)
		l.boosts = append(l.boosts, boosted{boost, s.placeSet(p), len(index.URLKey(p.url))})
	}
	slices.SortStableFunc(l.boosts, func(x, y boosted) int { return cmp.Compare(y.reach, x.reach) })
	for _, group := range v.Synonyms {
		for i, member := range group {
			name := analysis.Stoplist{}.Name(member)
			l.synonyms[name] = slices.Concat(l.synonyms[name], group[:i], group[i+1:])
		}
	}
	for _, pin := range v.Pins {
		name := s.reader.Stoplist().Name(pin.Query)
		l.pins[name] = append(l.pins[name], pin.URLs...)
	}
	s.failed()
	return l, s.err
}

// viewed holds for the pages at the view's places; it is nil if the view has none.
func (s *search) viewed() (n *node) {
	l := s.view
	if l.places != nil {
		n = s.inAny(l.places...)
	}
	if l.named == nil {
		return n
	}
	public := rowsWhere(func(row *index.Row) bool { return int(row.Site) < len(l.sites) && !l.sites[row.Site].private })
	return anyOf(allOf(n, public), s.inAny(l.named...))
}
