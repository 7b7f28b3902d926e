package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"webindex/pkg/home"
	"webindex/pkg/query"
	"webindex/pkg/site"
	"webindex/pkg/spelling"
)

// ErrNoCollection means that the settings have no collection of the name that was asked for.
var ErrNoCollection = errors.New("there is no collection")

// everyPublicSite is how a query.View names all the sites that are not private.
const everyPublicSite = "*"

// Portal is one way into the catalog: a collection, or the whole of its public part.
type Portal struct {
	// Collection holds the settings in force, with those of [search] filled in.
	home.Collection
	// key is the collection's name in the settings, or "" for none.
	key     string
	folders []site.URL // those that Sites names
	View    *query.View
}

// OpenPortal reads a collection's settings. With no name, it gives the portal at the server's root.
func OpenPortal(settings *home.Settings, name string) (*Portal, error) {
	search := &settings.Search
	p := &Portal{key: cmp.Or(name, search.Collection)}
	var known bool
	if p.Collection, known = settings.Collections[p.key]; !known && p.key != "" {
		hint := fmt.Sprintf("add a table [collection.%s] to %s", p.key, home.SettingsFile)
		if len(settings.Collections) > 0 {
			hint = spelling.Suggest(p.key, settings.Collections.Names())
		}
		return nil, fmt.Errorf("%w %q; %s", ErrNoCollection, p.key, hint)
	}
	if p.Color == "" {
		p.Color, p.DarkColor = search.Color, cmp.Or(p.DarkColor, search.DarkColor)
	}
	p.Name, p.Logo = cmp.Or(p.Name, search.Name), cmp.Or(p.Logo, search.Logo)
	// A grant for the root does not reach the other collections, which may hold private sites.
	if name == "" {
		p.AllowOrigins = slices.Concat(search.AllowOrigins, p.AllowOrigins)
	}
	picked, err := settings.Groups.Select(p.Sites...)
	if err == nil {
		p.folders = picked.Folders
		p.View, err = viewOf(p.Collection, picked)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: collection.%s: %w", home.SettingsFile, p.key, err)
	}
	return p, nil
}

func viewOf(c home.Collection, picked site.Selection) (*query.View, error) {
	view := &query.View{Safe: c.Safe, Synonyms: c.Synonyms}
	if picked.All {
		view.Sites = append(view.Sites, everyPublicSite)
	}
	for _, domain := range picked.Domains {
		view.Sites = append(view.Sites, string(domain))
	}
	for _, folder := range picked.Folders {
		view.Sites = append(view.Sites, string(folder))
	}
	if c.Sites != nil && len(view.Sites) == 0 {
		return nil, errors.New("sites picks no site; name some, or remove the line for every site that is not private")
	}
	for _, prefix := range slices.Sorted(maps.Keys(c.Boosts)) {
		view.Boosts = append(view.Boosts, query.Boost{Prefix: prefix, Factor: c.Boosts[prefix]})
	}
	for _, words := range slices.Sorted(maps.Keys(c.Pins)) {
		pin := query.Pin{Query: words}
		for _, typed := range c.Pins[words] {
			u, err := site.Parse(typed)
			if err != nil {
				return nil, fmt.Errorf("the pins of %q: %w", words, err)
			}
			pin.URLs = append(pin.URLs, u)
		}
		view.Pins = append(view.Pins, pin)
	}
	return view, view.Check()
}
