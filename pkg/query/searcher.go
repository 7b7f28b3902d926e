package query

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

const (
	defaultLimit = 10
	// maxLenses bounds what a caller that makes a new View for every request can pile up.
	maxLenses = 256
)

// Searcher answers requests from one state of the index. It is safe for concurrent use.
type Searcher struct {
	reader *index.Reader
	sites  []siteFacts              // by id
	gauged []atomic.Pointer[gauges] // by window
	mutex  sync.RWMutex
	lenses map[*View]*lens
}

// siteFacts are the settings that bear on searching. Without a root there is no such site.
type siteFacts struct {
	root           site.URL
	private, adult bool
	excerpt        site.ExcerptSource
}

// NewSearcher searches the pages of these sites. Of each it reads ID, Root and the settings Private, Adult and Excerpt.
func NewSearcher(reader *index.Reader, sites []site.Site) *Searcher {
	span := 0
	for i := range sites {
		span = max(span, int(sites[i].ID)+1)
	}
	s := &Searcher{reader: reader, sites: make([]siteFacts, span), gauged: make([]atomic.Pointer[gauges], reader.Windows()), lenses: map[*View]*lens{}}
	for i := range sites {
		settings := &sites[i].Settings
		s.sites[sites[i].ID] = siteFacts{sites[i].Root, settings.Private, settings.Adult, settings.Excerpt}
	}
	return s
}

// run checks a request, and lets work use a search for it.
func (s *Searcher) run(ctx context.Context, request Request, work func(*search)) (err error) {
	request.Limit = cmp.Or(request.Limit, defaultLimit)
	switch {
	case len(request.Text) > MaxLength:
		return fmt.Errorf("%w: the query is longer than %d bytes; shorten it", ErrRequest, MaxLength)
	case request.Limit < 0 || request.Offset < 0:
		return fmt.Errorf("%w: the number of hits and their offset cannot be negative", ErrRequest)
	case request.Limit > MaxDepth || request.Offset > MaxDepth-request.Limit:
		return fmt.Errorf("%w: only the first %d hits can be listed; narrow the query", ErrRequest, MaxDepth)
	}
	request.Text = strings.ToValidUTF8(request.Text, " ")
	each := searches.Get().(*search)
	defer each.release()
	each.ctx, each.reader, each.request, each.perMeanLength = ctx, s.reader, request, 1/s.reader.MeanLength()
	each.gauged = s.gauged
	each.finder.Reset(s.reader)
	if each.view, err = s.lens(each); err != nil {
		return err
	}
	if err := each.readFilters(); err != nil {
		return err
	}
	work(each)
	each.note(each.finder.Err())
	return each.err
}

func (s *Searcher) lens(each *search) (*lens, error) {
	view := each.request.View
	s.mutex.RLock()
	l := s.lenses[view]
	s.mutex.RUnlock()
	if l != nil {
		return l, nil
	}
	l, err := each.grind(cmp.Or(view, &View{}), s.sites)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.lenses) >= maxLenses {
		clear(s.lenses)
	}
	s.lenses[view] = l
	return l, nil
}

// Search answers a request. It fails with ErrRequest, with ctx's error once that ends, or on damage.
func (s *Searcher) Search(ctx context.Context, request Request) (answer *Answer, err error) {
	if err := s.run(ctx, request, func(each *search) { answer = each.answer() }); err != nil {
		return nil, err
	}
	return answer, nil
}

// Suggest completes the last word of request.Text: up to request.Limit whole queries, each of which has hits.
func (s *Searcher) Suggest(ctx context.Context, request Request) (queries []string, err error) {
	request.Prefix = false
	if err := s.run(ctx, request, func(each *search) { queries = each.suggest() }); err != nil {
		return nil, err
	}
	return queries, nil
}

// Page gives the page at a URL in any spelling, with its whole text, if request's
// view and filters admit it; else ErrNotFound. A page with page.NoSnippet comes with its title alone.
func (s *Searcher) Page(ctx context.Context, request Request, url string) (doc index.Document, err error) {
	u, err := site.Parse(url)
	if err != nil {
		return doc, fmt.Errorf("%w: %w", ErrRequest, err)
	}
	var id index.PageID
	var found bool
	if err := s.run(ctx, request, func(each *search) { _, id, found = each.pageAt(u, each.scope()) }); err != nil {
		return doc, err
	} else if !found {
		return doc, ErrNotFound
	}
	if doc, err = s.reader.Document(id); err == nil && doc.Flags&page.NoSnippet != 0 {
		doc.Text = &page.Text{Title: doc.Text.Title, Language: doc.Text.Language}
	}
	return doc, err
}

// Facets lists, in order, the sites, types and languages that request's View and Within admit. The lists must not be changed.
func (s *Searcher) Facets(ctx context.Context, request Request) (facets Facets, err error) {
	err = s.run(ctx, Request{View: request.View, Within: request.Within}, func(each *search) {
		if known := each.view.facets.Load(); known != nil && request.Within == nil {
			facets = *known
		} else if facets = each.facets(); request.Within == nil && !each.failed() {
			each.view.facets.Store(&facets)
		}
	})
	return facets, err
}
