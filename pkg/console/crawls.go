package console

import (
	"net/http"
	"slices"

	"webindex/pkg/operate"
	"webindex/pkg/site"
)

// How often a live page is fetched again, in seconds.
const (
	briskly = 1
	slowly  = 5
)

func (c *Console) crawl(r *http.Request, d *operate.Details) (*screen, error) {
	c.runner.crawl(d.ID, d.URL, r.FormValue("changed") == "true")
	return then(sitePath(d.ID)+"/progress", "")
}

type progressPage struct {
	operate.Crawl        // with no Phase if there has been none
	Output        string // of the programs that the console ran
}

// Total is the number of URLs that are known so far.
func (p progressPage) Total() int { return max(p.Fetch.Pages+p.Fetch.Queued, 1) }

func (c *Console) progress(r *http.Request, d *operate.Details) (*screen, error) {
	crawl, err := c.operator.Crawl(r.Context(), d.ID)
	p := progressPage{Crawl: crawl}
	if ours, ok := c.runner.last(d.ID); ok {
		p = p.during(ours)
	}
	s := &screen{template: "progress", Tab: "Crawl", Live: slowly, Data: p}
	if p.Underway() {
		s.Live = briskly
	}
	return s, err
}

// during corrects the spool's records by what is known of the console's own run.
func (p progressPage) during(ours run) progressPage {
	begun := p.Phase == operate.Crawling || p.Fetch.At.After(ours.Asked)
	switch {
	case ours.Ended.IsZero() && !begun:
		return progressPage{Crawl: operate.Crawl{Phase: operate.Waiting}}
	case ours.Ended.IsZero() && p.Phase == operate.Finished:
		p.Phase = operate.Indexing
	case ours.Failed && !begun:
		return progressPage{operate.Crawl{Phase: operate.Failed}, ours.Output}
	case ours.Failed && p.Fetch.Started.Before(ours.Ended):
		p.Output = ours.Output
	}
	return p
}

func (c *Console) crawls(r *http.Request) (*screen, error) {
	sites, err := c.operator.List(r.Context(), operate.Filter{})
	if err != nil {
		return nil, err
	}
	kept := map[site.ID]bool{}
	for _, s := range sites {
		kept[s.ID] = true
	}
	crawls, err := c.operator.Crawls(r.Context())
	crawls = slices.DeleteFunc(crawls, func(crawl operate.Crawl) bool { return !kept[crawl.Fetch.Site] })
	return &screen{template: "crawls", Title: "Crawls", Section: "crawls", Live: slowly, Data: paginate(r, crawls)}, err
}
