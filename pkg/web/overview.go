package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"webindex/pkg/query"
	"webindex/pkg/site"
)

const maxFeatured = 8

// overview is what one portal can see of one edition.
type overview struct {
	query.Facets
	sites *site.Directory
	// pages is 0 where the portal admits only part of some site, so that the catalog's counts do not apply.
	pages    int
	featured []choice // the largest sites
}

func (e *edition) overview(ctx context.Context, portal *Portal) (*overview, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if known := e.overviews[portal]; known != nil {
		return known, nil
	}
	request := query.Request{View: portal.View}
	facets, err := e.searcher.Facets(ctx, request)
	if err != nil {
		return nil, err
	}
	o := &overview{Facets: facets}
	whole := !portal.Safe && !slices.ContainsFunc(portal.folders, func(folder site.URL) bool {
		owner, _, owned := e.Directory().Owner(folder)
		return owned && owner.Root.Path() != folder.Path()
	})
	var bounds []site.Bounds
	var sites []choice
	starts := map[string]site.URL{}
	for _, root := range facets.Sites {
		owner, _, _ := e.Directory().Owner(root)
		found, _ := e.Site(owner.ID)
		bounds = append(bounds, owner)
		card := choice{Label: readable(root), value: string(root)}
		starts[card.value] = found.Start
		if whole {
			card.Count = found.Pages
		}
		o.pages += card.Count
		sites = append(sites, card)
	}
	o.sites = site.NewDirectory(bounds)
	slices.SortStableFunc(sites, func(a, b choice) int { return cmp.Compare(b.Count, a.Count) })
	for _, card := range sites[:min(len(sites), maxFeatured)] {
		start, err := e.searcher.Page(ctx, request, string(starts[card.value]))
		if err != nil && !errors.Is(err, query.ErrNotFound) {
			return nil, err
		}
		if start.Text != nil && start.Text.Title != "" && !strings.HasSuffix(start.Text.Title, "/") { // a file listing is titled by its path
			card.Label, card.Detail = start.Text.Title, card.Label
		}
		o.featured = append(o.featured, card)
	}
	e.overviews[portal] = o
	return o, nil
}
