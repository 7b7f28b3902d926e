package console

import (
	"net/http"

	"webindex/pkg/operate"
	"webindex/pkg/site"
)

type takedownsPage struct {
	URL, Reason string // as typed
	List        listing[site.Block]
}

func (c *Console) takedowns(r *http.Request) (*screen, error) {
	blocks, err := c.operator.Blocks(r.Context())
	p := takedownsPage{r.FormValue("url"), r.FormValue("reason"), paginate(r, blocks)}
	return &screen{template: "takedowns", Title: "Takedowns", Section: "takedowns", Data: p}, err
}

func (c *Console) block(r *http.Request) (*screen, error) {
	block, err := operate.ParseBlock(r.FormValue("url"), false)
	if block.Reason = r.FormValue("reason"); err == nil {
		err = c.operator.Block(r.Context(), block)
	}
	if err != nil {
		form, listErr := c.takedowns(r)
		if listErr != nil {
			return nil, listErr
		}
		return again(form, err)
	}
	c.runner.update()
	return then("takedowns", "blocked %s", block)
}

func (c *Console) unblock(r *http.Request) (*screen, error) {
	block := site.Block{URL: site.URL(r.FormValue("url")), Prefix: r.FormValue("prefix") == "true"}
	_, err := c.operator.Unblock(r.Context(), block)
	return after(err, "takedowns", "unblocked %s; it comes back with the next crawl", block)
}
