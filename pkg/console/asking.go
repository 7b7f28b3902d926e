package console

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/operate"
	"webindex/pkg/operate/live"
	"webindex/pkg/query"
	"webindex/pkg/querycount"
	"webindex/pkg/web"
)

type explainPage struct {
	Typed string
	*operate.Explanation
	Live []live.Hop
}

// explain tells what is known of a URL; a POST also fetches it now.
func (c *Console) explain(r *http.Request) (_ *screen, err error) {
	p := &explainPage{Typed: strings.TrimSpace(r.FormValue("url"))}
	s := &screen{template: "explain", Title: "Explain a URL", Section: "explain", Data: p}
	if p.Typed == "" {
		return s, nil
	}
	if p.Explanation, err = c.operator.Explain(r.Context(), p.Typed); err == nil && r.Method == http.MethodPost {
		p.Live, err = live.Fetch(r.Context(), c.operator, p.Explanation)
	}
	if err != nil {
		return again(s, err)
	}
	return s, nil
}

type searchPage struct {
	Query, Site string
	*web.Result
}

const shownHits = 20

// search asks the whole catalog, private sites included. It is not counted among visitors' queries.
func (c *Console) search(r *http.Request) (_ *screen, err error) {
	p := &searchPage{Query: strings.TrimSpace(r.FormValue("q")), Site: r.FormValue("site")}
	s := &screen{template: "search", Title: "Search", Section: "search", Data: p}
	if p.Query == "" {
		return s, nil
	}
	request := query.Request{Text: p.Query, Limit: shownHits, Sites: strings.Fields(p.Site), View: &query.View{Private: true}}
	library := web.OpenLibrary(c.operator.Home)
	defer library.Close()
	if err = web.CheckRequest(request); err == nil {
		p.Result, err = library.Search(r.Context(), request)
	}
	if errors.Is(err, catalog.ErrEmpty) {
		p.Result, err = &web.Result{Notice: "Nothing has been crawled yet."}, nil
	} else if errors.Is(err, query.ErrRequest) {
		s.Problem, err = err.Error(), nil
	}
	return s, err
}

type queriesPage struct {
	querycount.Report
	Counting bool
	Days     int
	Damage   error
}

const shownQueries = 25

func (c *Console) queries(*http.Request) (*screen, error) {
	h := c.operator.Home
	p := queriesPage{Counting: h.Settings.Search.CountQueries, Days: querycount.KeptDays}
	p.Report, p.Damage = querycount.Read(h, time.Now(), shownQueries)
	return &screen{template: "queries", Title: "Queries", Section: "queries", Data: p}, nil
}
