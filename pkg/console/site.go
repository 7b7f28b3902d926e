package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/operate"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// onSite finds the site that the path names, and puts its heading on the view's page.
func (c *Console) onSite(v func(*http.Request, *operate.Details) (*screen, error)) view {
	return func(r *http.Request) (*screen, error) {
		id, err := strconv.ParseUint(r.PathValue("id"), 10, 32)
		if err != nil {
			return nil, errNoPage
		}
		details, err := c.operator.Show(r.Context(), operate.Target{ID: site.ID(id)})
		if errors.Is(err, hostdb.ErrNoSite) {
			return nil, errNoPage
		} else if err != nil {
			return nil, err
		}
		s, err := v(r, &details)
		if err != nil {
			return nil, err
		}
		s.Site, s.Section, s.Title = &details, "sites", s.Tab+" – "+short(details.URL)
		return s, nil
	}
}

func only(d *operate.Details) operate.Target { return operate.Target{ID: d.ID} }

func sitePath(id site.ID) string { return fmt.Sprintf("sites/%d", id) }

type overviewPage struct {
	Known  int
	States []stateCount
	Chart  *chart
	Hold   *catalog.Hold
}

type stateCount struct {
	State page.State
	Pages int
}

func countStates(figures catalog.Summary) (counts []stateCount, total int) {
	for _, state := range operate.States {
		if n := figures.States[state]; n > 0 {
			counts, total = append(counts, stateCount{state, n}), total+n
		}
	}
	return counts, total
}

func (c *Console) overview(_ *http.Request, d *operate.Details) (*screen, error) {
	figures, err := c.operator.Figures(d.ID)
	for i := range figures.History {
		figures.History[i].Complete = figures.History[i].Complete || d.Source != "" // a peer's revision is always the whole site
	}
	p := overviewPage{Chart: chartOf(figures.History), Hold: figures.Hold}
	p.States, p.Known = countStates(figures)
	return &screen{template: "site", Tab: "Overview", Live: slowly, Data: p}, err
}

type pagesPage struct {
	State, Find string
	States      []stateCount
	List        listing[catalog.Page]
}

// held is the filter for the pages of a held removal.
const held = "held"

func (c *Console) pages(r *http.Request, d *operate.Details) (*screen, error) {
	figures, err := c.operator.Figures(d.ID)
	if err != nil {
		return nil, err
	}
	p := pagesPage{State: r.FormValue("state"), Find: strings.TrimSpace(r.FormValue("find"))}
	p.States, _ = countStates(figures)
	if figures.Hold != nil {
		p.States = append(p.States, stateCount{held, figures.Hold.Pages})
	}
	var pages []catalog.Page
	if p.State == held {
		pages, err = c.operator.Held(r.Context(), only(d))
	} else {
		pages, err = c.operator.Pages(r.Context(), only(d), p.State)
	}
	p.List = paginate(r, slices.DeleteFunc(pages, func(one catalog.Page) bool { return !containsFold(string(one.URL), p.Find) }))
	return &screen{template: "pages", Tab: "Pages", Data: p}, err
}

func (c *Console) broken(r *http.Request, d *operate.Details) (*screen, error) {
	links, err := c.operator.Broken(r.Context(), only(d))
	return &screen{template: "broken", Tab: "Broken links", Data: paginate(r, links)}, err
}

// report ends an action on one site, with what it did.
func report(next string, outcomes []operate.Outcome, err error) (*screen, error) {
	if err != nil {
		return nil, err
	}
	return then(next, "%s", outcomes[0])
}

func (c *Console) enable(r *http.Request, d *operate.Details) (*screen, error) {
	outcomes, err := c.operator.Enable(r.Context(), only(d), r.FormValue("enabled") == "true")
	return report(sitePath(d.ID), outcomes, err)
}

func (c *Console) accept(r *http.Request, d *operate.Details) (*screen, error) {
	defer c.runner.update()
	outcomes, err := c.operator.Accept(r.Context(), only(d))
	return report(sitePath(d.ID), outcomes, err)
}

func (c *Console) confirmRemoval(*http.Request, *operate.Details) (*screen, error) {
	return &screen{template: "remove", Tab: "Settings"}, nil
}

func (c *Console) remove(r *http.Request, d *operate.Details) (*screen, error) {
	defer c.runner.update()
	outcomes, err := c.operator.Remove(r.Context(), only(d))
	return report("", outcomes, err)
}
