package web

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"webindex/pkg/catalog"
	"webindex/pkg/home"
	"webindex/pkg/query"
	"webindex/pkg/site"
)

var (
	errBusy    = errors.New("the search server is busy; please try again in a moment")
	errTimeout = errors.New("the search took too long; please try again, or with fewer words")
)

// edition is one checkpoint of the catalog, ready to be searched.
type edition struct {
	*catalog.Snapshot
	searcher *query.Searcher

	mu        sync.Mutex
	overviews map[*Portal]*overview
}

func newEdition(snapshot *catalog.Snapshot) *edition {
	sites := make([]site.Site, len(snapshot.Sites()))
	for i, s := range snapshot.Sites() {
		sites[i] = s.Site
	}
	return &edition{Snapshot: snapshot, searcher: query.NewSearcher(snapshot.Index(), sites), overviews: map[*Portal]*overview{}}
}

// Library lends out the newest edition of the catalog, to a few requests at a time.
type Library struct {
	settings *home.Search
	watcher  *catalog.Watcher
	desks    chan struct{} // one element for each request at work
	present  atomic.Int64  // requests at work or waiting

	mu      sync.Mutex
	current *edition
}

// OpenLibrary follows a home's catalog, which may still be empty.
func OpenLibrary(h *home.Home) *Library {
	return &Library{settings: &h.Settings.Search, watcher: catalog.Watch(h), desks: make(chan struct{}, 4*runtime.GOMAXPROCS(0))}
}

// Close lets go of the catalog.
func (l *Library) Close() { l.watcher.Close() }

// acquire gives the newest edition, or catalog.ErrEmpty.
func (l *Library) acquire() (_ *edition, release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	snapshot, release, err := l.watcher.Acquire()
	if err != nil {
		return nil, nil, err
	}
	if l.current == nil || l.current.Snapshot != snapshot {
		l.current = newEdition(snapshot)
	}
	return l.current, release, nil
}

// consult runs work on one edition, within the limits on time and concurrent work.
func (l *Library) consult(ctx context.Context, work func(context.Context, *edition) error) (err error) {
	defer l.present.Add(-1)
	if l.present.Add(1)-int64(cap(l.desks)) > int64(l.settings.MaxWaiting) {
		return errBusy
	}
	ctx, cancel := context.WithTimeout(ctx, l.settings.Timeout.Std())
	defer cancel()
	select {
	case l.desks <- struct{}{}:
		defer func() { <-l.desks }()
	case <-ctx.Done():
		return errBusy
	}
	e, release, err := l.acquire()
	if err != nil {
		return err
	}
	defer release()
	if err = work(ctx, e); errors.Is(err, context.DeadlineExceeded) {
		return errTimeout
	}
	return err
}

// Search answers one request from the newest edition.
func (l *Library) Search(ctx context.Context, request query.Request) (result *Result, err error) {
	err = l.consult(ctx, func(ctx context.Context, e *edition) (err error) {
		result, err = e.search(ctx, request)
		return err
	})
	return result, err
}

func (e *edition) search(ctx context.Context, request query.Request) (*Result, error) {
	if strings.TrimSpace(request.Text) == "" {
		return &Result{Hits: []Hit{}}, nil
	}
	answer, err := e.searcher.Search(ctx, request)
	if err != nil {
		return nil, err
	}
	return resultOf(request.Text, answer), nil
}

// Bare tells the operator why a portal has no page at all; it is nil if it has some.
func (l *Library) Bare(ctx context.Context, portal *Portal) error {
	return l.consult(ctx, func(ctx context.Context, e *edition) error {
		facets, err := e.searcher.Facets(ctx, query.Request{View: portal.View})
		switch {
		case err != nil || len(facets.Types) > 0:
			return err
		case len(e.Sites()) == 0:
			return catalog.ErrEmpty
		case portal.key != "":
			return fmt.Errorf("the collection %s has no page; compare its sites in %s with: hostmanage list", portal.key, home.SettingsFile)
		}
		for _, s := range e.Sites() {
			if s.Settings.Private && s.Pages > 0 {
				return errors.New("all pages of the catalog are private; search a collection that names their site, with --collection NAME")
			}
		}
		return errors.New("the catalog is empty; see how its sites are doing with: hostmanage list, and crawl them with: arcontrol")
	})
}

// Withheld gives the root of a private site that holds this address or host and that the portal does not name, or "".
func (l *Library) Withheld(ctx context.Context, portal *Portal, address string) (root site.URL) {
	u, err := site.Parse(address)
	if err != nil {
		return ""
	}
	_ = l.consult(ctx, func(ctx context.Context, e *edition) error { // a hint that fails is only left out
		owner, _, _ := e.Directory().Owner(u)
		seen, err := e.overview(ctx, portal)
		if found, _ := e.Site(owner.ID); err == nil && found.Settings.Private && !slices.Contains(seen.Sites, owner.Root) {
			root = owner.Root
		}
		return err
	})
	return root
}
