package console

import (
	"net/http"

	"webindex/pkg/peer"
	"webindex/pkg/peer/origin"
)

type peersPage struct {
	ID    origin.ID // of this server, once it has a peer; looking must not make a key
	Peers []peer.Summary
}

func (c *Console) peers(r *http.Request) (_ *screen, err error) {
	var p peersPage
	if p.Peers, err = peer.List(r.Context(), c.operator.Home); len(p.Peers) > 0 {
		var key origin.Key
		key, err = origin.LoadKey(c.operator.Home)
		p.ID = key.ID
	}
	return &screen{template: "peers", Title: "Peers", Section: "peers", Data: p}, err
}
