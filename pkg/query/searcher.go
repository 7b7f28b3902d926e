package query

import (
	"context"
	"errors"

	"webindex/pkg/index"
	"webindex/pkg/site"
)

// Searcher answers requests from one state of the index. It is safe for concurrent use.
type Searcher struct{}

// NewSearcher searches the pages of these sites. Of each it reads ID, Root and the settings Private, Adult and Excerpt.
func NewSearcher(reader *index.Reader, sites []site.Site) *Searcher { return &Searcher{} }

// Search answers a request. It fails with ErrRequest, with ctx's error once that ends, or on damage.
func (s *Searcher) Search(ctx context.Context, request Request) (*Answer, error) {
	return nil, errors.ErrUnsupported
}

// Suggest completes the last word of request.Text: up to request.Limit whole queries, each of which has hits.
func (s *Searcher) Suggest(ctx context.Context, request Request) ([]string, error) {
	return nil, errors.ErrUnsupported
}

// Page gives the page at a URL in any spelling, with its whole text, if request's
// view and filters admit it; else ErrNotFound. A page with page.NoSnippet comes with its title alone.
func (s *Searcher) Page(ctx context.Context, request Request, url string) (index.Document, error) {
	return index.Document{}, errors.ErrUnsupported
}

// Facets lists, in order, the sites, types and languages that request's View and Within admit.
func (s *Searcher) Facets(ctx context.Context, request Request) (Facets, error) {
	return Facets{}, errors.ErrUnsupported
}

// Check reports the first entry of the view that is malformed.
func (v *View) Check() error { return nil }
