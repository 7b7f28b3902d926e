package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"webindex/pkg/catalog"
	"webindex/pkg/query"
)

// resultsPage is what search.html can use.
type resultsPage struct {
	frame
	Problem string // why the search did not run
	Waiting bool   // whether there is nothing to search yet

	Hits                     []Hit
	Total                    int
	Estimated                bool
	Corrected, CorrectedLink string
	Notice                   string
	FirstPartial             int // the index in Hits, or -1

	Page                  int
	Pages                 []choice
	First, Previous, Next string

	Filters    []filter
	Active     []choice // the filters in use, each linked to the search without it
	Unfiltered string
	Kept       []field // what the search form must send again

	PageCount, SiteCount int // of the portal; PageCount is 0 if unknown
	Sites                []choice
}

// choice is a link to another search.
type choice struct {
	Label, Detail, Link string
	Count               int
	Chosen              bool

	value string
}

type field struct{ Name, Value string }

// place is the parameters of a results page.
type place url.Values

// with links to the first page of this search with one parameter changed or, given no value, dropped.
func (p place) with(name string, values ...string) string {
	changed := url.Values{}
	for _, kept := range []string{"q", "site", "type", "lang", "prefix"} {
		changed[kept] = p[kept]
	}
	changed[name] = values
	return strings.TrimSuffix("./?"+changed.Encode(), "?")
}

func (f *front) serveResults(w http.ResponseWriter, r *http.Request) {
	given := parametersOf(r)
	request := given.request(f.Portal)
	p := resultsPage{frame: f.frame(strings.TrimSpace(request.Text)), Page: max(1, given.number("page", 1))}
	if p.Focus = p.Title == ""; !p.Focus {
		p.Query = request.Text
	}
	request.Offset = (p.Page - 1) * request.Limit
	var result *Result
	var seen *overview
	err := given.check(request)
	if err == nil {
		err = f.library.consult(r.Context(), func(ctx context.Context, e *edition) (err error) {
			if seen, err = e.overview(ctx, f.Portal); err == nil {
				result, err = e.search(ctx, request)
			}
			return err
		})
	}
	here, status := place(given.Values), http.StatusOK
	here["site"] = request.Sites
	p.keepFilters(here)
	switch {
	case errors.Is(err, catalog.ErrEmpty) || err == nil && len(seen.Types) == 0:
		p.Waiting = true
	case err != nil:
		status, p.Problem = f.verdict(err)
		p.Problem = sentence(p.Problem)
	case p.Query == "":
		p.PageCount, p.SiteCount, p.Sites = seen.pages, len(seen.Sites), slices.Clone(seen.featured)
		for i := range p.Sites {
			p.Sites[i].Link = here.with("site", p.Sites[i].value)
		}
	default:
		p.show(result, here)
		if len(p.Hits) > 0 || len(p.Active) > 0 {
			p.Filters = filtersFor(seen, result, here)
		}
		if !request.Prefix && !refines(r, request.Text) {
			f.count(request, result)
		}
	}
	render(f, w, status, "search.html", p)
}

// refines reports whether the visitor came from the results of the same query, as by choosing a filter.
func refines(r *http.Request, text string) bool {
	from, err := url.Parse(r.Referer())
	return err == nil && from.Query().Get("q") == text && !from.Query().Has("prefix")
}

func (p *resultsPage) show(result *Result, here place) {
	p.Hits, p.Total, p.Estimated, p.Notice = result.Hits, result.Total, result.Estimated, result.Notice
	p.Corrected, p.CorrectedLink = result.Corrected, here.with("q", result.Corrected)
	p.FirstPartial = slices.IndexFunc(p.Hits, func(hit Hit) bool { return hit.Partial })
	link := func(page int) string {
		if page == 1 {
			return here.with("page")
		}
		return here.with("page", strconv.Itoa(page))
	}
	last := (min(p.Total, query.MaxDepth) + defaultHits - 1) / defaultHits
	if len(p.Hits) < defaultHits { // an estimate may be too high
		last = p.Page
	}
	p.First = link(1)
	if p.Page > 1 {
		p.Previous = link(p.Page - 1)
	}
	if p.Page < last {
		p.Next = link(p.Page + 1)
	}
	const shown = 5
	from := max(1, min(p.Page-shown/2, last-shown+1))
	for page := from; page <= last && page < from+shown; page++ {
		p.Pages = append(p.Pages, choice{Label: strconv.Itoa(page), Link: link(page), Chosen: page == p.Page})
	}
}
