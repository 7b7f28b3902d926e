package console

import "net/http"

func (c *Console) spool(r *http.Request) (*screen, error) {
	backlog, err := c.operator.Backlog(r.Context())
	return &screen{template: "spool", Title: "Spool", Section: "spool", Live: slowly, Data: backlog}, err
}
