package console

import (
	"net/http"
	"slices"
	"strings"

	"webindex/pkg/operate"
	"webindex/pkg/site"
)

type sitesPage struct {
	Sites, Pages, Troubled int // of all sites, whatever the filter
	Running                map[site.ID]bool
	Find, Show             string
	List                   listing[operate.Summary]
}

func (sitesPage) Statuses() []operate.Status { return operate.Statuses }

// troubled is the filter for the sites that have a warning.
const troubled = "troubled"

func (c *Console) sites(r *http.Request) (*screen, error) {
	all, err := c.operator.List(r.Context(), operate.Filter{})
	if err != nil {
		return nil, err
	}
	crawls, err := c.operator.Crawls(r.Context())
	if err != nil {
		return nil, err
	}
	p := sitesPage{Sites: len(all), Running: map[site.ID]bool{}, Find: strings.TrimSpace(r.FormValue("find")), Show: r.FormValue("show")}
	for _, crawl := range crawls {
		if crawl.Phase == operate.Crawling {
			p.Running[crawl.Fetch.Site] = true
		}
	}
	p.List = paginate(r, slices.DeleteFunc(all, func(s operate.Summary) bool {
		warned := len(s.Warnings()) > 0
		if p.Pages += s.Pages; warned {
			p.Troubled++
		}
		shown := p.Show == "" || p.Show == troubled && warned || s.Is(operate.Status(p.Show))
		return !shown || !containsFold(string(s.URL), p.Find)
	}))
	return &screen{template: "sites", Title: "Sites", Section: "sites", Live: slowly, Data: p}, nil
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
