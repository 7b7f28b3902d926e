package operate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"webindex/pkg/catalog"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// States lists every state of a URL, the searchable ones first.
var States = []page.State{
	page.StateIndexed, page.StateFile, page.StateQueued, page.StateDuplicate, page.StateRedirect, page.StateEmpty,
	page.StateNoIndex, page.StateNoFollow, page.StateDisallowed, page.StateExcluded, page.StateBlocked,
	page.StateNotFound, page.StateProtected, page.StateFailing, page.StateUnreachable, page.StateSkipped,
}

// fromCatalog reads the published catalog. Before the first update it gives the zero value.
func fromCatalog[T any](o Operator, read func(*catalog.Snapshot) (T, error)) (value T, err error) {
	snapshot, err := catalog.Open(o.Home)
	if errors.Is(err, catalog.ErrEmpty) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	defer snapshot.Close()
	return read(snapshot)
}

// report reads a list about the target's one site; the list is never nil.
func report[T any](ctx context.Context, o Operator, target Target, read func(*catalog.Snapshot, site.ID) ([]T, error)) ([]T, error) {
	details, err := o.Show(ctx, target)
	if err != nil {
		return nil, err
	}
	list, err := fromCatalog(o, func(s *catalog.Snapshot) ([]T, error) { return read(s, details.ID) })
	if list == nil {
		list = []T{}
	}
	return list, err
}

// Pages lists a site's known URLs: all of them, or those in the typed state.
func (o Operator) Pages(ctx context.Context, target Target, state string) ([]catalog.Page, error) {
	wanted, err := oneOf("state", strings.ToLower(state), States)
	if state != "" && err != nil {
		return nil, err
	}
	pages, err := report(ctx, o, target, (*catalog.Snapshot).Pages)
	return slices.DeleteFunc(pages, func(p catalog.Page) bool { return wanted != "" && p.State != wanted }), err
}

// Held lists the pages of a site that go if the operator accepts its mass removal.
func (o Operator) Held(ctx context.Context, target Target) ([]catalog.Page, error) {
	return report(ctx, o, target, (*catalog.Snapshot).Held)
}

// Broken lists a site's broken links, with the pages that hold them.
func (o Operator) Broken(ctx context.Context, target Target) ([]catalog.Cited, error) {
	return report(ctx, o, target, (*catalog.Snapshot).Broken)
}

// Figures gives a site's counts by state, its past crawls and its hold.
func (o Operator) Figures(id site.ID) (catalog.Summary, error) {
	return fromCatalog(o, func(s *catalog.Snapshot) (catalog.Summary, error) { return s.Summary(id) })
}
